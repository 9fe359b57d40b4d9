// fix: Option<Lent<u8>> => Option<Loan>
use std::sync::Arc;

use assoc_runtime::associated_property;

#[derive(Clone)]
pub struct Lent<T>(T);
pub type Loan = Lent<u8>;

#[associated_property]
pub impl Ext for Arc<u8> {
    fn unit(&self) -> Option<Lent<u8>>;
}

fn main() {}
