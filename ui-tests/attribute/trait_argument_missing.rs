// fix: Ext for => Ext<T> for
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl<T: Clone + Send + Sync + 'static> Ext for Arc<T> {
    fn unit(&self) -> Option<T>;
    fn other(&self) -> Option<u8>;
}

fn main() {
    let host = Arc::new(0u8);
    host.set_other(host.other());
    host.set_unit(host.unit());
}
