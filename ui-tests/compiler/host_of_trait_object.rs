// fix: dyn Shape => dyn Shape + Send + Sync
use std::sync::Arc;

use assoc_runtime::associated_property;

pub trait Shape {}

#[associated_property]
pub impl Ext for Arc<dyn Shape> {
    #[associated_property(take, update)]
    fn unit(&self) -> Option<u32>;
    fn other(&self) -> Option<u8>;
}

fn main() {}
