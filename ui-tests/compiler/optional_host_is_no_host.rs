// fix: #[associated_property] => #[associated_property(host = self)]
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Option<Arc<str>> {
    fn size(&self) -> Option<u32>;
}

fn main() {}
