// fix: (default) => (default, update)
use std::collections::HashMap;

use assoc_runtime::associated_property;

pub type Index<T> = HashMap<u8, T>;

#[associated_property]
pub trait Ext<T> {
    #[associated_property(default)]
    fn index(&self) -> Index<T>;
}

fn main() {}
