// fix: Key<u8> => Key<u32>
use assoc_runtime::{Key, associated_property};

static SIZE: Key<u8> = Key::new("size");

#[associated_property]
pub impl Ext for std::rc::Rc<u8> {
    #[associated_property(key = SIZE, take)]
    fn size(&self) -> Option<u32>;
}

fn main() {}
