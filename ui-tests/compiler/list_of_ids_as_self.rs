// fix: list = Self => list = u32
use assoc_runtime::{ById, associated_property};

#[derive(Clone)]
pub struct Socket(u32);
pub struct Sizes;

#[associated_property(host = ById::<Sizes>::new(self.0).if_guarded())]
pub impl Ext for Socket {
    #[associated_property(list = Self)]
    fn size(&self) -> Option<u32>;
}

fn main() {}
