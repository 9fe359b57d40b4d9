// fix: Key<fn(&'static u8)> => Key<fn(&u8)>
use assoc_runtime::Key;

pub fn narrow(key: &'static Key<fn(&u8)>) -> &'static Key<fn(&'static u8)> {
    key
}

fn main() {}
