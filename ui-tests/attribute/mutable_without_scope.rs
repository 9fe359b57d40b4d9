// fix: mutable => update
use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for std::rc::Rc<u8> {
    #[associated_property(mutable)]
    fn size(&self) -> Option<u32>;
}

fn main() {}
