// fix: for String => for std::sync::Arc<String>
use assoc_runtime::associated_property;

#[associated_property]
pub trait Ext {
    fn unit(&self) -> Option<u32>;
    fn name(&self) -> Option<String>;
    fn port(&self) -> Option<u16>;
    fn is_admin(&self) -> Option<bool>;
}

impl Ext for String {}

fn main() {}
