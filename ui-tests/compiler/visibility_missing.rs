// fix: impl Ext => pub impl Ext
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
impl Ext for Arc<u8> {
    #[associated_property(take, update)]
    fn unit(&self) -> Option<u32>;
    fn other(&self) -> Option<u8>;
}

fn main() {
    let host = Arc::new(0u8);
    host.set_other(host.other());
}
