//! Per-task data on tokio's task ids, released when the task is cancelled.

use std::future;
use std::sync::Arc;

use assoc_runtime::{ById, associated_property};
use tokio::sync::oneshot;
use tokio::task::{self, Id};

/// Keeps this program's ids, and its guards, apart from those of other crates.
struct Requests;

#[associated_property(host = ById::<Requests>::new(*self).if_guarded(), policy = "retain")]
pub(crate) impl TaskExt for Id {
    fn request(&self) -> Option<Arc<str>>;
}

async fn serve(request: Arc<str>, started: oneshot::Sender<()>) {
    let _guard = ById::<Requests>::new(task::id()).remove_on_drop();
    task::id().set_request(Some(request));
    started.send(()).unwrap();
    future::pending().await
}

#[tokio::main]
async fn main() {
    let request = Arc::<str>::from("GET /slow");
    let (started, has_started) = oneshot::channel();
    let task = tokio::spawn(serve(request.clone(), started));
    let id = task.id();

    has_started.await.unwrap();
    println!("task {id} is stuck on {:?}", id.request());

    task.abort();
    assert!(task.await.unwrap_err().is_cancelled());
    println!("task {id} was cancelled, and now has {:?}", id.request());

    // Its guard has gone, so this is not kept.
    id.set_request(Some(request.clone()));
    println!("task {id} after a late write: {:?}", id.request());
    assert_eq!(Arc::strong_count(&request), 1);
}
