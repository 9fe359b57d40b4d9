// fix: , on_cycle = 0 =>
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<str> {
    #[associated_property(or_init, on_cycle = 0)]
    fn size(&self) -> Option<u32>;
}

fn main() {}
