// fix: // Undocumented => /// Documented
//! The docs that the attribute generates do not stand in for the user's own.
#![deny(missing_docs)]

use assoc_runtime::associated_property;

/// Units.
#[associated_property]
pub impl Ext for std::sync::Arc<u8> {
    // Undocumented
    fn unit(&self) -> Option<u8>;
}

fn main() {}
