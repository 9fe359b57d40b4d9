// fix: Key<u32 => Key<Box<u32>
use std::sync::Arc;

use assoc_runtime::Key;

static UNIT: Key<u32, assoc_runtime::policy::CopyAtomic> = Key::new("unit");

fn main() {
    let _ = UNIT.get(&Arc::new(0u8));
}
