//! The first call of an accessor without a scope, as in `Owned::of(&KEY, self).get()`.
//!
//! At run time it only makes a [`Property`]. Its bounds are such that one mistake gives one error, however many
//! properties and accessors the block has.

use std::any::TypeId;
use std::marker::PhantomData;

use super::advice::Impossible;
use crate::host::{Holds, ListJoin, Listable, Stores};
use crate::property::{Cloned, InPlace, OnLoan, Property, PropertyKey, Storage};

/// A property that hands out its values as `S` says.
pub struct Unscoped<S>(PhantomData<S>);

/// Its getter returns a clone.
pub type Owned = Unscoped<Cloned>;
/// Its getter returns a `Lent`.
pub type Lending = Unscoped<OnLoan>;
/// It has the option `mutable`.
pub type Mutable = Unscoped<InPlace>;

impl<S> Unscoped<S> {
    #[inline]
    pub fn of<'host, V, H, Checked>(
        key: &'static PropertyKey<V>,
        host: impl IntoHost<'host, Host = H>,
    ) -> Property<'host, V, Checked>
    where
        H: Stores + Holds<V> + ?Sized + 'host,
        S: Serves<V, Checked>,
    {
        let AnyHost { host, listing, .. } = host.into_host();
        Property::of_optional(key, host, listing)
    }

    /// Each living host that got the property through [`listed`] with these two types.
    pub fn list<Owner: ?Sized, As: Clone + 'static, V, Checked: Storage<V>>(
        key: &'static PropertyKey<V>,
    ) -> Vec<(As, Checked::Output)>
    where
        S: Serves<V, Checked>,
    {
        Property::<V, Checked>::list(key, set_through::<Owner, As>())
    }

    pub fn clear<V>(key: &'static PropertyKey<V>) -> usize {
        Property::<V, S>::clear(key)
    }
}

/// `Self: Storage<V>`, and then `Checked` is `Self`.
#[diagnostic::on_unimplemented(
    message = "this getter returns a clone of the value, but `{V}` is not `Clone`",
    label = "cannot be cloned",
    note = "return `Lent<{V}>`, which needs no clone, or keep the value in an `Arc` or `Rc`",
    note = "to change such a value in place, return `Lent<Mutex<{V}>>`, without the option `mutable`"
)]
pub trait Serves<V, Checked> {}

#[diagnostic::do_not_recommend]
impl<V: 'static, S: Storage<V>> Serves<V, S> for S {}

// With two impls to choose from, a wrong value leaves `Checked` unknown, and the compiler says
// nothing about the call that follows.
#[diagnostic::do_not_recommend]
impl<V: Impossible, S> Serves<V, PhantomData<S>> for S {}

/// A host as an accessor passes it: a reference, an `Option` of one, or the result of [`listed`].
///
/// An `Option` is no `Host` itself, or a blanket impl for all hosts would take it for one.
pub trait IntoHost<'host> {
    type Host: ?Sized;

    fn into_host(self) -> AnyHost<'host, Self::Host>;
}

pub struct AnyHost<'host, H: ?Sized> {
    host: Option<&'host H>,
    listing: Option<ListJoin<'host>>,
    /// The listing hands the host out as the `H` that it was made with. A supertype could be `Send`
    /// where that is not.
    invariant: PhantomData<*mut H>,
}

impl<'host, H: ?Sized> IntoHost<'host> for &'host H {
    type Host = H;

    #[inline]
    fn into_host(self) -> AnyHost<'host, H> {
        AnyHost { host: Some(self), listing: None, invariant: PhantomData }
    }
}

impl<'host, H: ?Sized> IntoHost<'host> for Option<&'host H> {
    type Host = H;

    #[inline]
    fn into_host(self) -> AnyHost<'host, H> {
        AnyHost { host: self, listing: None, invariant: PhantomData }
    }
}

impl<'host, H: ?Sized> IntoHost<'host> for AnyHost<'host, H> {
    type Host = H;

    #[inline]
    fn into_host(self) -> Self {
        self
    }
}

/// For a property with `list`. `Owner` is the block's `Self`, and `As` what the host is listed as.
#[inline]
pub fn listed<'host, Owner: ?Sized, As, H: Listable<As>>(
    host: impl IntoHost<'host, Host = H>,
) -> AnyHost<'host, H> {
    let host = host.into_host().host;
    let listing = host.map(|host| ListJoin { set_through: set_through::<Owner, As>(), host });
    AnyHost { host, listing, invariant: PhantomData }
}

#[inline]
fn set_through<Owner: ?Sized, As>() -> TypeId {
    typeid::of::<(*const Owner, As)>()
}
