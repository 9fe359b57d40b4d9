//! The user's types, variables and methods may have any name.

use std::rc::Rc;

use assoc_runtime::associated_property;

#[test]
fn only_a_call_on_self_keeps_a_method_from_dyn() {
    macro_rules! call {
        ($host:expr, $method:ident) => {
            $host.$method(|hits| hits + 1)
        };
    }
    #[associated_property]
    trait Ext {
        #[associated_property(default, update)]
        fn hits(&self) -> u32;

        fn push(&self) {
            self.r#update_hits(|hits| hits + 1);
        }

        fn doubled(&self) -> u32 {
            let update_hits = 2;
            self.hits() * update_hits
        }

        fn listed(&self, mut list: Vec<u32>) -> Vec<u32> {
            list.push(self.hits());
            list
        }

        fn push_indirectly(&self) {
            let this = self;
            this.push();
        }

        fn push_by_path(&self) {
            Self::push(self);
        }

        fn push_by_macro(&self) {
            call!(self, update_hits);
        }

        fn push_other(&self, other: &impl Ext) {
            other.push();
        }
    }
    impl Ext for Rc<u8> {}

    let host = Rc::new(0);
    host.push_indirectly();
    host.push_by_path();
    host.push_by_macro();
    host.push_other(&host);
    let erased: &dyn Ext = &host;
    assert_eq!((erased.doubled(), erased.listed(vec![])), (8, vec![4]));
}
