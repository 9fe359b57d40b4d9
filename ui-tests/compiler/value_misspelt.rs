// fix: Strng => String
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<u8> {
    #[associated_property(update)]
    fn unit(&self) -> Option<Strng>;
}

fn main() {}
