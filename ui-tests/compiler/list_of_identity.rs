// fix: (Identity) => (Object<()>)
use assoc_runtime::{Identity, Object, associated_property};

pub struct Request(Identity);

#[associated_property(host = self.0)]
pub impl Ext for Request {
    #[associated_property(list = Object<()>, take)]
    fn user(&self) -> Option<u32>;
}

fn main() {}
