// fix: let _ = Old; =>
#![deny(deprecated)]
use assoc_runtime::associated_property;

#[deprecated]
#[derive(Clone)]
pub struct Old;

#[associated_property]
pub trait Ext {
    #[allow(deprecated)]
    fn old(&self) -> Option<Old>;

    fn other(&self) {
        let _ = Old;
    }
}

fn main() {}
