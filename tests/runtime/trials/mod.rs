//! All operations together: beside a model, with injected panics, and under stress.

mod injection;
mod list_model;
mod model;
mod stress;
