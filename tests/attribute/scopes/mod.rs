//! Properties that take a scope.

mod getters;
mod list_clear_peek_reset;
mod recursion;
mod weak_maps;
