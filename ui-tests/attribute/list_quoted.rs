// fix: "usize" => usize
use assoc_runtime::{Scope, associated_property};

#[associated_property(id = self.len())]
pub impl Ext for String {
    #[associated_property(list = "usize")]
    fn size(&self, scope: &Scope) -> Option<u32>;
}

fn main() {}
