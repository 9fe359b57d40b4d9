// fix: &mut Vec<u8> => Vec<u8>
// fix: fn log => #[associated_property(mutable)] fn log
// fix: main() {} => main() { Arc::new(0u8).log_mut().take(); }
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<u8> {
    fn log(&self) -> Option<&mut Vec<u8>>;
}

fn main() {}
