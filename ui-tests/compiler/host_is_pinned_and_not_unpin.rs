// fix: #[associated_property] => #[associated_property(host = self.identity)]
use std::marker::PhantomPinned;
use std::pin::Pin;
use std::sync::Arc;

use assoc_runtime::{Identity, associated_property};

pub struct Task {
    pub identity: Identity,
    pub pinned: PhantomPinned,
}

#[associated_property]
pub impl Named for Pin<Arc<Task>> {
    fn name(&self) -> Option<String>;
}

fn main() {}
