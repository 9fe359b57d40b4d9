// fix: as f32 => as u32
use assoc_runtime::{Scope, associated_property};

#[associated_property(id = self.len() as f32)]
pub impl Ext for String {
    fn size(&self, scope: &Scope) -> Option<u32>;
    fn rank(&self, scope: &Scope) -> Option<u8>;
}

fn main() {}
