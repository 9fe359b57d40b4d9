// fix: fn replace_unit(&self, unit: Option<u32>) -> Option<u32>; =>
// fix: fn unit => #[associated_property(replace)] fn unit
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<u8> {
    fn unit(&self) -> Option<u32>;
    fn replace_unit(&self, unit: Option<u32>) -> Option<u32>;
    fn other(&self) -> Option<u8>;
}

fn main() {
    let host = Arc::new(0u8);
    host.set_other(host.other());
    host.set_unit(host.unit());
}
