//! Every option in every form, under each policy and on each host, with a value that tells the
//! policies apart.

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

/// Evens out owned and lent results. The cases name the exact types in their signatures.
trait Read {
    fn pointer(&self) -> &Arc<u32>;

    fn number(self) -> u32
    where
        Self: Sized,
    {
        **self.pointer()
    }
}

impl Read for Arc<u32> {
    fn pointer(&self) -> &Arc<u32> {
        self
    }
}

impl Read for Lent<Arc<u32>> {
    fn pointer(&self) -> &Arc<u32> {
        self
    }
}

/// What a policy did with a pointer that it was given.
#[derive(Debug, PartialEq)]
struct Effect {
    keeps_identity: bool,
    keeps_alive: bool,
    getter_clones: bool,
}

impl Effect {
    fn of<R: Read>(store: impl FnOnce(&Arc<u32>), get: impl Fn() -> Option<R>) -> Self {
        let given = Arc::new(9);
        store(&given);
        let keeps_alive = Arc::strong_count(&given) > 1;
        let first = get().unwrap();
        let count = Arc::strong_count(first.pointer());
        let second = get().unwrap();
        assert_eq!(**second.pointer(), 9);
        Self {
            keeps_identity: Arc::ptr_eq(first.pointer(), &given),
            keeps_alive,
            getter_clones: Arc::strong_count(second.pointer()) > count,
        }
    }
}

macro_rules! in_form {
    (declaring, $host:ty, [$($option:tt)*], $declared:tt, $items:tt) => {
        #[associated_property($($option)*)]
        pub(self) impl Ext for $host $items
    };
    (implementing, $host:ty, [$($option:tt)*], $declared:tt, $items:tt) => {
        trait Ext $declared
        #[associated_property($($option)*)]
        impl Ext for $host $items
    };
    (providing, $host:ty, [$($option:tt)*], $declared:tt, $items:tt) => {
        #[associated_property($($option)*)]
        trait Ext: Is<$host> $items
        impl Ext for $host {}
    };
}

macro_rules! in_each_form {
    ($case:ident! $arguments:tt) => {{
        $case!(declaring, $arguments);
    }
    {
        $case!(implementing, $arguments);
    }
    {
        $case!(providing, $arguments);
    }};
}

/// `$give` makes a setter's argument from an `&Arc<u32>`.
macro_rules! without_default {
    ($form:ident, ($host:ty, $options:tt, $input:ty, $give:expr, $output:ty, $effect:expr)) => {
        in_form!(
            $form,
            $host,
            $options,
            {
                fn plain(&self) -> Option<$output>;
                fn set_plain(&self, new: Option<$input>);
                fn take_plain(&self) -> Option<$output>;
                fn replace_plain(&self, new: Option<$input>) -> Option<$output>;
                fn plain_or_init(&self, init: impl FnOnce() -> Arc<u32>) -> $output;
                fn update_plain(
                    &self,
                    update: impl FnMut(Option<&Arc<u32>>) -> Option<Arc<u32>>,
                ) -> Option<$output>;
                fn declared(&self) -> Option<$output>;
                fn set_declared(&self, new: Option<$input>);
                fn even(&self) -> Option<$output>;
                fn set_even(&self, new: Option<$input>);
            },
            {
                #[associated_property(take, replace, or_init, update)]
                fn plain(&self) -> Option<$output>;
                fn declared(&self) -> Option<$output>;
                fn set_declared(&self, new: Option<$input>);
                fn even(&self) -> Option<$output>;
                fn set_even(&self, new: Option<$input>) {
                    self.replace_even(new.filter(|new| new.trailing_zeros() > 0));
                }
            }
        );

        // These outlive the properties, as `assign` needs.
        let (host, numbers) = (<$host>::default(), [0, 1, 2, 3, 4, 5, 6, 7].map(Arc::new));
        assert_eq!(host.plain().map(Read::number), None);
        assert_eq!(host.plain_or_init(|| numbers[1].clone()).number(), 1);
        assert_eq!(host.plain_or_init(|| unreachable!()).number(), 1);
        assert_eq!(host.replace_plain(Some($give(&numbers[2]))).map(Read::number), Some(1));
        let next = host.update_plain(|old| Some(numbers[**old? as usize + 1].clone())).unwrap();
        assert!(Arc::ptr_eq(next.pointer(), &numbers[3]), "no policy copies a closure's result");
        assert_eq!(host.take_plain().map(Read::number), Some(3));
        assert_eq!(host.take_plain().map(Read::number), None);
        host.set_plain(Some($give(&numbers[4])));
        assert_eq!(host.update_plain(|_| None).map(Read::number), None);
        assert_eq!(host.plain().map(Read::number), None);

        host.set_declared(Some($give(&numbers[5])));
        assert_eq!(host.declared().map(Read::number), Some(5));
        host.set_declared(None);
        assert_eq!(host.declared().map(Read::number), None);

        host.set_even(Some($give(&numbers[6])));
        assert_eq!(host.even().map(Read::number), Some(6));
        host.set_even(Some($give(&numbers[7])));
        assert_eq!(host.even().map(Read::number), None);

        assert_eq!(Effect::of(|new| host.set_plain(Some($give(new))), || host.plain()), $effect);
        let replace = |new: &Arc<u32>| drop(host.replace_plain(Some($give(new))));
        assert_eq!(Effect::of(replace, || host.plain()), $effect);
        assert_eq!(
            Effect::of(|new| host.set_declared(Some($give(new))), || host.declared()),
            $effect
        );
        let has_died = $effect == ASSIGNED;
        assert_eq!(host.plain().map(Read::number), (!has_died).then_some(9));
    };
}

/// `assign` takes no pointer with a default, so these are on a plain value.
macro_rules! with_default {
    ($form:ident, ($host:ty, $options:tt, [$($borrow:tt)?], $output:ty)) => {
        in_form!($form, $host, $options, {
            fn preset(&self) -> $output;
            fn set_preset(&self, new: $($borrow)? u32);
            fn take_preset(&self) -> Option<$output>;
            fn replace_preset(&self, new: $($borrow)? u32) -> Option<$output>;
            fn update_preset(&self, update: impl FnMut(&u32) -> u32) -> $output;
            fn fixed(&self) -> $output;
        }, {
            #[associated_property(default = 10, take, replace, update)]
            fn preset(&self) -> $output;
            #[associated_property(default, readonly)]
            fn fixed(&self) -> $output;
        });

        // The method call sees through a `Lent`.
        let (host, read) = (<$host>::default(), |value: $output| value.saturating_add(0));
        assert_eq!(read(host.update_preset(|old| old + 1)), 11);
        assert_eq!(host.take_preset().map(read), Some(11));
        assert_eq!(host.replace_preset($($borrow)? 12).map(read), None);
        host.set_preset($($borrow)? 13);
        assert_eq!(host.take_preset().map(read), Some(13));
        assert_eq!(read(host.preset()), 10);
        assert_eq!(host.take_preset().map(read), Some(10));
        assert_eq!(read(host.fixed()), 0);
    };
}

const ASSIGNED: Effect = Effect { keeps_identity: true, keeps_alive: false, getter_clones: true };
const RETAINED: Effect = Effect { keeps_identity: true, keeps_alive: true, getter_clones: true };
const COPIED: Effect = Effect { keeps_identity: false, keeps_alive: false, getter_clones: true };

const fn lent(effect: Effect) -> Effect {
    Effect { getter_clones: false, ..effect }
}

macro_rules! cases {
    ($($name:ident: $host:ty, $options:tt, $setter:ident, $getter:ident, $effect:expr;)*) => {$(
        #[test]
        fn $name() {
            cases!($host, $options, $setter, $getter, $effect);
        }
    )*};
    ($host:ty, $options:tt, moves, $($rest:tt)*) => {
        cases!($host, $options, [Arc<u32>, Arc::clone, []], $($rest)*)
    };
    ($host:ty, $options:tt, borrows, $($rest:tt)*) => {
        cases!($host, $options, [&u32, Arc::as_ref, [&]], $($rest)*)
    };
    ($host:ty, $options:tt, $setter:tt, owned, $effect:expr) => {
        cases!($host, $options, $setter, [Arc<u32>, u32], $effect)
    };
    ($host:ty, $options:tt, $setter:tt, lends, $effect:expr) => {
        cases!($host, $options, $setter, [Lent<Arc<u32>>, Lent<u32>], lent($effect))
    };
    ($host:ty, $options:tt, [$input:ty, $give:expr, $borrow:tt], [$pointer:ty, $plain:ty], $effect:expr) => {{
        in_each_form!(without_default!($host, $options, $input, $give, $pointer, $effect));
        in_each_form!(with_default!($host, $options, $borrow, $plain));
    }};
}

cases! {
    assign: Arc<u8>, [policy = "assign"], moves, owned, ASSIGNED;
    retain: Arc<u8>, [policy = "retain"], moves, owned, RETAINED;
    copy: Arc<u8>, [policy = "copy"], borrows, owned, COPIED;
    retain_nonatomic_owned: Arc<u8>, [policy = "retain_nonatomic"], moves, owned, RETAINED;
    copy_nonatomic_owned: Arc<u8>, [policy = "copy_nonatomic"], borrows, owned, COPIED;
    retain_nonatomic_lent: Arc<u8>, [policy = "retain_nonatomic"], moves, lends, RETAINED;
    copy_nonatomic_lent: Arc<u8>, [policy = "copy_nonatomic"], borrows, lends, COPIED;

    rc_assigns: Rc<u8>, [policy = "assign"], moves, owned, ASSIGNED;
    rc_lends: Rc<u8>, [], moves, lends, RETAINED;
    object: Object<u8>, [policy = "retain"], moves, owned, RETAINED;
    field: Wrapper, [policy = "copy", host = Is::<Wrapper>::it(self).0], borrows, owned, COPIED;
    global_id: Id<false>, [policy = "assign", host = ById::<()>::new(Is::<Id<false>>::it(self).0).until_removed()],
        moves, owned, ASSIGNED;
    local_id: Id<true>, [host = ById::<()>::local(Is::<Id<true>>::it(self).0).until_removed()], moves, owned, RETAINED;
    watched_id: Watched, [host = ById::<()>::new(Is::<Watched>::it(self).0.0).watch(|| {
        let owner = Arc::downgrade(&Is::<Watched>::it(self).1);
        move || owner.strong_count() > 0
    })], moves, lends, RETAINED;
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
