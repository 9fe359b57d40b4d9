// fix: list = Rc<str> => list = Arc<str>
use std::rc::Rc;
use std::sync::Arc;

use assoc_runtime::associated_property;

pub struct Widget(Arc<str>);

#[associated_property(host = self.0)]
pub impl Ext for Widget {
    #[associated_property(list = Rc<str>, or_init)]
    fn size(&self) -> Option<u32>;
}

fn main() {}
