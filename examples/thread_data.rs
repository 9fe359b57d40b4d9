//! Per-thread data that, unlike a thread-local, other threads can read through a `Thread` handle.

use std::sync::Barrier;
use std::thread::{self, Thread};

use assoc_runtime::{ById, associated_property, stats};

/// Keeps this program's ids, and its guards, apart from those of other crates.
struct Workers;

#[associated_property(host = ById::<Workers>::new(self.id()).if_guarded())]
pub(crate) impl ThreadExt for Thread {
    #[associated_property(policy = "copy")]
    fn status(&self) -> Option<String>;
}

fn main() {
    let step = Barrier::new(3);
    let work = |file| {
        let me = thread::current();
        let _guard = ById::<Workers>::new(me.id()).remove_on_drop();
        me.set_status(Some(&format!("compressing {file}")));
        step.wait();
        step.wait();
    };
    let threads = thread::scope(|scope| {
        let workers = ["a.log", "b.log"].map(|file| scope.spawn(move || work(file)));
        step.wait();
        for worker in &workers {
            println!("{:?}: {}", worker.thread().id(), worker.thread().status().unwrap());
        }
        step.wait();
        workers.map(|worker| worker.thread().clone())
    });
    for thread in threads {
        println!("{:?} has finished: {:?}", thread.id(), thread.status());
        // Its guard has gone, so this is not kept.
        thread.set_status(Some("too late"));
        println!("{:?} after a late write: {:?}", thread.id(), thread.status());
    }
    println!("{} values are left.", stats().associations());
}
