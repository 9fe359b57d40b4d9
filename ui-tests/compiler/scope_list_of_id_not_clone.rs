// fix: (PartialEq => (Clone, PartialEq
use assoc_runtime::{Scope, associated_property};

#[derive(PartialEq, Eq, Hash)]
pub struct Id(usize);

#[associated_property(id = Id(self.len()))]
pub impl Ext for str {
    #[associated_property(list = Id)]
    fn size(&self, scope: &Scope) -> Option<u32>;
}

fn main() {}
