pub use assoc_runtime as runtime;

/// Declares a trait with one property.
#[macro_export]
macro_rules! extension {
    ($name:ident for $host:ty { $(#[$attribute:meta])* $property:ident: $value:ty }) => {
        #[$crate::runtime::associated_property(crate = $crate::runtime)]
        pub impl $name for $host {
            $(#[$attribute])*
            fn $property(&self) -> Option<$value>;
        }
    };
}
