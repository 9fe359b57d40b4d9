//! The two types that own columns.

use std::fmt;

use super::columns::Columns;

/// A table that you own, for properties of plain or borrowed values and of ids in a container.
///
/// A getter that takes a scope keeps its values there. Each host that it is used on stays borrowed
/// for `'a`, so it cannot move, change or die before the scope does. Values may borrow for `'a` too.
/// Dropping the scope releases all of them.
///
/// ```
/// use assoc_runtime::{Scope, associated_property};
///
/// #[associated_property]
/// pub impl Word for str {
///     fn next<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a str>;
/// }
///
/// let text = String::from("to be or not to be");
/// let words: Vec<&str> = text.split(' ').collect();
///
/// let mut scope = Scope::new();
/// for pair in words.windows(2) {
///     pair[0].set_next(Some(pair[1]), &mut scope);
/// }
/// assert_eq!((words[1].next(&scope), words[5].next(&scope)), (Some("or"), None));
/// assert_eq!(format!("{scope:?}"), "Scope { next: 5 }");
/// ```
///
/// With `host = …` on the block, the scope borrows nothing, and works like a map with weak keys. A dead
/// host's values are then dropped in a later store, or in [`collect`](Self::collect).
///
/// ```
/// use std::sync::Arc;
/// use assoc_runtime::{Scope, associated_property};
///
/// # pub struct Sprite(u32);
/// #[associated_property(host = self)]
/// pub impl Painted for Arc<Sprite> {
///     #[associated_property(list)]
///     fn texture(&self, textures: &Scope) -> Option<u32>;
/// }
///
/// let (ship, rock, mut textures) = (Arc::new(Sprite(1)), Arc::new(Sprite(2)), Scope::new());
/// ship.set_texture(Some(10), &mut textures);
/// rock.set_texture(Some(20), &mut textures);
/// drop(ship);
/// assert_eq!(Arc::list_texture(&textures).len(), 1);
/// assert_eq!(textures.collect(), 1);
/// ```
///
/// A `Scope` stays on its thread. See [`SyncScope`] for one that does not.
#[derive(Default)]
pub struct Scope<'a> {
    columns: Columns<'a>,
}

/// A [`Scope`] that may move to another thread, and that threads may read together.
///
/// Values and ids must be `Send + Sync`. Hosts must be so only if the scope keeps a pointer to them, which
/// it does under the options `list` and `host`.
///
/// ```
/// use assoc_runtime::{SyncScope, associated_property};
///
/// #[derive(Clone, Copy, PartialEq, Eq, Hash)]
/// pub struct Station(u32);
///
/// #[associated_property(id = *self)]
/// pub impl StationExt for Station {
///     fn name(&self, scope: &SyncScope) -> Option<&String>;
/// }
///
/// let mut names = SyncScope::new();
/// Station(7).set_name(Some("Harbour".to_owned()), &mut names);
/// std::thread::spawn(move || assert_eq!(Station(7).name(&names).unwrap(), "Harbour"))
///     .join()
///     .unwrap();
/// ```
#[derive(Default)]
pub struct SyncScope<'a> {
    columns: Columns<'a>,
}

// SAFETY: an entry comes from another `SyncScope` or through `ScopedProperty::write`, whose bounds
// `MayBeHostIn` and `MayKeep` make all of it `Send + Sync`.
unsafe impl Send for SyncScope<'_> {}
// SAFETY: as above, and `&SyncScope` only reads.
unsafe impl Sync for SyncScope<'_> {}

/// Other crates must not be able to name this trait, or they could swap the columns of a `Scope` into
/// a `SyncScope`. So it is not in `__private`, nor a supertrait of anything there.
pub trait AnyScope<'a> {
    const IS_SYNC: bool;

    fn columns(&self) -> &Columns<'a>;
    fn columns_mut(&mut self) -> &mut Columns<'a>;
}

/// Holds if `Self` is the scope `C`. For any other type `C` stays unknown, and so the compiler
/// reports this bound alone, and not each one on `C`.
#[diagnostic::on_unimplemented(
    message = "a getter's second parameter must be a scope, and `{Self}` is none",
    label = "not a `Scope` or a `SyncScope`",
    note = "a method without a body is a property; if this is none, give it a body"
)]
pub trait IsScope<C> {
    fn as_scope(&self) -> &C;
    fn as_scope_mut(&mut self) -> &mut C;
}

#[diagnostic::on_unimplemented(
    message = "a `SyncScope` cannot keep a `{T}`, because that is not `Send + Sync`",
    label = "cannot be shared among threads",
    note = "use a `Scope`, which keeps anything but stays on its thread"
)]
pub trait MayKeep<T> {}

#[diagnostic::do_not_recommend]
impl<T> MayKeep<T> for Scope<'_> {}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync> MayKeep<T> for SyncScope<'_> {}

#[diagnostic::on_unimplemented(
    message = "a `SyncScope` cannot keep ids or hosts of type `{Self}`, because that is not `Send + Sync`",
    label = "cannot be shared among threads",
    note = "use a `Scope`, which stays on its thread",
    note = "if this id is a pointer, use its address: `.addr()`",
    note = "if this host is kept for `list` or for `host = …`, go by `id = …` instead"
)]
pub trait MayBeHostIn<C> {}

#[diagnostic::do_not_recommend]
impl<T, C: MayKeep<T>> MayBeHostIn<C> for T {}

macro_rules! scope {
    ($scope:ident, is_sync: $is_sync:literal) => {
        impl $scope<'_> {
            /// Makes an empty scope. It allocates nothing until a value is stored.
            #[must_use]
            pub fn new() -> Self {
                Self::default()
            }

            /// Drops every value. The hosts stay borrowed, as that is part of the scope's type.
            pub fn clear(&mut self) {
                self.columns.clear();
            }

            /// Drops the values of the hosts that have died, and returns how many values those were. The call
            /// also removes weak links whose targets have died, but does not count them.
            ///
            /// Only the hosts of a block with `host = …` can die before the scope does. If a released
            /// value was the last owner of another host, the whole scope is searched again. So a long
            /// chain of hosts can take quadratic time, unless you clear its links first.
            pub fn collect(&mut self) -> usize {
                self.columns.collect()
            }

            /// Moves every value of `other` here, and leaves `other` empty.
            ///
            /// Where both have a value, that of `other` stays. Hosts that are new to a `list` come
            /// last, in the order that they had in `other`.
            pub fn append(&mut self, other: &mut Self) {
                self.columns.append(&mut other.columns);
            }
        }

        /// Shows each property with its number of hosts.
        impl fmt::Debug for $scope<'_> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.columns.describe(stringify!($scope), formatter)
            }
        }

        #[diagnostic::do_not_recommend]
        impl IsScope<Self> for $scope<'_> {
            #[inline]
            fn as_scope(&self) -> &Self {
                self
            }

            #[inline]
            fn as_scope_mut(&mut self) -> &mut Self {
                self
            }
        }

        impl<'a> AnyScope<'a> for $scope<'a> {
            const IS_SYNC: bool = $is_sync;

            #[inline]
            fn columns(&self) -> &Columns<'a> {
                &self.columns
            }

            #[inline]
            fn columns_mut(&mut self) -> &mut Columns<'a> {
                &mut self.columns
            }
        }
    };
}

scope!(Scope, is_sync: false);
scope!(SyncScope, is_sync: true);
