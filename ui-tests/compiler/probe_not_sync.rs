// fix: new(7) => local(7)
use std::cell::Cell;

use assoc_runtime::ById;

fn main() {
    ById::<()>::new(7).watch(|| {
        let alive = Cell::new(true);
        move || alive.get()
    });
}
