//! A program and a `cdylib` each have a table and a sweeper, and both may tag one `Object`.

use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};
use std::{env, thread};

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

static PLUGIN_FILE: LazyLock<PathBuf> = LazyLock::new(|| {
    // A test that runs under Wine cannot call cargo.
    if let Some(built) = env::var_os("ASSOC_TEST_PLUGIN") {
        return built.into();
    }
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "-p", "assoc-test-plugin", "--target-dir"]).arg(target);
    assert!(cargo.status().unwrap().success());
    target.join("debug").join(library_filename("assoc_test_plugin"))
});

fn load_plugin() -> Side {
    // SAFETY: the library is the one just built, it is never unloaded, and these are its signatures.
    unsafe {
        let library = Box::leak(Box::new(Library::new(&*PLUGIN_FILE).unwrap()));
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
            let tag = || {
                (maker.set)(&host, makers.clone());
                (other.set)(&host, others.clone());
            };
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
            // The other side's sweeper may be first, but the count is the same.
            assert_eq!(((other.collect)(), Arc::strong_count(&others)), (1, 1));
        }
    }
}

/// Windows kills the plugin's threads wherever they are, and then drops the exiting thread's locals.
#[test]
fn the_process_ends_while_the_plugins_threads_are_busy() {
    const IS_CHILD: &str = "ASSOC_TEST_IS_CHILD";
    if env::var_os(IS_CHILD).is_some() {
        // SAFETY: the library is the one just built, it is never unloaded, and this is the signature.
        unsafe {
            let library = Library::new(&*PLUGIN_FILE).unwrap();
            library.get::<fn()>(b"plugin_leave_much_to_release").unwrap()();
            process::exit(0);
        }
    }
    for _ in 0..20 {
        let mut child = Command::new(env::current_exe().unwrap())
            .args(["--exact", "the_process_ends_while_the_plugins_threads_are_busy"])
            .env(IS_CHILD, "1")
            .env("ASSOC_TEST_PLUGIN", &*PLUGIN_FILE)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let start = Instant::now();
        while child.try_wait().unwrap().is_none() && start.elapsed() < Duration::from_secs(60) {
            thread::sleep(Duration::from_millis(5));
        }
        // This ends a child that hangs.
        _ = child.kill();
        assert!(child.wait().unwrap().success());
    }
}

/// It is glibc that unmaps a library, and `/proc` that shows it.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod unloading {
    use std::sync::mpsc::{self, Sender};
    use std::{fs, process, thread};

    use super::{Arc, Library, PLUGIN_FILE, Path, PathBuf};

    /// A copy of the plugin under a name of its own, so that no other test keeps it loaded.
    struct PluginCopy {
        path: PathBuf,
    }

    impl PluginCopy {
        fn new(name: &str) -> Self {
            let file = format!("plugin-{}-{name}.so", process::id());
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(file);
            fs::copy(&*PLUGIN_FILE, &path).unwrap();
            Self { path }
        }

        fn open(&self) -> Library {
            // SAFETY: it runs nothing as it is loaded.
            unsafe { Library::new(&self.path) }.unwrap()
        }

        fn is_mapped(&self) -> bool {
            let name = self.path.file_name().unwrap().to_str().unwrap();
            fs::read_to_string("/proc/self/maps").unwrap().contains(name)
        }
    }

    impl Drop for PluginCopy {
        fn drop(&mut self) {
            _ = fs::remove_file(&self.path);
        }
    }

    /// A living thread that has used the plugin's properties would keep it loaded too.
    fn on_short_lived_thread(run: impl FnOnce() + Send) {
        thread::scope(|scope| scope.spawn(run).join().unwrap());
    }

    fn watch(library: &Library, host: &Arc<()>, released: Sender<()>) {
        // SAFETY: this is its signature.
        let watch = unsafe { library.get::<fn(&Arc<()>, Sender<()>)>(b"plugin_watch") }.unwrap();
        on_short_lived_thread(|| watch(host, released));
    }

    fn collect(library: &Library) {
        // SAFETY: this is its signature.
        let collect = unsafe { library.get::<fn() -> usize>(b"plugin_collect") }.unwrap();
        on_short_lived_thread(|| assert_eq!(collect(), 1));
    }

    #[test]
    fn a_library_stays_mapped_while_its_sweeper_runs() {
        let plugin = PluginCopy::new("running");
        let library = plugin.open();
        let host = Arc::new(());
        let (sender, released) = mpsc::channel();
        watch(&library, &host, sender);
        library.close().unwrap();
        assert!(plugin.is_mapped());

        drop(host);
        assert!(released.recv().is_err());
        assert!(plugin.is_mapped());
    }

    #[test]
    fn it_is_unmapped_once_a_collect_has_ended_that() {
        let plugin = PluginCopy::new("ended");
        for _ in 0..5 {
            let library = plugin.open();
            let (sender, _released) = mpsc::channel();
            watch(&library, &Arc::new(()), sender);
            collect(&library);
            // The library must leave nothing that this thread would call as it exits.
            on_short_lived_thread(|| library.close().unwrap());
            assert!(!plugin.is_mapped());
        }
    }
}
