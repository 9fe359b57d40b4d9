// fix: Key<Cell<u32>> => Key<u32>
use std::cell::Cell;
use std::rc::Rc;

use assoc_runtime::Key;

static UNIT: Key<Cell<u32>> = Key::new("unit");

fn main() {
    let unit = UNIT.lend(&Rc::new(0u8)).unwrap();
    std::thread::spawn(move || drop(unit));
}
