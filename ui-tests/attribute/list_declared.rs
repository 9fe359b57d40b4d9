// fix:     fn list_size() -> Vec<(Self, u32)>; =>
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<str> {
    #[associated_property(list)]
    fn size(&self) -> Option<u32>;
    fn list_size() -> Vec<(Self, u32)>;
}

fn main() {}
