// fix: , update =>
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<u8> {
    #[associated_property(mutable, update)]
    fn log(&self) -> Option<Vec<u8>>;
}

fn main() {}
