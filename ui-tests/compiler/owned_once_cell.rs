// fix: OnceCell<u32> => assoc_runtime::Lent<OnceCell<u32>>
use std::cell::OnceCell;
use std::rc::Rc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Rc<u8> {
    #[associated_property(default, readonly)]
    fn unit(&self) -> OnceCell<u32>;
    fn other(&self) -> Option<u8>;
}

fn main() {
    let host = Rc::new(0u8);
    host.set_other(host.other());
}
