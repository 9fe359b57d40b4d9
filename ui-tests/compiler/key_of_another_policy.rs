// fix: "retain" => "retain_nonatomic"
use assoc_runtime::{Key, associated_property};

static SIZE: Key<u32> = Key::new("size");

#[associated_property]
pub impl Ext for std::rc::Rc<u8> {
    #[associated_property(key = SIZE, policy = "retain")]
    fn size(&self) -> Option<u32>;
}

fn main() {}
