// fix: (list) => (list = Arc<str>)
use std::sync::Arc;

use assoc_runtime::associated_property;

pub struct Widget(Arc<str>);

#[associated_property(host = self.0)]
pub impl Ext for Widget {
    #[associated_property(list)]
    fn size(&self) -> Option<u32>;
}

fn main() {}
