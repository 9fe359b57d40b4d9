//! What makes a pointer or an id one host.

mod closing_ids;
mod guards;
mod ids;
mod pointers;
