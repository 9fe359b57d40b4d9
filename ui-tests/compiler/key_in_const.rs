// fix: const UNIT => static UNIT
use std::sync::Arc;

use assoc_runtime::Key;

const UNIT: Key<u32> = Key::new("unit");

fn main() {
    UNIT.set(&Arc::new(0u8), 1);
}
