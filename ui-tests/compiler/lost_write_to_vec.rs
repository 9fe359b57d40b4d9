// fix: -> Vec<u8> => -> assoc_runtime::Lent<Vec<u8>>
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<u8> {
    #[associated_property(default, take, peek)]
    fn log(&self) -> Vec<u8>;
}

fn main() {}
