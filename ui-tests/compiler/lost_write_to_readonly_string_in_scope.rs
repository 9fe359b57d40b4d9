// fix: readonly) => readonly, mutable)
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for u8 {
    #[associated_property(default, readonly)]
    fn notes(&self, scope: &mut Scope) -> String;
}

fn main() {}
