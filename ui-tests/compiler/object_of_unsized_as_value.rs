// fix: Object<str> => Arc<str>
use std::sync::Arc;

use assoc_runtime::{Object, associated_property};

#[associated_property]
pub impl Ext for Arc<u8> {
    #[associated_property(take, update)]
    fn unit(&self) -> Option<Object<str>>;
}

fn main() {}
