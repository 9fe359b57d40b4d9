//! `Identity`: a field that makes a struct a host.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use super::bounds::{GlobalTable, Host, HostKind, WithTheHost};
use super::{HostRef, Object};

/// A field that gives your struct an identity which survives moves, so that any crate can attach
/// properties to it with `host = self.identity`. The values are dropped together with the field.
///
/// **A clone is a new host, without values.** And all identities compare and hash alike. So a struct
/// with one can derive the usual traits. If clones should share their values, use an
/// [`Object<()>`](Object).
///
/// ```
/// use assoc_runtime::{Identity, associated_property};
///
/// #[derive(Clone, Debug, Default, PartialEq)]
/// pub struct Request {
///     pub identity: Identity,
/// }
///
/// #[associated_property(host = self.identity)]
/// pub impl Traced for Request {
///     fn trace_id(&self) -> Option<u64>;
/// }
///
/// let request = Request::default();
/// request.set_trace_id(Some(7));
/// let queue = vec![request];
/// assert_eq!((queue[0].trace_id(), queue[0].clone().trace_id()), (Some(7), None));
/// ```
#[derive(Default)]
pub struct Identity(pub(crate) Object<InIdentity>);

/// Users cannot name this, and so cannot ask a `list` for the `Object` inside an [`Identity`].
#[derive(Default)]
pub struct InIdentity;

impl HostKind for Identity {
    type Table = GlobalTable;
    type End = WithTheHost;
}

impl Host for Identity {
    #[inline]
    fn __assoc_host(&self) -> HostRef<'_> {
        self.0.__assoc_host()
    }
}

impl Clone for Identity {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Identity")
    }
}

impl PartialEq for Identity {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Identity {}

impl PartialOrd for Identity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Identity {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl Hash for Identity {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
