// fix: (list) => (list = u32)
use assoc_runtime::{ById, associated_property};

#[associated_property]
pub impl Ext for ById<str, u32> {
    #[associated_property(list)]
    fn size(&self) -> Option<u32>;
}

fn main() {}
