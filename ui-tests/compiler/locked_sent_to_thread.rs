// fix: log_mut() => log()
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<u8> {
    #[associated_property(default, mutable)]
    fn log(&self) -> Vec<u8>;
}

fn main() {
    let log = Arc::new(0u8).log_mut();
    std::thread::spawn(move || drop(log));
}
