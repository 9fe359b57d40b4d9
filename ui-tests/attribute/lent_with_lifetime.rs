// fix: '_,  =>
use std::sync::Arc;

use assoc_runtime::{Lent, associated_property};

#[associated_property]
pub impl Ext for Arc<u8> {
    fn unit(&self) -> Option<Lent<'_, String>>;
    fn other(&self) -> Option<u8>;
}

fn main() {
    let host = Arc::new(0u8);
    host.set_other(host.other());
}
