// fix: &SyncScope => &assoc_runtime::Scope
use std::cell::Cell;

use assoc_runtime::{SyncScope, associated_property};

#[associated_property]
pub impl Ext for Cell<u8> {
    #[associated_property(list, peek)]
    fn size(&self, scope: &SyncScope) -> Option<u32>;
}

fn main() {}
