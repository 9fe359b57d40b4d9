//! What applies to all the properties of a host at once.

use super::traits::Host;

/// Whether the host has any association.
///
/// ```
/// use std::sync::Arc;
/// use assoc_runtime::{Key, has_associations};
///
/// static SEEN: Key<bool> = Key::new("seen");
///
/// let host = Arc::new(1);
/// assert!(!has_associations(&host));
/// SEEN.set(&host, true);
/// assert!(has_associations(&host));
/// ```
#[doc(alias = "has_assoc")]
#[inline]
#[must_use]
pub fn has_associations(host: &(impl Host + ?Sized)) -> bool {
    let host = host.__assoc_host();
    host.may_have_record() && host.keys().is_some()
}

/// Detaches every association of the host, other crates' included, and then releases them.
///
/// The table forgets the host, so `Arc::get_mut` works on it again.
///
/// ```
/// use std::sync::Arc;
/// use assoc_runtime::{Key, remove_all};
///
/// static SEEN: Key<bool> = Key::new("seen");
///
/// let mut host = Arc::new(1);
/// SEEN.set(&host, true);
/// remove_all(&host);
/// assert_eq!(SEEN.get(&host), None);
/// assert!(Arc::get_mut(&mut host).is_some());
/// ```
#[doc(alias = "objc_removeAssociatedObjects")]
pub fn remove_all(host: &(impl Host + ?Sized)) {
    let host = host.__assoc_host();
    if host.may_have_record() {
        host.remove_all();
    }
}
