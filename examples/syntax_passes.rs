//! Analyses a folder of Rust files in passes that share no struct, only properties of `syn`'s nodes.
//!
//! `cargo run --example syntax_passes -- path/to/src`

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, iter};

use assoc_runtime::{Scope, associated_property};
use syn::Expr;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use walkdir::WalkDir;

const LARGE: usize = 60;

#[associated_property]
pub(crate) impl ExprExt for Expr {
    fn parent<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a Expr>;

    /// The number of expressions in this one, itself included.
    #[associated_property(readonly, default = {
        1 + operands(self).into_iter().map(|operand| operand.size(scope)).sum::<usize>()
    })]
    fn size(&self, scope: &mut Scope) -> usize;

    #[associated_property(readonly, mutable)]
    fn findings(&self, scope: &Scope) -> Option<&Vec<String>>;
}

/// Collects the outermost expressions in whatever it visits.
#[derive(Default)]
struct Outermost<'a>(Vec<&'a Expr>);

impl<'a> Visit<'a> for Outermost<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        self.0.push(expr);
    }
}

fn operands(expr: &Expr) -> Vec<&Expr> {
    let mut operands = Outermost::default();
    visit::visit_expr(&mut operands, expr);
    operands.0
}

/// Each comes before its operands.
fn expressions(file: &syn::File) -> Vec<&Expr> {
    let (mut pending, mut all) = (Outermost::default(), Vec::new());
    pending.visit_file(file);
    pending.0.reverse();
    while let Some(expr) = pending.0.pop() {
        all.push(expr);
        pending.0.extend(operands(expr).into_iter().rev());
    }
    all
}

fn link_parents<'a>(all: &[&'a Expr], scope: &mut Scope<'a>) {
    for &expr in all {
        operands(expr).into_iter().for_each(|operand| operand.set_parent(Some(expr), scope));
    }
}

fn find_large_closures<'a>(all: &[&'a Expr], scope: &mut Scope<'a>) {
    for expr in all.iter().filter(|expr| matches!(expr, Expr::Closure(_))) {
        let size = expr.size(scope);
        if size > LARGE {
            let finding = format!("a closure of {size} expressions is too large");
            expr.findings_mut(scope).get_or_insert_default().push(finding);
        }
    }
}

fn find_returns_from_loops<'a>(all: &[&'a Expr], scope: &mut Scope<'a>) {
    let is_loop = |expr: &Expr| matches!(expr, Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_));
    for expr in all.iter().filter(|expr| matches!(expr, Expr::Return(_))) {
        if iter::successors(expr.parent(scope), |outer| outer.parent(scope)).any(is_loop) {
            expr.findings_mut(scope).get_or_insert_default().push("a return in a loop".to_owned());
        }
    }
}

fn analyse(path: &Path) -> Result<(), Box<dyn Error>> {
    let file = syn::parse_file(&fs::read_to_string(path)?)?;
    let (all, mut scope) = (expressions(&file), Scope::new());
    link_parents(&all, &mut scope);
    find_large_closures(&all, &mut scope);
    find_returns_from_loops(&all, &mut scope);

    let largest = all.iter().map(|expr| expr.size(&mut scope)).max().unwrap_or(0);
    println!("{}: {} expressions, the largest of {largest}", path.display(), all.len());
    for expr in all {
        for finding in expr.findings(&scope).into_iter().flatten() {
            println!("  line {}: {finding}", expr.span().start().line);
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    let folder = env::args_os().nth(1).unwrap_or_else(|| "examples".into());
    let mut status = ExitCode::SUCCESS;
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let outcome = entry.map_err(|error| error.to_string()).and_then(|entry| {
            let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
            if is_folder || path.extension().is_none_or(|extension| extension != "rs") {
                return Ok(());
            }
            analyse(path).map_err(|error| format!("cannot analyse {}: {error}", path.display()))
        });
        if let Err(error) = outcome {
            eprintln!("{error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
