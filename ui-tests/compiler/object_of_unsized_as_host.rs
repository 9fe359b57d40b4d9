// fix: Object<str> => Object<String>
use assoc_runtime::{Object, associated_property};

#[associated_property]
pub impl Ext for Object<str> {
    #[associated_property(take, update)]
    fn unit(&self) -> Option<u32>;
    fn other(&self) -> Option<u8>;
}

fn main() {}
