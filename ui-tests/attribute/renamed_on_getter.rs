// fix: #[property(take)] => #[associated_property(take)]
use std::rc::Rc;

use assoc_runtime::associated_property as property;

#[property]
pub trait Ext {
    #[property(take)]
    fn unit(&self) -> Option<u8>;
}

impl Ext for Rc<u8> {}

fn main() {}
