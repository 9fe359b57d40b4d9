// fix: self: &Box<Self> => &self
use assoc_runtime::{Scope, associated_property};

pub struct Node(u8);

#[associated_property]
pub impl Ext for Node {
    fn size(&self, scope: &Scope) -> Option<u32>;
    fn set_size(self: &Box<Self>, size: Option<u32>, scope: &mut Scope);
}

fn main() {}
