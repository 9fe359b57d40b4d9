// fix: &Table) => &Table<'_>)
use assoc_runtime::{Scope as Table, associated_property};

#[associated_property]
pub impl Ext for String {
    fn size(&self, table: &Table) -> Option<u32>;
}

fn main() {}
