#![deny(warnings)]

use std::rc::Rc;

#[facade::runtime::associated_property(crate = facade::runtime)]
pub impl Direct for Rc<str> {
    #[facade::runtime::associated_property(default = self.len())]
    fn width(&self) -> usize;
}

facade::extension!(Wrapped for Rc<str> { #[cfg(test)] height: usize });

#[test]
fn works_through_a_facade() {
    let host = Rc::<str>::from("four");
    host.set_height(Some(1));
    assert_eq!((host.width(), host.height()), (4, Some(1)));
}
