// fix: rc::Rc => sync::Arc
use assoc_runtime::{SyncScope, associated_property};

#[associated_property(id = std::rc::Rc::new(self.len()))]
pub impl Ext for String {
    fn size(&self, scope: &SyncScope) -> Option<u32>;
    fn rank(&self, scope: &SyncScope) -> Option<u8>;
}

fn main() {}
