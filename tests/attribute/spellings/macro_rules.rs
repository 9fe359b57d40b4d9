use std::rc::Rc;

use assoc_runtime::{Lent, associated_property};

struct Handle(Rc<u8>);

#[test]
fn fragments_work_like_written_code() {
    macro_rules! extension {
        ($vis:vis $name:ident for $host:ty, $this:ident => $field:expr, $policy:literal;
         $(#[$option:meta] $getter:ident -> $returned:ty;)* $other:ident $body:block) => {
            #[associated_property(host = $field, policy = $policy)]
            $vis impl $name for $host {
                $(#[$option] fn $getter(&self) -> $returned;)*
                fn $other(&$this) -> u8 $body
            }
        };
    }
    extension! {
        pub(self) Ext for Handle, self => self.0, "copy_nonatomic";
        #[associated_property(take)] name -> Option<Lent<String>>;
        #[associated_property(default = *self.0 + 1)] size -> u8;
        double { self.size() * 2 }
    }

    let handle = Handle(Rc::new(1));
    handle.set_name(Some("name"));
    assert_eq!((handle.take_name().unwrap().as_str(), handle.double()), ("name", 4));
}

#[test]
fn whole_items_and_blocks_may_be_fragments() {
    macro_rules! annotate {
        ($block:item) => {
            #[associated_property]
            $block
        };
    }
    macro_rules! assemble {
        ($($item:item)*) => {
            #[associated_property]
            pub(self) impl Assembled for Rc<u8> { $($item)* }
        };
    }
    annotate! {
        trait Annotated {
            fn one(&self) -> Option<u8>;
        }
    }
    impl Annotated for Rc<u8> {}
    assemble! {
        #[associated_property(default = **self)]
        fn two(&self) -> u8;
        const THREE: u8 = 3;
        fn four(&self) -> u8 { self.two() * 2 }
    }

    let host = Rc::new(2);
    host.set_one(Some(1));
    assert_eq!((host.one(), host.two(), Rc::<u8>::THREE, host.four()), (Some(1), 2, 3, 4));
}

#[test]
fn an_option_may_be_a_fragment() {
    macro_rules! block {
        ($($getter:ident: $option:meta),*) => {
            #[associated_property]
            pub(self) impl Ext for Rc<u8> {
                $(#[associated_property($option)] fn $getter(&self) -> u8;)*
            }
        };
    }
    block!(one: default = 1, two: fallback = 2);

    assert_eq!((Rc::new(0).one(), Rc::new(0).two()), (1, 2));
}
