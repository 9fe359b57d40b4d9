//! What the operations on a property do, on every kind of host.

mod initialisers;
mod inspect;
mod keys;
mod lent;
mod listing;
mod mutable;
mod reset;
