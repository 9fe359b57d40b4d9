// fix: for String => for std::rc::Rc<String>
use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for String {
    #[associated_property(list, clear, peek)]
    fn size(&self) -> Option<u32>;
}

fn main() {}
