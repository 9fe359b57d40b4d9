// fix: = SyncScope<'a> => = Scope<'a>
use assoc_runtime::{Scope, SyncScope, associated_property};

pub type Shared<'a> = SyncScope<'a>;

#[associated_property(reset = forget)]
pub impl Ext for String {
    fn size(&self, scope: &Scope) -> Option<u32>;
    fn rank(&self, scope: &Shared<'_>) -> Option<u32>;
}

fn main() {}
