// fix: "assign" => "retain"
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for String {
    #[associated_property(policy = "assign", mutable)]
    fn link(&self, scope: &Scope) -> Option<std::rc::Rc<u8>>;
}

fn main() {}
