// fix: list = String => list = Arc<str>
use std::sync::Arc;

use assoc_runtime::{Scope, associated_property};

pub struct Widget(Arc<str>);

#[associated_property(host = self.0)]
pub impl Ext for Widget {
    #[associated_property(list = String)]
    fn size(&self, scope: &Scope) -> Option<u32>;
}

fn main() {}
