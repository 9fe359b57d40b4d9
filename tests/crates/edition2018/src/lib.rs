#![deny(warnings)]

use std::sync::Arc;

use renamed::{associated_property, Lent};

#[associated_property(crate = renamed)]
pub impl Ext for Arc<u8> {
    /// A keyword from edition 2024 on.
    #[associated_property(default, update)]
    fn gen(&self) -> u32;

    #[cfg(test)]
    #[associated_property(policy = "copy_nonatomic", or_init)]
    fn name(&self) -> Option<Lent<String>>;
}

#[associated_property(crate = ::renamed)]
pub trait Provided<T> {
    fn item(&self) -> Option<Lent<T>>;
}

impl Provided<char> for Arc<u8> {}

#[test]
fn works_through_a_renamed_dependency() {
    let host = Arc::new(0);
    host.update_gen(|gen| gen + 1);
    host.set_name(Some("one"));
    host.set_item(Some('x'));
    assert_eq!(host.gen(), 1);
    assert_eq!(*host.name_or_init(String::new), "one");
    assert_eq!(host.item().as_deref(), Some(&'x'));
}
