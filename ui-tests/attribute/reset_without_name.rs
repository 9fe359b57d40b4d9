// fix: (reset) => (reset = forget)
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property(reset)]
pub impl Ext for Arc<str> {
    fn size(&self) -> Option<u32>;
}

fn main() {}
