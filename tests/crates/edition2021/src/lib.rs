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

#[facade::runtime::associated_property(crate = facade::runtime)]
pub impl Generation for Rc<str> {
    fn gen(&self) -> Option<u32>;
    fn set_gen(&self, gen: Option<u32>);
}

#[test]
fn a_parameter_may_be_a_keyword_of_a_later_edition() {
    let host = Rc::<str>::from("host");
    host.set_gen(Some(1));
    assert_eq!(host.gen(), Some(1));
}
