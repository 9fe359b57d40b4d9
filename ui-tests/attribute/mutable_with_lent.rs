// fix: Lent<Vec<u8>> => Vec<u8>
use std::sync::Arc;

use assoc_runtime::{Lent, associated_property};

#[associated_property]
pub impl Ext for Arc<u8> {
    #[associated_property(default, mutable)]
    fn log(&self) -> Lent<Vec<u8>>;
}

fn main() {}
