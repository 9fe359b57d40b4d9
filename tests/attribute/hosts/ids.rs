//! The three ends of an id's values, in `host = …`.

use std::rc::Rc;
use std::sync::Arc;

use assoc_runtime::{ById, Lent, Locked, associated_property, remove_all};

pub struct Socket {
    number: u8,
    /// Lives for as long as the number's owner.
    life: Arc<()>,
}

impl Socket {
    fn open(number: u8) -> Self {
        Self { number, life: Arc::new(()) }
    }

    fn probe(&self) -> impl Fn() -> bool + Send + Sync + use<> {
        let life = Arc::downgrade(&self.life);
        move || life.strong_count() > 0
    }
}

trait AsSocket {
    fn socket(&self) -> &Socket;
}

impl AsSocket for Socket {
    fn socket(&self) -> &Socket {
        self
    }
}

/// A module for each end, with a block in each form. `$begin` runs as a socket is opened, and `$end`
/// is given its result after that has been closed.
macro_rules! with_ends {
    ($($module:ident: [$($host:tt)*], $begin:expr, $end:expr;)*) => {$(
        mod $module {
            use super::*;

            struct Tag;

            #[associated_property(host = $($host)*, reset = forget)]
            pub(self) impl Declared for Socket {
                #[associated_property(policy = "copy", list = u8, clear, take, update)]
                fn user(&self) -> Option<String>;
                #[associated_property(policy = "assign")]
                fn peer(&self) -> Option<Arc<u8>>;
            }

            trait Existing {
                fn log(&self) -> Vec<u8>;
                fn log_mut(&self) -> Locked<Vec<u8>>;
            }

            #[associated_property(host = $($host)*)]
            impl Existing for Socket {
                #[associated_property(default, mutable, readonly)]
                fn log(&self) -> Vec<u8>;
            }

            #[associated_property(host = $($host)*)]
            trait Provided: AsSocket {
                #[associated_property(or_init)]
                fn token(&self) -> Option<Lent<String>>;
            }

            impl Provided for Socket {}

            #[test]
            fn the_next_owner_of_the_id_starts_empty() {
                let peer = Arc::new(5);
                for _ in 0..2 {
                    let socket = Socket::open(7);
                    let begun = $begin(ById::<Tag>::new(socket.number));
                    assert_eq!((socket.user(), socket.peer(), socket.log()), (None, None, vec![]));
                    assert!(socket.token().is_none());

                    socket.set_user(Some("ada"));
                    assert_eq!(socket.forget(), 1);
                    socket.update_user(|_| Some("bob".to_owned()));
                    socket.set_peer(Some(peer.clone()));
                    socket.log_mut().push(1);
                    socket.token_or_init(|| "secret".to_owned());
                    assert_eq!(Socket::list_user(), [(7, "bob".to_owned())]);
                    assert_eq!((socket.peer(), socket.log()), (Some(peer.clone()), vec![1]));
                    assert_eq!(*socket.token().unwrap(), "secret");

                    drop(socket);
                    $end(begun);
                    assert_eq!(Socket::list_user(), []);
                }
            }
        }
    )*};
}

with_ends! {
    guarded: [ById::<Tag>::new(self.socket().number).if_guarded()],
        |id: ById<Tag, u8>| id.remove_on_drop(), drop;
    until_removed: [ById::<Tag>::new(self.socket().number).until_removed()],
        std::convert::identity, |id| remove_all(&id);
    watched: [ById::<Tag>::new(self.socket().number).watch(|| self.socket().probe())],
        std::convert::identity, |_| ();
}

#[test]
fn what_is_written_after_the_guard_has_gone_is_not_kept() {
    struct Tag;

    #[associated_property(host = ById::<Tag>::local(self.number).if_guarded())]
    pub(self) impl Ext for Socket {
        fn buffer(&self) -> Option<Rc<u8>>;
        #[associated_property(default, mutable)]
        fn log(&self) -> Vec<Rc<u8>>;
    }

    let socket = Socket::open(1);
    let value = Rc::new(0);
    let guard = ById::<Tag>::local(socket.number).remove_on_drop();
    socket.set_buffer(Some(value.clone()));
    assert_eq!(Rc::strong_count(&value), 2);
    drop(guard);

    socket.set_buffer(Some(value.clone()));
    socket.log_mut().push(value.clone());
    assert_eq!(Rc::strong_count(&value), 1);
    assert_eq!((socket.buffer(), socket.log()), (None, vec![]));
}
