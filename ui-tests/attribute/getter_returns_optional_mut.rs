// fix: &mut Vec<u8> => Vec<u8>
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<u8> {
    fn log(&self) -> Option<&mut Vec<u8>>;
}

fn main() {}
