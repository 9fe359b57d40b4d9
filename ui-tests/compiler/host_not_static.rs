// fix: Sync> => Sync + 'static>
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl<T: Send + Sync> Ext for Arc<T> {
    #[associated_property(take, update)]
    fn unit(&self) -> Option<u32>;
    fn other(&self) -> Option<u8>;
}

fn main() {}
