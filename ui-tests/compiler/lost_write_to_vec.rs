// fix: default, => default, mutable,
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<u8> {
    #[associated_property(default, take, peek)]
    fn log(&self) -> Vec<u8>;
}

fn main() {}
