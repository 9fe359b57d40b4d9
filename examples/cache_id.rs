//! A stable cache id on an `Arc<dyn Trait>`.
//!
//! The pointer itself makes a bad id: its vtable half varies, and its address is used again.

use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use arrow_schema::ArrowError;
use assoc_runtime::associated_property;

static NEXT_ID: AtomicU64 = AtomicU64::new(0);

#[associated_property(policy = "assign")]
pub(crate) impl<E: Error + Send + Sync + ?Sized + 'static> CacheId for Arc<E> {
    #[associated_property(default = NEXT_ID.fetch_add(1, Relaxed), readonly)]
    fn cache_id(&self) -> u64;
}

fn main() {
    let mut rendered = HashMap::new();
    for column in ["speed", "height", "mass"] {
        let concrete = Arc::new(ArrowError::SchemaError(format!("no column {column}")));
        let erased: Arc<dyn Error + Send + Sync> = concrete.clone();
        assert_eq!(erased.cache_id(), concrete.cache_id());

        for error in [erased.clone(), erased] {
            let id = error.cache_id();
            let source = if rendered.contains_key(&id) { "cached" } else { "rendered" };
            let text = rendered.entry(id).or_insert_with(|| error.to_string());
            println!("#{id} {source}: {text}");
        }
    }
    assert_eq!(rendered.len(), 3);
}
