use std::rc::Rc;
use std::sync::Arc;

use assoc_runtime::{Policy, associated_property, describe};

#[test]
fn cfg_applies_to_everything_generated_for_a_property() {
    #[associated_property]
    trait Ext {
        #[cfg(not(test))]
        #[associated_property(take, update)]
        fn size(&self) -> Option<Missing>;
        #[cfg(test)]
        fn size(&self) -> Option<u8>;

        #[cfg(not(test))]
        fn set_size(&self, _: Option<u8>) {}

        /// Would keep an `Arc` from opting in.
        #[cfg_attr(test, cfg(not(test)))]
        fn local(&self) -> Option<Rc<u8>>;
    }
    impl Ext for Arc<u8> {}

    let host = Arc::new(0);
    host.set_size(Some(1));
    assert_eq!(host.size(), Some(1));
}

#[test]
fn cfg_attr_chooses_options() {
    #[associated_property]
    pub(self) impl Ext for Rc<u8> {
        #[cfg_attr(test, associated_property(policy = "retain", default = 1), inline)]
        #[cfg_attr(not(test), associated_property(policy = "copy"))]
        #[cfg_attr(test, cfg_attr(any(unix, not(unix)), doc = "Nested."))]
        fn size(&self) -> u8;

        #[cfg(not(test))]
        const GONE: Missing = Missing;
    }

    let host = Rc::new(0);
    assert_eq!(host.size(), 1);
    assert_eq!(describe(&host).properties()[0].policy(), Policy::RetainAtomic);
}
