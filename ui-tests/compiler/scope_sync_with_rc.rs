// fix: rc::Rc => sync::Arc
use assoc_runtime::{SyncScope, associated_property};

#[associated_property]
pub impl Ext for String {
    fn link(&self, scope: &SyncScope) -> Option<std::rc::Rc<u8>>;
}

fn main() {}
