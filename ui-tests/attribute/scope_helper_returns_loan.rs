// fix: shown(&self, scope: &Scope) -> &str => shown<'s>(&self, scope: &'s Scope) -> &'s str
use assoc_runtime::{Scope, associated_property};

#[associated_property]
pub impl Ext for u8 {
    fn name(&self, scope: &Scope) -> Option<&String>;

    fn shown(&self, scope: &Scope) -> &str {
        self.name(scope).map_or("", |name| name)
    }
}

fn main() {}
