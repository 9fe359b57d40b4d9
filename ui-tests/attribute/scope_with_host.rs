// fix: host = self.len() => id = self.len()
use assoc_runtime::{Scope, associated_property};

#[associated_property(host = self.len())]
pub impl Ext for String {
    fn size(&self, scope: &Scope) -> Option<u32>;
    fn rank(&self, scope: &Scope) -> Option<u8>;
}

fn main() {}
