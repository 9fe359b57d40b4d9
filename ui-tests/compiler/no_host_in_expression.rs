// fix: self.0 => self.1
use std::rc::Rc;

use assoc_runtime::associated_property;

pub struct Handle(u32, Rc<u8>);

#[associated_property(host = self.0)]
pub impl Ext for Handle {
    fn unit(&self) -> Option<u32>;
    fn other(&self) -> Option<String>;
}

fn main() {}
