//! A dead host's values are dropped inside the tokio runtime in which the host last got one.

use std::sync::{Arc, mpsc};

use assoc_runtime::{Key, associated_property, collect, describe, stats};
use tokio::runtime::{Builder, Runtime};

use crate::support::{Kind, alone, fresh_id, with_sweeper};

static FAREWELL: Key<Farewell> = Key::new("farewell");

/// Spawns a task as it is dropped, which sends the name of the thread that runs it.
struct Farewell(mpsc::Sender<String>);

impl Drop for Farewell {
    fn drop(&mut self) {
        let sender = self.0.clone();
        tokio::spawn(async move { sender.send(std::thread::current().name().unwrap().to_owned()) });
    }
}

fn runtime(name: &str) -> Runtime {
    Builder::new_multi_thread().worker_threads(1).thread_name(name).build().unwrap()
}

#[test]
fn a_drop_on_a_releaser_may_spawn() {
    with_sweeper(|| {
        let (runtime, (sender, names)) = (runtime("only"), mpsc::channel());
        runtime.block_on(async { FAREWELL.set(&Arc::new(()), Farewell(sender)) });
        assert_eq!(names.recv().unwrap(), "only");
    });
}

#[test]
fn a_drop_in_collect_may_spawn_on_every_host_that_is_swept() {
    alone(|| {
        let runtime = runtime("only");
        for kind in Kind::swept() {
            let (sender, names) = mpsc::channel();
            runtime.block_on(async { FAREWELL.set(&*kind.host(fresh_id()), Farewell(sender)) });
            assert_eq!(collect(), 1);
            assert_eq!(names.recv().unwrap(), "only", "{kind:?}");
        }
    });
}

#[test]
fn the_last_value_that_is_not_plain_decides() {
    struct Token;

    impl Drop for Token {
        fn drop(&mut self) {}
    }

    #[associated_property]
    #[allow(dead_code, reason = "the values are only set and dropped")]
    pub(self) impl Ext for Arc<()> {
        /// A setter replaces this one in place.
        fn token(&self) -> Option<Arc<Token>>;
        fn text(&self) -> Option<String>;
    }

    alone(|| {
        let [first, second, third] = ["first", "second", "third"].map(runtime);
        let (host, (sender, names)) = (Arc::new(()), mpsc::channel());
        first.block_on(async {
            FAREWELL.set(&host, Farewell(sender));
            host.set_token(Some(Arc::new(Token)));
        });
        second.block_on(async { host.set_token(Some(Arc::new(Token))) });
        third.block_on(async { host.set_text(Some(String::new())) });
        host.set_token(Some(Arc::new(Token)));
        assert_eq!((describe(&host).properties().len(), stats().associations()), (3, 3));
        drop(host);
        collect();
        assert_eq!(names.recv().unwrap(), "second");
    });
}

#[test]
fn the_task_is_dropped_if_the_runtime_has_shut_down() {
    alone(|| {
        let (host, (sender, names)) = (Arc::new(()), mpsc::channel());
        runtime("gone").block_on(async { FAREWELL.set(&host, Farewell(sender)) });
        drop(host);
        assert_eq!((collect(), names.recv().ok()), (1, None));
    });
}
