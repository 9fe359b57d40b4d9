// fix: &mut Vec<u8> => Vec<u8>
// fix: default = Vec::new() => default, mutable
// fix: main() {} => main() { Arc::new(0u8).log_mut().push(1); }
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<u8> {
    #[associated_property(default = Vec::new())]
    fn log(&self) -> &mut Vec<u8>;
}

fn main() {}
