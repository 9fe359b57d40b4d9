// fix: Option<Rc<u8>> => Option<u8>
use std::rc::Rc;
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<str> {
    #[associated_property(list, clear, peek)]
    fn size(&self) -> Option<Rc<u8>>;
}

fn main() {}
