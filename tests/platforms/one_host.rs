//! Gives one host a value and lets it die as the program ends. The argument names the kind of host.
//!
//! A leak checker must find nothing left. On WASI, where there are no threads, the value's line must appear.

use std::env;
use std::rc::Rc;
use std::sync::Arc;

use assoc_runtime::{ById, Key, Object};

static FAREWELL: Key<Farewell> = Key::new("farewell");

struct Farewell;

impl Drop for Farewell {
    fn drop(&mut self) {
        println!("released");
    }
}

fn main() {
    match env::args().nth(1).as_deref() {
        Some("arc") => FAREWELL.set(&Arc::new(()), Farewell),
        Some("rc") => FAREWELL.set(&Rc::new(()), Farewell),
        Some("object") => FAREWELL.set(&Object::new(()), Farewell),
        Some("id") => {
            let id = ById::<Farewell>::new(7).expect_guard();
            let _guard = id.remove_on_drop();
            FAREWELL.set(&id, Farewell);
        }
        _ => panic!("the argument is `arc`, `rc`, `object` or `id`"),
    }
}
