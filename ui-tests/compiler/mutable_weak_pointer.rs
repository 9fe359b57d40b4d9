// fix: "assign" => "retain_nonatomic"
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Ext for Arc<u8> {
    #[associated_property(policy = "assign", mutable, take, peek)]
    fn log(&self) -> Option<Arc<str>>;
}

fn main() {}
