// fix: impl<'text> Ext for Object<&'text str> => impl Ext for Object<&'static str>
use assoc_runtime::{Object, associated_property};

#[associated_property]
pub impl<'text> Ext for Object<&'text str> {
    #[associated_property(list)]
    fn size(&self) -> Option<u32>;
}

fn main() {}
