// fix: for &Node => for Node
use assoc_runtime::{Scope, associated_property};

pub struct Node(u8);

#[associated_property]
pub impl Ext for &Node {
    fn size(&self, scope: &Scope) -> Option<u32>;
    fn rank(&self, scope: &Scope) -> Option<u8>;
}

fn main() {}
