// fix: Option<Log> => Option<assoc_runtime::Lent<Log>>
use std::cell::RefCell;
use std::rc::Rc;

use assoc_runtime::associated_property;

type Log = RefCell<Vec<u8>>;

#[associated_property]
pub impl Ext for Rc<u8> {
    fn unit(&self) -> Option<Log>;
    fn other(&self) -> Option<u8>;
}

fn main() {
    let host = Rc::new(0u8);
    host.set_other(host.other());
}
