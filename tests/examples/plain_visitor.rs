//! What `examples/syntax_passes.rs` should print, worked out in one visit and without properties.
//! It is for code that has no needless parentheses.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use syn::Expr;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use walkdir::WalkDir;

#[derive(Default)]
struct Visitor {
    count: usize,
    largest: usize,
    open_loops: usize,
    /// The pass that finds it, the number of the expression, its line, and what was found.
    findings: Vec<(u8, usize, usize, String)>,
}

impl Visit<'_> for Visitor {
    fn visit_expr(&mut self, expr: &Expr) {
        let (number, outer_loops) = (self.count, self.open_loops);
        self.count += 1;
        if let Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) = expr {
            self.open_loops += 1;
        }
        visit::visit_expr(self, expr);
        self.open_loops = outer_loops;
        let size = self.count - number;
        self.largest = self.largest.max(size);
        let (pass, finding) = match expr {
            Expr::Closure(_) if size > 60 => {
                (0, format!("a closure of {size} expressions is too large"))
            }
            Expr::Return(_) if outer_loops > 0 => (1, "a return in a loop".to_owned()),
            _ => return,
        };
        self.findings.push((pass, number, expr.span().start().line, finding));
    }
}

pub fn report(folder: &Path) -> String {
    let mut report = String::new();
    let paths =
        WalkDir::new(folder).sort_by_file_name().into_iter().map(|it| it.unwrap().into_path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")) {
        let mut visitor = Visitor::default();
        visitor.visit_file(&syn::parse_file(&fs::read_to_string(&path).unwrap()).unwrap());
        let Visitor { count, largest, mut findings, .. } = visitor;
        writeln!(report, "{}: {count} expressions, the largest of {largest}", path.display())
            .unwrap();
        findings.sort();
        for (_, _, line, finding) in findings {
            writeln!(report, "  line {line}: {finding}").unwrap();
        }
    }
    report
}
