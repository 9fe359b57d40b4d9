// fix: -> &'short Scope<'short> => -> &'short Scope<'long>
use assoc_runtime::Scope;

pub fn shorten<'short, 'long>(scope: &'short Scope<'long>) -> &'short Scope<'short> {
    scope
}

fn main() {}
