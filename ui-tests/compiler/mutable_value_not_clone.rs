// fix: pub struct Log => #[derive(Clone)] pub struct Log
use std::sync::Arc;

use assoc_runtime::associated_property;

pub struct Log;

#[associated_property]
pub impl Ext for Arc<u8> {
    #[associated_property(mutable, take, peek, list)]
    fn log(&self) -> Option<Log>;
}

fn main() {}
