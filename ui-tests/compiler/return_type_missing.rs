// fix: -> ; => -> Option<u8>;
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<u8> {
    fn first(&self) -> Option<u8>;
    fn second(&self) -> ;
    fn third(&self) -> Option<u8>;
}

fn main() {
    let host = Arc::new(0u8);
    host.set_first(host.third());
}
