// fix: impl<T> => impl<T: 'static>
use std::rc::Rc;

use assoc_runtime::{Scope, associated_property};

#[associated_property(host = self)]
pub impl<T> Ext for Rc<T> {
    fn size(&self, scope: &Scope) -> Option<u32>;
    fn rank(&self, scope: &Scope) -> Option<u32>;
}

fn main() {}
