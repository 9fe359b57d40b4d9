// fix: pub struct => #[derive(Clone)] pub struct
use std::sync::Arc;

use assoc_runtime::{Lent, associated_property};

pub struct Unit;

#[associated_property]
pub impl Ext for Arc<u8> {
    #[associated_property(policy = "copy_nonatomic")]
    fn unit(&self) -> Option<Lent<Unit>>;
    fn other(&self) -> Option<u8>;
}

fn main() {
    let host = Arc::new(0u8);
    host.set_other(host.other());
    host.set_unit(None);
}
