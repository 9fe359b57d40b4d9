//! What only the tokens show. The behaviour of expansions is tested in the workspace's `tests/`.

mod attributes;
mod blanket_traits;
mod docs;
mod fragments;
mod fuzz;
