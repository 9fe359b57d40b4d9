// fix: -> OnceCell<String> => -> assoc_runtime::Lent<OnceCell<String>>
use std::sync::Arc;

use assoc_runtime::associated_property;
use tokio::sync::OnceCell;

#[associated_property]
pub impl Ext for Arc<u8> {
    #[associated_property(default)]
    fn token(&self) -> OnceCell<String>;
}

fn main() {}
