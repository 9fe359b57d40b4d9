// fix: self.name) => self.name.clone())
use assoc_runtime::{ById, associated_property};

pub struct User {
    name: String,
}

pub struct MyTag;

#[associated_property(host = ById::<MyTag>::new(self.name).until_removed())]
pub impl Ext for User {
    fn unit(&self) -> Option<u32>;
    fn other(&self) -> Option<u8>;
}

fn main() {}
