// fix: -> String => -> Option<String>
use assoc_runtime::associated_property;

#[associated_property]
pub trait Ext {
    fn unit(&self) -> String;
}

fn main() {}
