// fix: list, =>
use std::sync::Arc;

use assoc_runtime::{Key, associated_property};

static SIZE: Key<u32> = Key::new("size");

#[associated_property]
pub impl Ext for Arc<str> {
    #[associated_property(list, key = SIZE)]
    fn size(&self) -> Option<u32>;
}

fn main() {}
