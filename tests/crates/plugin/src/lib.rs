//! What `tests/plugin.rs` loads. Both are built by one compiler, so they can share Rust types.

use std::sync::Arc;
use std::sync::mpsc::Sender;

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
