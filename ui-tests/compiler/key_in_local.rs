// fix: &Key::new("unit") => Box::leak(Box::new(Key::new("unit")))
use std::sync::Arc;

use assoc_runtime::Key;

fn main() {
    let unit: &Key<u32> = &Key::new("unit");
    unit.set(&Arc::new(0u8), 1);
}
