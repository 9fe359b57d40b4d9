// fix: &std::str::Chars<'_> => &assoc_runtime::Scope
use assoc_runtime::associated_property;

#[associated_property(id = *self, reset = forget)]
pub impl Ext for u8 {
    #[associated_property(list, clear, peek)]
    fn size(&self, scope: &std::str::Chars<'_>) -> Option<u32>;
}

fn main() {}
