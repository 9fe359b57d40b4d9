// fix: fn anchor(&self) -> &Object<()>; =>
// fix: pub trait Ext => pub trait Ext: Anchored
// fix: fn main => pub trait Anchored { fn anchor(&self) -> &Object<()>; } fn main
use assoc_runtime::{Object, associated_property};

#[associated_property(host = self.anchor())]
pub trait Ext {
    fn anchor(&self) -> &Object<()>;
    fn unit(&self) -> Option<u32>;
}

fn main() {}
