// fix: || true => || || true
use assoc_runtime::{ById, associated_property};

pub struct Handle(u32);

pub struct MyTag;

#[associated_property(host = ById::<MyTag>::new(self.0).watch(|| true))]
pub impl Ext for Handle {
    #[associated_property(take, update)]
    fn unit(&self) -> Option<u32>;
    fn other(&self) -> Option<u8>;
}

fn main() {}
