// fix: #![deny(dead_code)] =>
#![deny(dead_code)]
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
trait Ext {
    #[associated_property(take, update)]
    fn unit(&self) -> Option<u8>;

    fn uncalled<T>(&self, _: T) {}
}

impl Ext for Arc<u8> {}

fn main() {
    Arc::new(0u8).set_unit(None);
}
