//! The keys of one property in generic code, where all instances share each static.

use std::any::{Any, TypeId};
use std::cmp::Ordering;
use std::sync::OnceLock;

use crate::key::Key;
use crate::policy::sealed::Named;

/// A search tree that only grows, so that finding a key takes no lock. Type ids are hashes, which
/// keeps it shallow.
pub struct KeyFamily {
    name: &'static str,
    root: Branch,
}

type Branch = OnceLock<Box<Member>>;

struct Member {
    types: TypeId,
    constants: Box<[i128]>,
    key: Box<dyn Any + Send + Sync>,
    /// The lesser and the greater members.
    branches: [Branch; 2],
}

impl KeyFamily {
    pub const fn new(name: &'static str) -> Self {
        Self { name, root: Branch::new() }
    }

    /// The key for one value type and one set of the trait's type and const arguments.
    #[inline]
    pub fn member<V: 'static, P: Named, Arguments>(
        &'static self,
        constants: &[i128],
    ) -> &'static Key<V, P> {
        let types = typeid::of::<(V, P, Arguments)>();
        let mut branch = &self.root;
        loop {
            let member = branch.get_or_init(|| {
                Box::new(Member {
                    types,
                    constants: constants.into(),
                    key: Box::new(Key::<V, P>::new(self.name)),
                    branches: Default::default(),
                })
            });
            branch = match (types, constants).cmp(&(member.types, &member.constants)) {
                Ordering::Less => &member.branches[0],
                Ordering::Greater => &member.branches[1],
                Ordering::Equal => return member.key.downcast_ref().expect("`types` names it"),
            };
        }
    }
}
