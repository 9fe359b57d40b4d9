// fix: host = self, =>
use std::sync::Arc;

use assoc_runtime::{Scope, associated_property};

#[associated_property(host = self, id = self.len())]
pub impl Ext for Arc<str> {
    fn size(&self, scope: &Scope) -> Option<u32>;
}

fn main() {}
