// fix: list = u32 => list = usize
use assoc_runtime::{Scope, associated_property};

#[associated_property(id = self.len())]
pub impl Ext for String {
    #[associated_property(list = u32, peek)]
    fn size(&self, scope: &Scope) -> Option<u32>;
}

fn main() {}
