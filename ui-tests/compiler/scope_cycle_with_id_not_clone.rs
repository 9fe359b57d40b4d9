// fix: (PartialEq => (Clone, PartialEq
use assoc_runtime::{Scope, associated_property};

#[derive(PartialEq, Eq, Hash)]
pub struct Id(usize);

#[associated_property(id = Id(self.len()))]
pub impl Ext for str {
    #[associated_property(or_init, or_try_init, on_cycle = 0)]
    fn size(&self, scope: &Scope) -> Option<u32>;
}

fn main() {}
