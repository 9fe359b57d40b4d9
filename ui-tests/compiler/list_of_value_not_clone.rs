// fix: pub struct => #[derive(Clone)] pub struct
use std::sync::Arc;

use assoc_runtime::associated_property;

pub struct Size;

#[associated_property(reset = forget)]
pub impl Ext for Arc<str> {
    #[associated_property(list, clear, peek)]
    fn size(&self) -> Option<Size>;
}

fn main() {}
