//! A global allocator that uses a property is told why it cannot.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};
use std::panic;
use std::sync::Arc;

use assoc_runtime::{ById, Key};

static NUMBER: Key<u32> = Key::new("number");

thread_local! {
    static PRIES: Cell<bool> = const { Cell::new(false) };
    static MESSAGE: RefCell<Option<String>> = const { RefCell::new(None) };
}

struct Prying;

// SAFETY: it forwards to `System`, and lets no panic out.
unsafe impl GlobalAlloc for Prying {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if PRIES.replace(false) {
            match panic::catch_unwind(|| NUMBER.get(&ById::<Prying>::new(0))) {
                Ok(_) => PRIES.set(true),
                Err(payload) => MESSAGE.set(payload.downcast().ok().map(|message| *message)),
            }
        }
        // SAFETY: the caller's promises carry over.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static HEAP: Prying = Prying;

#[test]
fn the_panic_names_both_causes() {
    let host = Arc::new(());
    assert_eq!(NUMBER.get(&ById::<Prying>::new(0)), None);
    PRIES.set(true);
    NUMBER.set(&host, 1);
    let message = MESSAGE.take().unwrap();
    assert!(message.contains("global allocator") && message.contains("`Eq` of an id"), "{message}");
    assert_eq!(NUMBER.get(&host), Some(1));
}
