// fix: &Rc<Self> => &Arc<Self>
use std::rc::Rc;
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property(reset = forget)]
pub impl Ext for str {
    fn size(self: &Arc<Self>) -> Option<u32>;
    fn rank(self: &Rc<Self>) -> Option<u32>;
}

fn main() {}
