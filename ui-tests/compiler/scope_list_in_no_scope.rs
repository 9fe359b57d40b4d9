// fix: &String => &assoc_runtime::Scope
use assoc_runtime::associated_property;

#[associated_property(id = *self, reset = forget)]
pub impl Ext for u8 {
    #[associated_property(list, clear, peek)]
    fn size(&self, scope: &String) -> Option<u32>;
}

fn main() {}
