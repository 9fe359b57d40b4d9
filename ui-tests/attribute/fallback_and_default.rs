// fix: default,  =>
use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for std::rc::Rc<u8> {
    #[associated_property(default, fallback)]
    fn size(&self) -> u32;
}

fn main() {}
