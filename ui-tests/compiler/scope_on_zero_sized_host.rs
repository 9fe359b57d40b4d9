// fix: Marker; => Marker(u8);
use assoc_runtime::{Scope, associated_property};

pub struct Marker;

#[associated_property]
pub impl Ext for Marker {
    fn size(&self, scope: &Scope) -> Option<u32>;
    fn rank(&self, scope: &Scope) -> Option<u8>;
}

fn main() {}
