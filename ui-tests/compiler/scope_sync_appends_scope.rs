// fix: part: &mut Scope => part: &mut SyncScope
use assoc_runtime::{Scope, SyncScope, associated_property};

#[associated_property]
pub impl Ext for str {
    fn size(&self, scope: &Scope) -> Option<u32>;
}

pub fn merge<'a>(all: &mut SyncScope<'a>, part: &mut Scope<'a>) {
    all.append(part);
}

fn main() {}
