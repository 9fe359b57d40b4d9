//! What `tests/plugin.rs` loads. Both are built by one compiler, so they can share Rust types.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::{mem, thread};

use assoc_runtime::{Key, Object, collect, remove_all};

static VALUE: Key<Arc<u8>> = Key::new("the plugin's");
static RELEASED: Key<Sender<()>> = Key::new("released");

#[unsafe(no_mangle)]
fn plugin_new() -> Object<()> {
    Object::new(())
}

#[unsafe(no_mangle)]
fn plugin_set(host: &Object<()>, value: Arc<u8>) {
    VALUE.set(host, value);
}

#[unsafe(no_mangle)]
fn plugin_get(host: &Object<()>) -> Option<u8> {
    VALUE.get(host).map(|value| *value)
}

#[unsafe(no_mangle)]
fn plugin_remove_all(host: &Object<()>) {
    remove_all(host);
}

#[unsafe(no_mangle)]
fn plugin_drop(host: Object<()>) {
    drop(host);
}

#[unsafe(no_mangle)]
fn plugin_collect() -> usize {
    collect()
}

/// The channel closes once the plugin has released the host's values.
#[unsafe(no_mangle)]
fn plugin_watch(host: &Arc<()>, released: Sender<()>) {
    RELEASED.set(host, released);
}

/// Leaves this thread an `Rc` whose value has `Object`s in every shard, and the plugin's threads busy.
#[unsafe(no_mangle)]
fn plugin_leave_much_to_release() {
    static OBJECTS: Key<Vec<Object<()>>> = Key::new("objects");
    let value = Arc::new(0);
    let objects = Vec::from_iter((0..10_000).map(|_| Object::new(())));
    objects.iter().for_each(|object| VALUE.set(object, value.clone()));
    let local = Rc::new(());
    OBJECTS.set(&local, objects);
    mem::forget(local);

    let hosts = Vec::from_iter((0..30_000).map(|_| Arc::new(())));
    hosts.iter().for_each(|host| VALUE.set(host, value.clone()));
    let before = Arc::strong_count(&value);
    drop(hosts);
    while Arc::strong_count(&value) > before - 2000 {
        thread::yield_now();
    }
}
