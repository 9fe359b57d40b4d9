// fix: *self => self.id
use assoc_runtime::{Scope, associated_property};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node<'input> {
    id: u32,
    text: &'input str,
}

#[associated_property(id = *self)]
pub impl Ext for Node<'_> {
    fn size(&self, scope: &Scope) -> Option<u32>;
    fn rank(&self, scope: &Scope) -> Option<u8>;
}

fn main() {}
