//! What a scope tells apart, and when it releases its values.

mod dead_hosts;
mod hosts;
mod model;
