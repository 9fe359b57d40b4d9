// fix: (default) => (default = VecDeque::new())
use std::collections::VecDeque;
use std::rc::Rc;

use assoc_runtime::associated_property;

pub trait Ext {
    fn queue(&self) -> VecDeque<u8>;
    fn set_queue(&self, queue: VecDeque<u8>);
}

#[associated_property]
impl Ext for Rc<u8> {
    #[associated_property(default)]
    fn queue(&self) -> VecDeque<u8>;
}

fn main() {}
