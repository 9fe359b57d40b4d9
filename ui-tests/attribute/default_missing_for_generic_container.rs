// fix: -> Vec<T> => -> Option<Vec<T>>
use assoc_runtime::associated_property;

#[associated_property]
pub trait Ext<T> {
    fn unit(&self) -> Vec<T>;
}

fn main() {}
