// fix: clear) => clear, default)
use std::sync::Arc;

use assoc_runtime::associated_property;

#[derive(Clone, Default)]
pub struct Unit;

#[associated_property]
pub impl Ext for Arc<u8> {
    #[associated_property(take, replace, peek, mutable, list, clear)]
    fn unit(&self) -> Unit;
    fn other(&self) -> Option<u8>;
}

fn main() {
    let host = Arc::new(0u8);
    host.set_other(host.other());
}
