// fix: Scope<'short> => Scope<'long>
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for str {
    fn size(&self, scope: &Scope) -> Option<u32>;
}

pub fn merge<'long: 'short, 'short>(all: &mut Scope<'long>, part: &mut Scope<'short>) {
    all.append(part);
}

fn main() {}
