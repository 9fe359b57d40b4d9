// fix: -> Mutex<u8> => -> assoc_runtime::Lent<Mutex<u8>>
use std::sync::{Arc, Mutex};

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<u8> {
    #[associated_property(default, readonly)]
    fn hits(&self) -> Mutex<u8>;
}

fn main() {}
