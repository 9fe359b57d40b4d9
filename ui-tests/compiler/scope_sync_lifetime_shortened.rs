// fix: -> &'short SyncScope<'short> => -> &'short SyncScope<'long>
use assoc_runtime::SyncScope;

pub fn shorten<'short, 'long>(scope: &'short SyncScope<'long>) -> &'short SyncScope<'short> {
    scope
}

fn main() {}
