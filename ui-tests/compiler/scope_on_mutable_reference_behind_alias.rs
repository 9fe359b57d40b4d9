// fix: for Cursor<'_> => for Node
use assoc_runtime::{Scope, associated_property};

pub struct Node(u8);
pub type Cursor<'tree> = &'tree mut Node;

#[associated_property]
pub impl Ext for Cursor<'_> {
    #[associated_property(readonly, or_init)]
    fn size(&self, scope: &Scope) -> Option<u32>;
}

fn main() {}
