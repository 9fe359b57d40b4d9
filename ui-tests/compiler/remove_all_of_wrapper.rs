// fix: remove_all(&connection) => remove_all(&connection.0)
use std::sync::Arc;

use assoc_runtime::{associated_property, remove_all};

pub struct Connection(Arc<u32>);

#[associated_property(host = self.0)]
pub impl Named for Connection {
    fn name(&self) -> Option<String>;
}

fn main() {
    let connection = Connection(Arc::new(1));
    remove_all(&connection);
}
