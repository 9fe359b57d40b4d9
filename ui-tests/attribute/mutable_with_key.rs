// fix: key = LOG, =>
use std::sync::Arc;

use assoc_runtime::{Key, associated_property};

static LOG: Key<Vec<u8>> = Key::new("log");

#[associated_property]
pub impl Ext for Arc<u8> {
    #[associated_property(key = LOG, mutable)]
    fn log(&self) -> Option<Vec<u8>>;
}

fn main() {}
