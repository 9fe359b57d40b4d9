// fix: Option<String> => Option<Cord>
use std::sync::Arc;

use assoc_runtime::associated_property;

#[derive(Clone)]
pub struct String;
pub type Cord = String;

#[associated_property(policy = "copy")]
pub impl Ext for Arc<u8> {
    fn unit(&self) -> Option<String>;
}

fn main() {}
