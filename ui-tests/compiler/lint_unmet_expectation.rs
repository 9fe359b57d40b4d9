// fix: #[expect(unused_variables)] =>
#![deny(unfulfilled_lint_expectations)]
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<u8> {
    #[expect(unused_variables)]
    fn same(&self, value: u8) -> u8 {
        value
    }
}

fn main() {}
