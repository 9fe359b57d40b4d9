// fix: (Identity) => (Object<()>)
use assoc_runtime::{Identity, Object, Scope, associated_property};

pub struct Request(Identity);

#[associated_property(host = self.0)]
pub impl Ext for Request {
    #[associated_property(list = Object<()>, take)]
    fn user(&self, scope: &Scope) -> Option<u32>;
}

fn main() {}
