// fix: for Rc<str> => for std::sync::Arc<str>
use std::rc::Rc;

use assoc_runtime::{SyncScope, associated_property};

#[associated_property(host = self)]
pub impl Ext for Rc<str> {
    #[associated_property(list, peek)]
    fn size(&self, scope: &SyncScope) -> Option<u32>;
    fn rank(&self, scope: &SyncScope) -> Option<u32>;
}

fn main() {}
