//! What `host = …` may name.

mod identity;
mod ids;
