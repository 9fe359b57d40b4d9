// fix: ("retain") => (policy = "retain")
use std::rc::Rc;

use assoc_runtime::associated_property;

#[associated_property("retain")]
pub impl Ext for Rc<u8> {
    fn unit(&self) -> Option<u8>;
}

fn main() {}
