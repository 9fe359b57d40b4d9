// fix: RetainAtomic => RetainNonatomic
use std::sync::Arc;

use assoc_runtime::Key;

static UNIT: Key<u32, assoc_runtime::policy::RetainAtomic> = Key::new("unit");

fn main() {
    let _ = UNIT.lend(&Arc::new(0u8));
}
