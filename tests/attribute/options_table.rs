//! Every option, in every form, on every host, under every policy where it has a meaning.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;

use assoc_runtime::{
    ById, Lent, Object, associated_property, describe, has_associations, remove_all,
};

#[derive(Default)]
struct Wrapper(Rc<u8>);

struct Id<const LOCAL: bool>(u64);

#[derive(Default)]
struct Watched(Id<false>, Arc<()>);

impl<const LOCAL: bool> Default for Id<LOCAL> {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

/// Lets a provided method reach the fields of the one type that opts in.
trait Is<T> {
    fn it(&self) -> &T;
}

impl<T> Is<T> for T {
    fn it(&self) -> &T {
        self
    }
}

/// Evens out owned and lent results.
trait Read {
    fn read(self) -> u32;
}

impl Read for u32 {
    fn read(self) -> u32 {
        self
    }
}

impl Read for Lent<u32> {
    fn read(self) -> u32 {
        *self
    }
}

macro_rules! each_host {
    ($($name:ident: $host:ty, [$($option:tt)*];)*) => {$(
        mod $name {
            use super::*;

            each_policy!($host, [$($option)*];
                assign: "assign", [u32], [];
                retain: "retain", [u32], [];
                copy: "copy", [u32], [&];
                retain_nonatomic_owned: "retain_nonatomic", [u32], [];
                copy_nonatomic_owned: "copy_nonatomic", [u32], [&];
                retain_nonatomic_lent: "retain_nonatomic", [Lent<u32>], [];
                copy_nonatomic_lent: "copy_nonatomic", [Lent<u32>], [&];
            );
        }
    )*};
}

macro_rules! each_policy {
    ($host:ty, $options:tt; $($name:ident: $policy:literal, $output:tt, $borrow:tt;)*) => {$(
        mod $name {
            use super::*;

            each_form!($host, $options, $policy, $output, $borrow);
        }
    )*};
}

macro_rules! each_form {
    ($host:ty, [$($option:tt)*], $policy:literal, [$output:ty], [$($borrow:tt)?]) => {
        macro_rules! properties {
            ($header:tt) => {
                block!([policy = $policy, $($option)*], $header, {
                    #[associated_property(take, replace, or_init, update)]
                    fn plain(&self) -> Option<$output>;
                    #[associated_property(default = 10, take, replace, update)]
                    fn preset(&self) -> $output;
                    #[associated_property(default, readonly)]
                    fn fixed(&self) -> $output;
                    fn declared(&self) -> Option<$output>;
                    fn set_declared(&self, new: Option<$($borrow)? u32>);
                    fn even(&self) -> Option<$output>;
                    fn set_even(&self, new: Option<$($borrow)? u32>) {
                        self.replace_even(new.filter(|new| new.trailing_zeros() > 0));
                    }
                });
                exercise(<$host>::default());
            };
        }

        macro_rules! exercise_fn {
            () => {
                fn exercise(host: $host) {
                    assert_eq!(host.plain().map(Read::read), None);
                    assert_eq!(host.plain_or_init(|| 1).read(), 1);
                    assert_eq!(host.plain_or_init(|| unreachable!()).read(), 1);
                    assert_eq!(host.replace_plain(Some($($borrow)? 2)).map(Read::read), Some(1));
                    assert_eq!(host.update_plain(|old| Some(old? + 1)).map(Read::read), Some(3));
                    assert_eq!(host.take_plain().map(Read::read), Some(3));
                    assert_eq!(host.take_plain().map(Read::read), None);
                    host.set_plain(Some($($borrow)? 4));
                    assert_eq!(host.update_plain(|_| None).map(Read::read), None);
                    assert_eq!(host.plain().map(Read::read), None);

                    assert_eq!(host.update_preset(|old| old + 1).read(), 11);
                    assert_eq!(host.take_preset().map(Read::read), Some(11));
                    assert_eq!(host.replace_preset($($borrow)? 12).map(Read::read), None);
                    host.set_preset($($borrow)? 13);
                    assert_eq!(host.take_preset().map(Read::read), Some(13));
                    assert_eq!(host.preset().read(), 10);
                    assert_eq!(host.take_preset().map(Read::read), Some(10));
                    assert_eq!(host.fixed().read(), 0);

                    host.set_declared(Some($($borrow)? 5));
                    assert_eq!(host.declared().map(Read::read), Some(5));
                    host.set_declared(None);
                    assert_eq!(host.declared().map(Read::read), None);

                    host.set_even(Some($($borrow)? 6));
                    assert_eq!(host.even().map(Read::read), Some(6));
                    host.set_even(Some($($borrow)? 7));
                    assert_eq!(host.even().map(Read::read), None);
                }
            };
        }

        #[test]
        fn declaring() {
            exercise_fn!();
            properties!([pub(self) impl Ext for $host]);
        }

        #[test]
        fn implementing() {
            trait Ext {
                fn plain(&self) -> Option<$output>;
                fn set_plain(&self, new: Option<$($borrow)? u32>);
                fn take_plain(&self) -> Option<$output>;
                fn replace_plain(&self, new: Option<$($borrow)? u32>) -> Option<$output>;
                fn plain_or_init(&self, init: impl FnOnce() -> u32) -> $output;
                fn update_plain(&self, update: impl FnMut(Option<&u32>) -> Option<u32>) -> Option<$output>;
                fn preset(&self) -> $output;
                fn set_preset(&self, new: $($borrow)? u32);
                fn take_preset(&self) -> Option<$output>;
                fn replace_preset(&self, new: $($borrow)? u32) -> Option<$output>;
                fn update_preset(&self, update: impl FnMut(&u32) -> u32) -> $output;
                fn fixed(&self) -> $output;
                fn declared(&self) -> Option<$output>;
                fn set_declared(&self, new: Option<$($borrow)? u32>);
                fn even(&self) -> Option<$output>;
                fn set_even(&self, new: Option<$($borrow)? u32>);
            }
            exercise_fn!();
            properties!([impl Ext for $host]);
        }

        #[test]
        fn providing() {
            impl Ext for $host {}
            exercise_fn!();
            properties!([trait Ext: Is<$host>]);
        }
    };
}

macro_rules! block {
    ([$($option:tt)*], [$($header:tt)*], $items:tt) => {
        #[associated_property($($option)*)]
        $($header)* $items
    };
}

each_host! {
    arc: Arc<u8>, [];
    rc: Rc<u8>, [];
    object: Object<u8>, [];
    field: Wrapper, [host = Is::<Wrapper>::it(self).0];
    global_id: Id<false>, [host = ById::<()>::new(Is::<Id<false>>::it(self).0)];
    local_id: Id<true>, [host = ById::<()>::local(Is::<Id<true>>::it(self).0)];
    watched_id: Watched, [host = ById::<()>::new(Is::<Watched>::it(self).0.0).watch(|| {
        let owner = Arc::downgrade(&Is::<Watched>::it(self).1);
        move || owner.strong_count() > 0
    })];
}

#[associated_property]
pub(self) impl Defaults for Arc<AtomicU64> {
    #[associated_property(default = Some(self.fetch_add(1, Relaxed)))]
    fn ticket(&self) -> Option<u64>;

    #[associated_property(default, update)]
    fn total(&self) -> u64;
}

#[test]
fn a_default_is_built_once_and_none_stays_none() {
    let host = Arc::new(AtomicU64::new(5));
    assert!(!has_associations(&host));
    assert_eq!((host.ticket(), host.ticket()), (Some(5), Some(5)));
    host.set_ticket(None);
    assert_eq!((host.ticket(), host.load(Relaxed)), (None, 6));
    assert_eq!(describe(&host).properties()[0].name(), "ticket");
    remove_all(&host);
    assert_eq!(host.ticket(), Some(6));
}

#[test]
fn racing_updates_lose_none() {
    let host = Arc::new(AtomicU64::new(0));
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..20_000 {
                    host.update_total(|total| total + 1);
                }
            });
        }
    });
    assert_eq!(host.total(), 80_000);
}
