// fix: #[associated_property] => #[associated_property(host = Pin::into_inner(self.clone()))]
use std::pin::Pin;
use std::sync::Arc;

use assoc_runtime::associated_property;

#[associated_property]
pub impl Named for Pin<Arc<u32>> {
    fn name(&self) -> Option<String>;
}

fn main() {}
