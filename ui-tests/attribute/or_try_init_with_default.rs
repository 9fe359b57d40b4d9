// fix: , or_try_init =>
use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for std::rc::Rc<u8> {
    #[associated_property(default, or_try_init)]
    fn size(&self) -> u32;
}

fn main() {}
