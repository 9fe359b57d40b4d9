// fix: Lent<std::path::Path> => Lent<std::path::PathBuf>
use std::sync::Arc;

use assoc_runtime::{Lent, associated_property};

#[associated_property]
pub impl Ext for Arc<u8> {
    #[associated_property(take, update)]
    fn unit(&self) -> Option<Lent<std::path::Path>>;
}

fn main() {}
