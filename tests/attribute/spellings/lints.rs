//! Generated code fires no lint. The items are exported, as some lints look only at those.

#![deny(warnings, missing_docs, unused, unused_qualifications, unused_results, unreachable_pub)]
#![deny(clippy::pedantic, clippy::nursery, rust_2018_idioms, trivial_casts, trivial_numeric_casts)]
#![forbid(unsafe_code, non_upper_case_globals, non_snake_case)]

use std::rc::Rc;
use std::sync::{Arc, Mutex};

use assoc_runtime::{Lent, Scope, associated_property};

/// An alias.
pub type Maybe = Option<u8>;

/// A value.
#[deprecated]
#[derive(Clone)]
pub struct Old;

/// Declares.
#[associated_property]
pub impl Declared for Arc<u8> {
    /// Has every accessor.
    #[inline]
    #[associated_property(policy = "copy", take, replace, or_init, update)]
    fn name(&self) -> Option<String>;

    /// Has a type that must be used anyway.
    ///
    /// # Errors
    /// If one was stored.
    #[associated_property(default = Ok(()), update)]
    fn outcome(&self) -> Result<(), u8>;

    /// Its setter is written.
    #[associated_property(default)]
    fn log(&self) -> Lent<Mutex<Vec<u8>>>;
    fn set_log(&self, log: Mutex<Vec<u8>>);

    /// Its setter is deprecated with it.
    #[deprecated = "use `name`"]
    fn title(&self) -> Option<u8>;

    /// So is one that is written.
    #[deprecated]
    fn caption(&self) -> Option<u8>;
    fn set_caption(&self, caption: Option<u8>) {
        let _old = self.replace_caption(caption);
    }

    /// Its type is allowed wherever it is repeated.
    #[allow(deprecated)]
    fn old(&self) -> Option<Old>;

    /// Its type is an alias.
    #[associated_property(or_init)]
    fn aliased(&self) -> Maybe;

    /// Changes in place.
    #[associated_property(default, mutable)]
    fn lines(&self) -> Vec<u8>;

    /// So does its `Option`.
    #[associated_property(mutable)]
    fn draft(&self) -> Maybe;

    /// Meets its expectation only in the getter.
    #[expect(clippy::option_option, reason = "to have something to expect")]
    fn nested(&self) -> Option<Option<u8>>;

    /// Passes through.
    async fn later(&self) -> Option<String> {
        std::future::ready(self.name()).await
    }
}

/// Is deprecated as a whole.
#[deprecated]
#[associated_property(host = self)]
pub impl Retired for Rc<u8> {
    /// A property.
    fn age(&self) -> Option<u8>;
}

/// Provides.
#[associated_property]
pub trait Provided<T, const N: u128> {
    /// Has every accessor.
    #[associated_property(default, take, replace, update)]
    fn item(&self) -> T;

    /// Its type is repeated in a bound.
    #[allow(deprecated)]
    fn old(&self) -> Option<Old>;

    /// Changes in place.
    #[associated_property(mutable)]
    fn draft(&self) -> Option<T>;

    /// Needs a hidden supertrait.
    fn peer(&self) -> Option<Arc<dyn Declared + Send + Sync>>;

    /// Needs the same bounds.
    #[must_use]
    fn other(&self) -> Option<T>;
}

/// A generic value.
#[deprecated]
#[derive(Clone)]
pub struct Older<T>(T);

/// Repeats a type in the bounds of its impl.
#[associated_property]
pub impl<T: Clone> Generic<T> for Rc<u8> {
    /// Allows it there too.
    #[allow(deprecated)]
    fn older(&self) -> Option<Older<T>>;
}

/// Repeats a type in the bounds of a trait.
#[associated_property]
pub trait GenericInScope<T> {
    /// Allows it there too.
    #[allow(deprecated)]
    fn older(&self, scope: &Scope<'_>) -> Option<Older<T>>;
}

/// Has lifetimes filled in.
#[associated_property(reset = unscope)]
pub impl Scoped for String {
    /// Has every accessor of a table.
    #[deny(single_use_lifetimes)]
    #[associated_property(or_init, or_try_init, on_cycle = "", list, clear, peek)]
    fn head<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a str>;

    /// Lends.
    #[associated_property(or_init, or_try_init, list, clear, peek)]
    #[allow(deprecated)]
    fn kept(&self, scope: &Scope<'_>) -> Option<&Old>;

    /// Has no use for its scope.
    #[associated_property(fallback = 1, mutable)]
    fn rank(&self, _scope: &Scope<'_>) -> usize;

    /// Returns what its host lends.
    fn shown(&self, scope: &Scope<'_>) -> &str {
        &self[self.rank(scope)..]
    }

    /// Does so inside other types.
    fn parts(&self, scope: &Scope<'_>) -> (std::str::Chars<'_>, fn(&str) -> &str) {
        (self.shown(scope).chars(), str::trim)
    }
}

/// Is a table.
#[associated_property(host = self.upgrade(), reset = forget)]
pub impl Table for std::rc::Weak<u8> {
    /// Has every accessor of one.
    #[associated_property(list = Rc<u8>, clear, peek)]
    fn row(&self) -> Maybe;

    /// Retires its accessors, but not `forget`.
    #[deprecated]
    #[associated_property(list = Rc<u8>, clear, peek)]
    fn column(&self) -> Option<Lent<u8>>;
}

/// Provides a table.
#[associated_property(reset = forget)]
pub trait ProvidedTable {
    /// Has every accessor of one.
    #[associated_property(list, clear, peek)]
    fn row(&self) -> Option<u8>;
}

#[associated_property(reset = never_called)]
pub(self) impl Private for Rc<u8> {
    #[associated_property(default, take, replace, update, list, clear, peek)]
    fn only_read(&self) -> u8;
}

#[test]
fn accessors_carry_the_getters_lints() {
    let host = Arc::new(0);
    #[expect(deprecated, reason = "it must be")]
    host.set_title(Some(1));
    #[expect(deprecated, reason = "it must be")]
    host.set_caption(None);
    #[expect(unused_must_use, reason = "it must be")]
    host.name();
    assert_eq!(Rc::new(0).only_read(), 0);
}

#[test]
#[forbid(dead_code)]
fn a_getter_is_used_through_its_other_accessors() {
    #[associated_property]
    trait Cached {
        #[associated_property(or_init, take)]
        fn cached(&self) -> Option<u8>;
    }
    impl Cached for Rc<u8> {}

    assert_eq!(Rc::new(0).cached_or_init(|| 1), 1);
}
