//! What only the tokens show. The behaviour of expansions is tested in the workspace's `tests/`.

mod docs;
mod fuzz;
