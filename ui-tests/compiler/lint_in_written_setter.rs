// fix: let unused = 1; =>
#![deny(unused_variables)]
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<u8> {
    #[allow(unused_variables)]
    fn unit(&self) -> Option<u8>;

    fn set_unit(&self, unit: Option<u8>) {
        let unused = 1;
        self.replace_unit(unit);
    }
}

fn main() {}
