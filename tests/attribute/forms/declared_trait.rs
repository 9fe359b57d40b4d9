//! `pub impl` takes what a trait and its impl can say.

use std::fmt::Display;
use std::ops::Deref;
use std::panic::Location;
use std::rc::Rc;

use assoc_runtime::{Holds, associated_property};

#[test]
fn bounds_on_self_become_supertraits_where_a_signature_needs_them() {
    #[associated_property]
    pub(self) impl<H: Holds<u8>> InClause for H
    where
        Self: Deref,
    {
        fn mark(&self) -> Option<u8>;

        fn if_marked(&self) -> Option<&Self::Target> {
            self.mark().map(|_| &**self)
        }
    }
    #[associated_property]
    pub(self) impl<H: Deref<Target = T> + ?Sized, T> Inline for H {
        fn target(&self) -> &<Self as Deref>::Target {
            self
        }
    }
    fn through_supertrait(host: &impl InClause<Target = u8>) -> u8 {
        **host
    }

    let host = Rc::new(7);
    assert_eq!(host.if_marked(), None);
    host.set_mark(Some(1));
    assert_eq!((host.if_marked(), host.target(), through_supertrait(&host)), (Some(&7), &7, 7));
}

#[test]
fn other_bounds_on_self_leave_the_trait_usable_as_dyn() {
    #[associated_property]
    pub(self) impl<H: Holds<u8>> Ext for H
    where
        Self: Clone,
    {
        fn mark(&self) -> Option<u8>;
    }

    let host: &dyn Ext = &Rc::new(0);
    assert_eq!(host.mark(), None);
}

#[test]
fn bounds_on_types_and_defaults_of_parameters_go_to_the_trait() {
    type Text = str;
    #[associated_property]
    pub(self) impl<T: Clone = u8> Ext<T> for Rc<u8> {
        type Unit: Display + Default = u16;
        type Label: ?Sized + Display = Text;

        fn item(&self) -> Option<T>;

        fn label(&self) -> &Self::Label {
            "label"
        }
    }
    fn show<H: Ext>(host: &H) -> String {
        format!("{} {} {:?}", H::Unit::default(), host.label(), host.item())
    }

    assert_eq!(show(&Rc::new(0)), "0 label None");
}

#[test]
#[deny(warnings)]
fn each_attribute_goes_where_it_has_an_effect() {
    #[associated_property]
    #[diagnostic::on_unimplemented(message = "no host")]
    #[diagnostic::do_not_recommend]
    pub(self) impl Ext for Rc<u8> {
        #[track_caller]
        fn line(&self) -> u32 {
            Location::caller().line()
        }
    }

    let host: &dyn Ext = &Rc::new(0);
    assert_eq!(host.line(), line!());
}
