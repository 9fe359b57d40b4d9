//! Infers the type of each column of a query, over `sqlparser`'s own tree.
//!
//! `cargo run --example column_types -- "create table t (n int); select n / 2.0 as half from t"`
//!
//! An expression's type needs the catalogue, may not exist, and may depend on another column's
//! alias. It is a property with `or_try_init` and `on_cycle`, so each is inferred once.

use std::env;
use std::process::ExitCode;

use assoc_runtime::{Scope, associated_property};
use sqlparser::ast::{
    BinaryOperator, ColumnDef, CreateTable, DataType, Expr, Ident, Select, SelectItem, SetExpr,
    Statement, TableFactor, UnaryOperator, Value,
};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::Parser;

const DEMONSTRATION: &str = "
    create table orders (item text, price real, quantity int);
    select total > 100 as large, price * quantity as total, quantity + 1, item from orders;
    select b+1 as a, a+1 as b;
    select item * 2 as twice, colour from orders;";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Type {
    Boolean,
    Integer,
    Real,
    Text,
    /// What an expression has while its type is being inferred.
    Pending,
}

#[associated_property]
pub(crate) impl Typed for Expr {
    #[associated_property(readonly, or_try_init, on_cycle = Type::Pending)]
    fn ty(&self, scope: &Scope) -> Option<Type>;
}

/// A query, with the statements before it as its catalogue.
struct Query<'a> {
    select: &'a Select,
    catalogue: &'a [Statement],
}

impl<'a> Query<'a> {
    fn type_of(&self, expr: &'a Expr, scope: &mut Scope<'a>) -> Result<Type, String> {
        expr.ty_or_try_init(|scope| self.infer(expr, scope), scope)
    }

    fn infer(&self, expr: &'a Expr, scope: &mut Scope<'a>) -> Result<Type, String> {
        let ty = match expr {
            Expr::Identifier(name) => return self.resolve(name, scope),
            Expr::Nested(inner) => return self.type_of(inner, scope),
            Expr::Value(literal) => of_literal(&literal.value),
            Expr::UnaryOp { op, expr } => match (op, self.type_of(expr, scope)?) {
                (UnaryOperator::Not, ty @ Type::Boolean)
                | (UnaryOperator::Minus, ty @ (Type::Integer | Type::Real)) => Some(ty),
                _ => None,
            },
            Expr::BinaryOp { left, op, right } => {
                of_operation(self.type_of(left, scope)?, op, self.type_of(right, scope)?)
            }
            _ => None,
        };
        ty.ok_or_else(|| format!("no type is known for `{expr}`"))
    }

    /// A column of a table comes before an alias.
    fn resolve(&self, name: &Ident, scope: &mut Scope<'a>) -> Result<Type, String> {
        let is_named = |other: &Ident| other.value.eq_ignore_ascii_case(&name.value);
        if let Some(ColumnDef { data_type, .. }) =
            self.columns().find(|column| is_named(&column.name))
        {
            return of_column(data_type).ok_or_else(|| format!("`{data_type}` is not supported"));
        }
        let aliased = self.select.projection.iter().find_map(|item| match item {
            SelectItem::ExprWithAlias { expr, alias } if is_named(alias) => Some(expr),
            _ => None,
        });
        match self.type_of(aliased.ok_or_else(|| format!("there is no column `{name}`"))?, scope)? {
            Type::Pending => Err(format!("a cycle: `{name}` depends on itself")),
            ty => Ok(ty),
        }
    }

    fn columns(&self) -> impl Iterator<Item = &'a ColumnDef> {
        let is_read = |table: &CreateTable| {
            self.select.from.iter().any(|from| {
                matches!(&from.relation, TableFactor::Table { name, .. } if *name == table.name)
            })
        };
        self.catalogue.iter().flat_map(move |statement| match statement {
            Statement::CreateTable(table) if is_read(table) => &table.columns[..],
            _ => &[],
        })
    }
}

fn of_literal(value: &Value) -> Option<Type> {
    match value {
        Value::Number(digits, _) if digits.contains(['.', 'e', 'E']) => Some(Type::Real),
        Value::Number(..) => Some(Type::Integer),
        Value::SingleQuotedString(_) => Some(Type::Text),
        Value::Boolean(_) => Some(Type::Boolean),
        _ => None,
    }
}

fn of_column(declared: &DataType) -> Option<Type> {
    match declared {
        DataType::Bool | DataType::Boolean => Some(Type::Boolean),
        DataType::Int(_) | DataType::Integer(_) | DataType::BigInt(_) => Some(Type::Integer),
        DataType::Real | DataType::Float(_) | DataType::Double(_) => Some(Type::Real),
        DataType::Text | DataType::Varchar(_) => Some(Type::Text),
        _ => None,
    }
}

fn of_operation(left: Type, operator: &BinaryOperator, right: Type) -> Option<Type> {
    use BinaryOperator as Op;

    let common = match (left, right) {
        (Type::Integer, Type::Real) | (Type::Real, Type::Integer) => Type::Real,
        _ => (left == right).then_some(left)?,
    };
    match (operator, common) {
        (Op::Plus | Op::Minus | Op::Multiply | Op::Divide, Type::Integer | Type::Real)
        | (Op::And | Op::Or, Type::Boolean)
        | (Op::StringConcat, Type::Text) => Some(common),
        (Op::Eq | Op::NotEq | Op::Lt | Op::LtEq | Op::Gt | Op::GtEq, _) => Some(Type::Boolean),
        _ => None,
    }
}

/// Returns whether every column has a type.
fn report(query: &Query) -> bool {
    println!("{}", query.select);
    let (mut scope, mut is_typed) = (Scope::new(), true);
    for item in &query.select.projection {
        let (name, ty) = match item {
            SelectItem::ExprWithAlias { expr, alias } => {
                (alias.to_string(), query.type_of(expr, &mut scope))
            }
            SelectItem::UnnamedExpr(expr) => (expr.to_string(), query.type_of(expr, &mut scope)),
            _ => (item.to_string(), Err("name each column".to_owned())),
        };
        match &ty {
            Ok(ty) => println!("  {name}: {ty:?}"),
            Err(error) => println!("  {name}: error: {error}"),
        }
        is_typed &= ty.is_ok();
    }
    is_typed
}

fn main() -> ExitCode {
    let given = env::args().nth(1);
    let sql = given.as_deref().unwrap_or(DEMONSTRATION);
    let statements = match Parser::parse_sql(&GenericDialect, sql) {
        Ok(statements) => statements,
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    };
    let mut is_typed = true;
    for (index, statement) in statements.iter().enumerate() {
        let Statement::Query(query) = statement else { continue };
        is_typed &= match &*query.body {
            SetExpr::Select(select) => report(&Query { select, catalogue: &statements[..index] }),
            other => {
                eprintln!("only a plain `select` is supported: {other}");
                false
            }
        };
    }
    // The demonstration has its mistakes on purpose.
    if is_typed || given.is_none() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
