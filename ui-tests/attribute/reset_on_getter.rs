// fix: (reset = forget) => (take)
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<str> {
    #[associated_property(reset = forget)]
    fn size(&self) -> Option<u32>;
}

fn main() {}
