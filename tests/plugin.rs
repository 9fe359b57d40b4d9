//! A program and a `cdylib` each have a table, and both may tag one `Object`.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use assoc_runtime::{Key, Object, collect, remove_all};
use libloading::{Library, library_filename};

static VALUE: Key<Arc<u8>> = Key::new("the program's");

/// What the program or the plugin does with its own table.
struct Side {
    new: fn() -> Object<()>,
    set: fn(&Object<()>, Arc<u8>),
    get: fn(&Object<()>) -> Option<u8>,
    remove_all: fn(&Object<()>),
    drop: fn(Object<()>),
    collect: fn() -> usize,
}

const PROGRAM: Side = Side {
    new: Object::default,
    set: |host, value| VALUE.set(host, value),
    get: |host| VALUE.get(host).map(|value| *value),
    remove_all: |host| remove_all(host),
    drop,
    collect,
};

fn load_plugin() -> Side {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "-p", "assoc-test-plugin", "--target-dir"]).arg(target);
    assert!(cargo.status().unwrap().success());
    let path = target.join("debug").join(library_filename("assoc_test_plugin"));
    // SAFETY: the library is the one just built, it is never unloaded, and these are its signatures.
    unsafe {
        let library = Box::leak(Box::new(Library::new(path).unwrap()));
        Side {
            new: *library.get(b"plugin_new").unwrap(),
            set: *library.get(b"plugin_set").unwrap(),
            get: *library.get(b"plugin_get").unwrap(),
            remove_all: *library.get(b"plugin_remove_all").unwrap(),
            drop: *library.get(b"plugin_drop").unwrap(),
            collect: *library.get(b"plugin_collect").unwrap(),
        }
    }
}

#[test]
fn each_table_keeps_its_own_values() {
    let plugin = load_plugin();
    for (maker, other) in [(&PROGRAM, &plugin), (&plugin, &PROGRAM)] {
        for dropper in [maker, other] {
            let (host, makers, others) = ((maker.new)(), Arc::new(1), Arc::new(2));
            let tag =
                || [(maker, &makers), (other, &others)].map(|it| (it.0.set)(&host, it.1.clone()));
            let read = |host| [maker, other].map(|side| (side.get)(host));
            assert_eq!(read(&host), [None, None]);
            tag();
            (other.remove_all)(&host);
            assert_eq!(read(&host), [Some(1), None]);
            tag();
            (maker.remove_all)(&host);
            assert_eq!(read(&host), [None, Some(2)]);
            tag();

            (dropper.drop)(host);
            assert_eq!(Arc::strong_count(&makers), 1);
            assert_eq!(((other.collect)(), Arc::strong_count(&others)), (1, 1));
        }
    }
}
