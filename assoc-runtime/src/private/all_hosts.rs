//! The accessors that take no host: `list_x` and `clear_x`. In a scope, one is:
//!
//! ```text
//! type_of(scope).list(ids::<Self, Id, _>(), column::<F, _, _>(&KEY).by_cloning()[()].owned(), scope)
//! ```

use super::advice_scope::TypeOf;
use super::scoped::ColumnKey;
use super::spec::{Spec, Static};
use crate::access::clear_key;
use crate::property::{Output, Storage, list};
use crate::record::TypedKey;
use crate::scope::{AnyScope, Family, List, clear_property};

impl<V, S: Storage<V, Stored: 'static>, O: Output<V, S>, I> Spec<Static<TypedKey<V>>, V, S, O, I> {
    pub fn list<Owner: ?Sized, H: Clone + 'static>(self) -> Vec<(H, O::Value)> {
        list::<Owner, H, V, S, O>(self.key.0)
    }

    pub fn clear(self) -> usize {
        clear_key(&self.key.0.0)
    }
}

/// The receiver is there so that a type that is no scope has had its one error.
impl<C> TypeOf<C> {
    pub fn list<'a, Host: ?Sized, K: 'static, G, H, F, S, O, I>(
        self,
        list: List<'a, Host, K, G, H>,
        spec: Spec<ColumnKey<F>, F::Value, S, O, I>,
        scope: &impl AnyScope<'a>,
    ) -> Vec<(H, F::Value)>
    where
        G: Family<'a> + ?Sized + 'static,
        F: Family<'a, Value: Clone> + ?Sized + 'static,
        S: Storage<F::Value> + 'static,
    {
        list.read::<F, S, _>(spec.key.0.0, scope, S::get)
    }

    pub fn list_lent<'a: 's, 's, Host: ?Sized, K: 'static, G, H, F, S, O, I>(
        self,
        list: List<'a, Host, K, G, H>,
        spec: Spec<ColumnKey<F>, F::Value, S, O, I>,
        scope: &'s impl AnyScope<'a>,
    ) -> Vec<(H, &'s F::Value)>
    where
        G: Family<'a> + ?Sized + 'static,
        F: Family<'a> + ?Sized + 'static,
        S: Storage<F::Value> + 'static,
        &'s S::Stored: Into<Option<&'s F::Value>>,
    {
        list.read::<F, S, _>(spec.key.0.0, scope, Into::into)
    }

    pub fn clear<'a, F: Family<'a> + ?Sized + 'static, S, O, I>(
        self,
        spec: Spec<ColumnKey<F>, F::Value, S, O, I>,
        scope: &mut impl AnyScope<'a>,
    ) -> usize {
        clear_property::<F>(spec.key.0.0, scope)
    }
}
