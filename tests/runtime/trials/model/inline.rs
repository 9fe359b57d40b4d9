//! Lets the model drive generated accessors.

use assoc_runtime::{Holds, associated_property};

use super::Value;
use crate::support::Handle;

#[associated_property]
pub(self) impl<H: Holds<Value> + ?Sized> Generated for H {
    #[associated_property(policy = "assign", take, replace, or_init)]
    fn weak(&self) -> Option<Value>;
    #[associated_property(policy = "retain", take, replace, or_init)]
    fn strong(&self) -> Option<Value>;
    #[associated_property(mutable, take)]
    fn in_place(&self) -> Option<Value>;
}

/// A generated property, with the methods of a `Key`.
pub struct Inline {
    get: fn(&dyn Handle<Value>) -> Option<Value>,
    set: fn(&dyn Handle<Value>, Option<Value>),
    replace: fn(&dyn Handle<Value>, Option<Value>) -> Option<Value>,
    or_init: fn(&dyn Handle<Value>, Value) -> Value,
}

pub static WEAK: Inline = Inline {
    get: |host| host.weak(),
    set: |host, value| host.set_weak(value),
    replace: |host, value| {
        if value.is_some() { host.replace_weak(value) } else { host.take_weak() }
    },
    or_init: |host, value| host.weak_or_init(|| value),
};
pub static STRONG: Inline = Inline {
    get: |host| host.strong(),
    set: |host, value| host.set_strong(value),
    replace: |host, new| if new.is_some() { host.replace_strong(new) } else { host.take_strong() },
    or_init: |host, value| host.strong_or_init(|| value),
};
pub static IN_PLACE: Inline = Inline {
    get: |host| host.in_place(),
    set: |host, value| host.set_in_place(value),
    replace: |host, new| match new {
        None if host.in_place().is_some_and(|old| old.number % 2 == 0) => host.take_in_place(),
        new => std::mem::replace(&mut *host.in_place_mut(), new),
    },
    or_init: |host, value| host.in_place_mut().get_or_insert(value).clone(),
};

impl Inline {
    pub fn get(&self, host: &dyn Handle<Value>) -> Option<Value> {
        (self.get)(host)
    }

    pub fn contains(&self, host: &dyn Handle<Value>) -> bool {
        self.get(host).is_some()
    }

    pub fn set(&self, host: &dyn Handle<Value>, value: Value) {
        (self.set)(host, Some(value));
    }

    pub fn remove(&self, host: &dyn Handle<Value>) {
        (self.set)(host, None);
    }

    pub fn take(&self, host: &dyn Handle<Value>) -> Option<Value> {
        (self.replace)(host, None)
    }

    pub fn replace(&self, host: &dyn Handle<Value>, value: Value) -> Option<Value> {
        (self.replace)(host, Some(value))
    }

    pub fn get_or_init(&self, host: &dyn Handle<Value>, init: impl FnOnce() -> Value) -> Value {
        (self.or_init)(host, init())
    }

    pub fn update(
        &self,
        host: &dyn Handle<Value>,
        update: impl FnOnce(Option<&Value>) -> Option<Value>,
    ) -> Option<Value> {
        (self.set)(host, update(self.get(host).as_ref()));
        self.get(host)
    }
}
