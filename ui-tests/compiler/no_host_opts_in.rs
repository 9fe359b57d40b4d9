// fix: for String => for std::sync::Arc<String>
use assoc_runtime::associated_property;

#[associated_property]
pub trait Ext {
    fn unit(&self) -> Option<u32>;
}

impl Ext for String {}

fn main() {}
