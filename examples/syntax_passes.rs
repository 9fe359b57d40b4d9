//! Analyses a folder of Rust files in passes that share no struct, only properties of `syn`'s nodes.
//! Then it applies one rewrite to the tree. No file is changed.
//!
//! `cargo run --example syntax_passes -- path/to/src`

use std::error::Error;
use std::iter::{self, Peekable};
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, mem, ptr, vec};

use assoc_runtime::{Scope, associated_property};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, File, Item};
use walkdir::WalkDir;

const LARGE: usize = 60;

#[associated_property]
pub(crate) impl ExprExt for Expr {
    fn parent<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a Expr>;

    /// How many expressions of the file come before it.
    #[associated_property(fallback)]
    fn position(&self, scope: &Scope) -> usize;

    /// The number of expressions in this one, itself included.
    #[associated_property(readonly, default = {
        let mut size = 1;
        each_operand(self, &mut |operand| size += operand.size(scope));
        size
    })]
    fn size(&self, scope: &mut Scope) -> usize;

    #[associated_property(readonly, default, mutable, list)]
    fn findings(&self, scope: &mut Scope) -> &Vec<String>;

    /// Set on the parentheses that the rewrite removes.
    #[associated_property(fallback, list)]
    fn needless(&self, scope: &Scope) -> bool;
}

/// Calls its closure on the outermost expressions in whatever it visits.
struct Outermost<F>(F);

impl<'a, F: FnMut(&'a Expr)> Visit<'a> for Outermost<F> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        self.0(expr);
    }
}

fn each_operand<'a>(expr: &'a Expr, visit: &mut dyn FnMut(&'a Expr)) {
    visit::visit_expr(&mut Outermost(visit), expr);
}

/// Each comes before its operands.
fn each_expression<'a>(file: &'a File, mut visit: impl FnMut(&'a Expr)) {
    fn descend<'a>(expr: &'a Expr, visit: &mut impl FnMut(&'a Expr)) {
        visit(expr);
        each_operand(expr, &mut |operand| descend(operand, visit));
    }
    Outermost(|expr| descend(expr, &mut visit)).visit_file(file);
}

/// Returns how many expressions there are.
fn link_and_number<'a>(file: &'a File, scope: &mut Scope<'a>) -> usize {
    let mut count = 0;
    each_expression(file, |expr| {
        each_operand(expr, &mut |operand| operand.set_parent(Some(expr), scope));
        expr.set_position(count, scope);
        count += 1;
    });
    count
}

fn find_large_closures<'a>(file: &'a File, scope: &mut Scope<'a>) {
    each_expression(file, |expr| {
        if matches!(expr, Expr::Closure(_)) && expr.size(scope) > LARGE {
            let finding = format!("a closure of {} expressions is too large", expr.size(scope));
            expr.findings_mut(scope).push(finding);
        }
    });
}

fn find_returns_from_loops<'a>(file: &'a File, scope: &mut Scope<'a>) {
    let is_loop = |expr: &Expr| matches!(expr, Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_));
    each_expression(file, |expr| {
        let mut outer = iter::successors(expr.parent(scope), |outer| outer.parent(scope));
        if matches!(expr, Expr::Return(_)) && outer.any(is_loop) {
            expr.findings_mut(scope).push("a return in a loop".to_owned());
        }
    });
}

fn find_needless_parentheses<'a>(file: &'a File, scope: &mut Scope<'a>) {
    each_expression(file, |expr| {
        let arguments = match (expr, expr.parent(scope)) {
            (Expr::Paren(_), Some(Expr::Call(call))) => &call.args,
            (Expr::Paren(_), Some(Expr::MethodCall(call))) => &call.args,
            _ => return,
        };
        if arguments.iter().any(|argument| ptr::eq(argument, expr)) {
            expr.findings_mut(scope).push("needless parentheses around an argument".to_owned());
            expr.set_needless(true, scope);
        }
    });
}

/// Prints the findings, and returns the positions of the parentheses to remove.
fn analyse(path: &Path, file: &File) -> Vec<usize> {
    let mut scope = Scope::new();
    let count = link_and_number(file, &mut scope);
    find_large_closures(file, &mut scope);
    find_returns_from_loops(file, &mut scope);
    find_needless_parentheses(file, &mut scope);

    let mut largest = 0;
    each_expression(file, |expr| largest = largest.max(expr.size(&mut scope)));
    println!("{}: {count} expressions, the largest of {largest}", path.display());
    for (expr, findings) in Expr::list_findings(&scope) {
        for finding in findings {
            println!("  line {}: {finding}", expr.span().start().line);
        }
    }
    // The tree cannot change while the scope borrows it, and an address would not survive a change.
    Expr::list_needless(&scope).into_iter().map(|(expr, _)| expr.position(&scope)).collect()
}

/// Removes the parentheses at some positions, and prints the items that it changes.
struct Rewrite {
    edits: Peekable<vec::IntoIter<usize>>,
    position: usize,
}

impl VisitMut for Rewrite {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let is_edited = self.edits.next_if_eq(&self.position).is_some();
        self.position += 1;
        visit_mut::visit_expr_mut(self, expr);
        if let (true, Expr::Paren(parentheses)) = (is_edited, &mut *expr) {
            *expr = mem::replace(&mut parentheses.expr, Expr::PLACEHOLDER);
        }
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        let edits_left = self.edits.len();
        visit_mut::visit_item_mut(self, item);
        if self.edits.len() < edits_left {
            println!("  rewritten: {}", item.to_token_stream());
        }
    }
}

fn process(path: &Path) -> Result<(), Box<dyn Error>> {
    let mut file = syn::parse_file(&fs::read_to_string(path)?)?;
    let edits = analyse(path, &file).into_iter().peekable();
    Rewrite { edits, position: 0 }.visit_file_mut(&mut file);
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
            process(path).map_err(|error| format!("cannot analyse {}: {error}", path.display()))
        });
        if let Err(error) = outcome {
            eprintln!("{error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
