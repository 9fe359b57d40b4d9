// fix: lend( => get(
use std::sync::Arc;

use assoc_runtime::Key;

static UNIT: Key<u32> = Key::new("unit");

fn main() {
    let unit = UNIT.lend(&Arc::new(0u8)).unwrap();
    std::thread::spawn(move || drop(unit));
}
