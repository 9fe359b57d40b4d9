// fix: , scope: &Scope =>
use std::sync::Arc;

use assoc_runtime::{Scope, associated_property};

#[associated_property(host = self, reset = forget)]
pub impl Ext for Arc<str> {
    fn size(&self) -> Option<u32>;
    fn rank(&self, scope: &Scope) -> Option<u32>;
}

fn main() {
    Arc::<str>::from("host").forget();
}
