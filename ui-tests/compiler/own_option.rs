// fix: -> Option<u8> => -> std::option::Option<u8>
use std::sync::Arc;

use assoc_runtime::associated_property;

#[derive(Clone)]
pub struct Option<T>(T);

#[associated_property]
pub impl Ext for Arc<u8> {
    fn unit(&self) -> Option<u8>;
}

fn main() {}
