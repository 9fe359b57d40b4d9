// fix: fallback => default
use assoc_runtime::{Lent, associated_property};

#[associated_property]
pub impl Ext for std::rc::Rc<u8> {
    #[associated_property(fallback)]
    fn size(&self) -> Lent<u32>;
}

fn main() {}
