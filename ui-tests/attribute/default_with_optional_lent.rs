// fix: Option<Lent<u32>> => Lent<Option<u32>>
use std::sync::Arc;

use assoc_runtime::{Lent, associated_property};

#[associated_property]
pub impl Ext for Arc<u8> {
    #[associated_property(default)]
    fn unit(&self) -> Option<Lent<u32>>;
    fn other(&self) -> Option<u8>;
}

fn main() {
    let host = Arc::new(0u8);
    host.set_other(host.other());
    let _ = host.unit();
}
