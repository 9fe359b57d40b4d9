//! The options and policies of a property that takes no scope.

mod bare_defaults;
mod every_combination;
mod fallback_try_init_key;
mod list_clear_peek_reset;
mod mutable;
mod policies;
