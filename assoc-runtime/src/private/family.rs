//! The keys of one property in generic code, where all instances share each static.

use std::any::{Any, TypeId};
use std::cmp::Ordering;
use std::sync::OnceLock;

use crate::property::PropertyKey;

/// A search tree that only grows, so that finding a key takes no lock. Type ids are hashes, which
/// keeps it shallow.
#[derive(Default)]
pub struct KeyFamily {
    root: Branch,
}

type Branch = OnceLock<Box<Instance>>;

struct Instance {
    /// Of the value, and of the trait's type arguments.
    types: [TypeId; 2],
    constants: Box<[i128]>,
    key: Box<dyn Any + Send + Sync>,
    /// The lesser and the greater instances.
    branches: [Branch; 2],
}

impl KeyFamily {
    pub const fn new() -> Self {
        Self { root: Branch::new() }
    }

    /// The key for one value type and one set of the trait's type and const arguments.
    #[inline]
    pub fn instance<V: 'static, Arguments>(
        &'static self,
        constants: &[i128],
        new_key: fn() -> PropertyKey<V>,
    ) -> &'static PropertyKey<V> {
        let types = [TypeId::of::<V>(), typeid::of::<Arguments>()];
        let mut branch = &self.root;
        loop {
            let instance = branch.get_or_init(|| {
                Box::new(Instance {
                    types,
                    constants: constants.into(),
                    key: Box::new(new_key()),
                    branches: Default::default(),
                })
            });
            branch = match (types, constants).cmp(&(instance.types, &instance.constants)) {
                Ordering::Less => &instance.branches[0],
                Ordering::Greater => &instance.branches[1],
                Ordering::Equal => return instance.key.downcast_ref().expect("`types` names it"),
            };
        }
    }
}
