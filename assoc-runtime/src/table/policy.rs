//! The five policies as values, for reports.

use std::fmt;

/// How a property keeps its value. The types in [`policy`](crate::policy) name the same five.
#[doc(alias = "objc_AssociationPolicy")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Policy {
    /// Keeps no strong reference to a shared pointer, and stores a `Copy` value as it is.
    Assign,
    /// Keeps the value. The getter may lend it.
    RetainNonatomic,
    /// Keeps a copy of the value. The getter may lend it.
    CopyNonatomic,
    /// Keeps the value. The getter returns a clone.
    RetainAtomic,
    /// Keeps a copy of the value. The getter returns a clone.
    CopyAtomic,
}

impl Policy {
    /// The value of Objective-C's `OBJC_ASSOCIATION_*` constant for this policy.
    ///
    /// ```
    /// assert_eq!(assoc_runtime::Policy::RetainAtomic.code(), 0o1401);
    /// ```
    #[must_use]
    pub const fn code(self) -> usize {
        match self {
            Self::Assign => 0,
            Self::RetainNonatomic => 1,
            Self::CopyNonatomic => 3,
            Self::RetainAtomic => 0o1401,
            Self::CopyAtomic => 0o1403,
        }
    }
}

/// Writes the name that the attribute takes, such as `retain_nonatomic`.
impl fmt::Display for Policy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Assign => "assign",
            Self::RetainNonatomic => "retain_nonatomic",
            Self::CopyNonatomic => "copy_nonatomic",
            Self::RetainAtomic => "retain",
            Self::CopyAtomic => "copy",
        })
    }
}
