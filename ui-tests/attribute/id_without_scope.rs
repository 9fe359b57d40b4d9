// fix: (&self) => (&self, scope: &assoc_runtime::Scope)
use assoc_runtime::associated_property;

#[associated_property(id = self.len())]
pub impl Ext for String {
    fn size(&self) -> Option<u32>;
}

fn main() {}
