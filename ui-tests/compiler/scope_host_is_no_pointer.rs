// fix: host = => id =
use assoc_runtime::{Scope, associated_property};

#[associated_property(host = self.len())]
pub impl Ext for String {
    #[associated_property(list = usize, clear, peek)]
    fn size(&self, scope: &Scope) -> Option<u32>;
    fn rank(&self, scope: &Scope) -> Option<u32>;
}

fn main() {}
