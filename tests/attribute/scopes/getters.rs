//! Scoped properties: the options, the policies, the forms and the spellings.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use assoc_runtime::{Scope, SyncScope, associated_property};

#[derive(Debug, PartialEq)]
pub struct Node {
    weight: u32,
    children: Vec<Node>,
}

fn tree() -> Node {
    let leaf = |weight| Node { weight, children: Vec::new() };
    Node { weight: 1, children: vec![leaf(2), Node { weight: 3, children: vec![leaf(4)] }] }
}

struct Unique(u8);

thread_local!(static RUNS: Cell<u32> = const { Cell::new(0) });

#[associated_property]
pub(self) impl Tree for Node {
    #[associated_property(take, replace)]
    fn depth(&self, scope: &Scope) -> Option<u32>;

    fn parent<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a Node>;

    #[associated_property(mutable, take, replace)]
    fn unique(&self, scope: &Scope<'_>) -> Option<&Unique>;

    #[associated_property(mutable, default)]
    fn path<'tree>(&self, _: &mut Scope<'tree>) -> &Vec<&'tree Self>;

    #[associated_property(readonly, default = {
        RUNS.set(RUNS.get() + 1);
        self.weight + self.children.iter().map(|child| child.total(memo)).sum::<u32>()
    })]
    fn total(&self, memo: &mut Scope) -> u32;

    #[associated_property(mutable, take, fallback = self.parent(scope).map_or(9, |it| it.level(scope) + 1))]
    fn level(&self, scope: &Scope) -> u8;

    fn is_root(&self, scope: &Scope) -> bool {
        self.parent(scope).is_none()
    }
}

#[test]
fn a_value_is_set_read_replaced_and_taken() {
    let (root, mut scope) = (tree(), Scope::new());
    let child = &root.children[0];
    root.set_depth(Some(0), &mut scope);
    child.set_depth(root.depth(&scope).map(|depth| depth + 1), &mut scope);
    assert_eq!(child.replace_depth(Some(5), &mut scope), Some(1));
    assert_eq!([child.take_depth(&mut scope), child.depth(&scope)], [Some(5), None]);
    root.set_depth(None, &mut scope);
    assert_eq!(root.depth(&scope), None);
}

#[test]
fn a_borrowed_value_outlives_its_scope() {
    let root = tree();
    let parent = {
        let mut scope = Scope::new();
        root.children[0].set_parent(Some(&root), &mut scope);
        assert!(root.is_root(&scope) && !root.children[0].is_root(&scope));
        root.children[0].parent(&scope)
    };
    assert!(std::ptr::eq(parent.unwrap(), &root));
}

#[test]
fn a_lent_value_needs_no_clone_and_changes_in_place() {
    let (root, mut scope) = (tree(), Scope::new());
    assert!(root.unique_mut(&mut scope).is_none());
    root.unique_mut(&mut scope).get_or_insert(Unique(1)).0 += 1;
    assert_eq!(root.unique(&scope).unwrap().0, 2);
    let old: Option<Unique> = root.replace_unique(Some(Unique(3)), &mut scope);
    assert_eq!((old.unwrap().0, root.take_unique(&mut scope).unwrap().0), (2, 3));

    root.path_mut(&mut scope).push(&root.children[1]);
    assert_eq!(root.path(&mut scope)[0].weight, 3);
    assert!(root.children[0].path(&mut scope).is_empty());
}

#[test]
fn a_default_memoises_a_recursion() {
    let (root, mut scope) = (tree(), Scope::new());
    assert_eq!([&root.children[1], &root, &root].map(|node| node.total(&mut scope)), [7, 10, 10]);
    assert_eq!(RUNS.get(), 4);
}

#[test]
fn a_fallback_reads_the_scope_and_is_stored_only_to_be_changed() {
    let (root, mut scope) = (tree(), Scope::new());
    let child = &root.children[0];
    child.set_parent(Some(&root), &mut scope);
    assert_eq!((child.level(&scope), child.take_level(&mut scope)), (10, None));
    root.set_level(0, &mut scope);
    *child.level_mut(&mut scope) += 5;
    assert_eq!(child.take_level(&mut scope), Some(6));
}

/// Runs one test of all five policies on a block in each form.
macro_rules! in_each_form {
    ($($name:ident, $scope:ident: [$($before:item)*] [$($header:tt)*] [$($after:item)*];)*) => {$(
        #[test]
        fn $name() {
            $($before)*
            #[associated_property]
            $($header)* {
                #[associated_property(policy = "assign")]
                fn weak(&self, scope: &$scope) -> Option<Arc<u8>>;
                #[associated_property(policy = "assign", mutable)]
                fn plain(&self, scope: &$scope) -> Option<u8>;
                #[associated_property(policy = "retain")]
                fn shared(&self, scope: &$scope) -> Option<Arc<u8>>;
                fn lent(&self, scope: &$scope) -> Option<&Arc<u8>>;
                #[associated_property(policy = "copy")]
                fn copied(&self, scope: &$scope) -> Option<Arc<u8>>;
                #[associated_property(policy = "copy_nonatomic")]
                fn text(&self, scope: &$scope) -> Option<&String>;
            }
            $($after)*

            let (host, value, mut scope) = (tree(), Arc::new(1), $scope::new());
            host.set_weak(Some(value.clone()), &mut scope);
            host.set_copied(Some(&value), &mut scope);
            assert_eq!(Arc::strong_count(&value), 1);
            host.set_shared(Some(value.clone()), &mut scope);
            host.set_lent(Some(value.clone()), &mut scope);
            let read = [host.weak(&scope), host.shared(&scope), host.lent(&scope).cloned(), host.copied(&scope)];
            assert_eq!(read.map(|it| Arc::ptr_eq(&it.unwrap(), &value)), [true, true, true, false]);
            host.set_shared(None, &mut scope);
            host.set_lent(None, &mut scope);
            drop(value);
            assert_eq!((host.weak(&scope), host.copied(&scope)), (None, Some(Arc::new(1))));
            host.set_text(Some("borrowed"), &mut scope);
            host.set_plain(Some(1), &mut scope);
            *host.plain_mut(&mut scope) = Some(2);
            assert_eq!((host.text(&scope).unwrap().len(), host.plain(&scope)), (8, Some(2)));
        }
    )*};
}

in_each_form! {
    the_policies_in_a_declared_trait, Scope: [] [pub(self) impl Ext for Node] [];
    the_policies_in_provided_methods, SyncScope: [] [trait Ext] [impl Ext for Node {}];
    the_policies_in_an_existing_trait, Scope: [
        trait Ext {
            fn weak<'a>(&'a self, scope: &Scope<'a>) -> Option<Arc<u8>>;
            fn set_weak<'a>(&'a self, value: Option<Arc<u8>>, scope: &mut Scope<'a>);
            fn plain<'a>(&'a self, scope: &Scope<'a>) -> Option<u8>;
            fn set_plain<'a>(&'a self, value: Option<u8>, scope: &mut Scope<'a>);
            fn plain_mut<'a, 's>(&'a self, scope: &'s mut Scope<'a>) -> &'s mut Option<u8>;
            fn shared<'a>(&'a self, scope: &Scope<'a>) -> Option<Arc<u8>>;
            fn set_shared<'a>(&'a self, value: Option<Arc<u8>>, scope: &mut Scope<'a>);
            fn lent<'a, 's>(&'a self, scope: &'s Scope<'a>) -> Option<&'s Arc<u8>>;
            fn set_lent<'a>(&'a self, value: Option<Arc<u8>>, scope: &mut Scope<'a>);
            fn copied<'a>(&'a self, scope: &Scope<'a>) -> Option<Arc<u8>>;
            fn set_copied<'a>(&'a self, value: Option<&u8>, scope: &mut Scope<'a>);
            fn text<'a, 's>(&'a self, scope: &'s Scope<'a>) -> Option<&'s String>;
            fn set_text<'a>(&'a self, value: Option<&str>, scope: &mut Scope<'a>);
        }
    ] [impl Ext for Node] [];
}

#[test]
fn a_scope_may_go_by_another_name() {
    use assoc_runtime::Scope as Table;
    type Shared<'a> = SyncScope<'a>;
    type Maybe<T> = Option<T>;

    #[associated_property]
    pub(self) impl Ext for [u8] {
        fn renamed(&self, r#in: &Table<'_>) -> Option<&u8>;
        fn aliased(&self, scope: &Shared<'_>) -> Maybe<u8>;
        fn spelled<'x>(&'x self, scope: &Shared<'x>) -> Maybe<&'x str>;
        fn set_up(&self, scope: &::assoc_runtime::Scope) -> Option<&'static str>;
    }

    let (host, mut table, mut shared) = (&[1u8][..], Table::new(), Shared::new());
    host.set_renamed(Some(1), &mut table);
    host.set_set_up(Some("up"), &mut table);
    host.set_aliased(Some(2), &mut shared);
    host.set_spelled(Some("three"), &mut shared);
    assert_eq!((host.renamed(&table), host.set_up(&table)), (Some(&1), Some("up")));
    assert_eq!((host.aliased(&shared), host.spelled(&shared)), (Some(2), Some("three")));
}

#[test]
fn a_written_setter_gets_its_lifetimes_too() {
    #[associated_property]
    pub(self) impl Ext for str {
        #[associated_property(fallback = 5)]
        fn volume(&self, scope: &Scope) -> u8;
        fn set_volume(&self, volume: u8, scope: &mut Scope) {
            self.replace_volume(volume.min(10), scope);
        }
        fn name(&self, scope: &Scope) -> Option<char>;
        fn set_name(&self, _: Option<char>, _: &mut Scope);
    }

    let (host, mut scope) = ("host", Scope::new());
    host.set_volume(11, &mut scope);
    host.set_name(Some('h'), &mut scope);
    assert_eq!((host.volume(&scope), host.name(&scope)), (10, Some('h')));
}

#[test]
fn a_method_with_a_body_may_return_what_the_scope_lends() {
    #[associated_property]
    pub(self) impl Ext for u8 {
        fn name(&self, scope: &Scope) -> Option<&String>;

        fn named<'s>(&self, scope: &'s Scope) -> &'s str {
            self.name(scope).map_or("", |name| name)
        }

        fn captured(&self, scope: &Scope) -> impl ToString {
            self.name(scope).unwrap().as_str()
        }

        fn unrelated(&self, scope: &Scope) -> &str {
            self.name(scope).map_or("no", |_| "yes")
        }
    }

    let (host, mut scope) = (1, Scope::new());
    let before = host.unrelated(&scope);
    host.set_name(Some("one".to_owned()), &mut scope);
    assert_eq!(
        [before, host.named(&scope), &host.captured(&scope).to_string()],
        ["no", "one", "one"]
    );
}

#[test]
fn a_host_may_have_lifetimes_and_cells() {
    struct Token<'text>(Cell<&'text str>);

    #[associated_property]
    pub(self) impl Ext for Token<'_> {
        fn text<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a str>;
        fn hook<'a>(&'a self, scope: &Scope<'a>) -> Option<&Rc<dyn Fn() -> usize + 'a>>;
    }

    let text = String::from("text");
    let (token, mut scope) = (Token(Cell::new(&text)), Scope::new());
    token.set_text(Some(token.0.get()), &mut scope);
    token.set_hook(Some(Rc::new(|| text.len())), &mut scope);
    assert_eq!((token.text(&scope), token.hook(&scope).unwrap()()), (Some("text"), 4));
}

#[test]
fn generic_blocks_keep_their_instances_apart() {
    #[associated_property]
    pub(self) impl<H: ?Sized, T: Clone, const N: usize> Slot<T, N> for H {
        fn slot(&self, scope: &Scope) -> Option<T>;
        fn count(&self, scope: &Scope) -> Option<usize>;
    }

    #[associated_property]
    trait Linked<T> {
        fn next<'a>(&'a self, scope: &Scope<'a>) -> Option<(&'a Self, T)>;
    }
    impl<T: Clone + 'static> Linked<T> for Node {}

    let (host, mut scope) = (tree(), Scope::new());
    Slot::<u8, 0>::set_slot(&host, Some(1), &mut scope);
    Slot::<u8, 1>::set_slot(&host, Some(2), &mut scope);
    Slot::<i8, 0>::set_slot(&host, Some(3), &mut scope);
    Slot::<i8, 0>::set_count(&host, Some(4), &mut scope);
    assert_eq!(
        (Slot::<u8, 0>::slot(&host, &scope), Slot::<u8, 1>::slot(&host, &scope)),
        (Some(1), Some(2))
    );
    assert_eq!(
        (Slot::<i8, 0>::slot(&host, &scope), Slot::<u8, 0>::count(&host, &scope)),
        (Some(3), None)
    );

    host.set_next(Some((&host.children[0], 'x')), &mut scope);
    assert_eq!(host.next(&scope), Some((&host.children[0], 'x')));
    assert_eq!(Linked::<u8>::next(&host, &scope), None);
}

#[test]
fn the_trait_stays_usable_as_an_object_and_through_a_pointer() {
    let (host, mut scope) = (Rc::new(tree()), Scope::new());
    #[associated_property]
    trait Ext {
        #[associated_property(mutable, default)]
        fn hits(&self, scope: &mut Scope) -> u8;
    }
    impl Ext for Node {}

    let object: &dyn Ext = &*host;
    *object.hits_mut(&mut scope) += 1;
    assert_eq!(host.hits(&mut scope), 1);
}

#[test]
fn a_block_in_a_macro_sees_its_own_names() {
    macro_rules! memoised {
        ($getter:ident, $scope:ident, $ty:ty, $default:expr) => {
            #[associated_property]
            pub(self) impl Ext for Node {
                #[associated_property(default = self.weight * 2, mutable)]
                fn double(&self, scope: &mut Scope) -> u32;
                #[associated_property(default = $default)]
                fn $getter(&self, $scope: $ty) -> String;
            }
        };
    }
    memoised!(seen, table, &mut Scope, format!("{table:?}"));

    let (host, mut scope) = (tree(), Scope::new());
    *host.double_mut(&mut scope) += 1;
    assert_eq!((host.double(&mut scope), &*host.seen(&mut scope)), (3, "Scope { double: 1 }"));
}

#[test]
fn each_constant_argument_has_a_property_of_its_own() {
    #[associated_property]
    trait Provided<const N: i8, const C: char> {
        #[associated_property(clear)]
        fn provided(&self, scope: &Scope) -> Option<u8>;
    }
    impl<const N: i8, const C: char> Provided<N, C> for u8 {}

    trait Existing<const N: bool> {
        fn existing<'a>(&'a self, scope: &Scope<'a>) -> Option<u8>;
        fn set_existing<'a>(&'a self, value: Option<u8>, scope: &mut Scope<'a>);
    }
    #[associated_property]
    impl<const N: bool> Existing<{ N }> for u8 {
        fn existing(&self, scope: &Scope) -> Option<u8>;
    }

    let (host, mut scope) = (0u8, Scope::new());
    Provided::<-1, 'a'>::set_provided(&host, Some(1), &mut scope);
    Provided::<-1, 'b'>::set_provided(&host, Some(2), &mut scope);
    assert_eq!(Provided::<1, 'a'>::provided(&host, &scope), None);
    assert_eq!(<u8 as Provided<-1, 'a'>>::clear_provided(&mut scope), 1);
    assert_eq!(Provided::<-1, 'b'>::provided(&host, &scope), Some(2));

    Existing::<true>::set_existing(&host, Some(3), &mut scope);
    assert_eq!(Existing::<true>::existing(&host, &scope), Some(3));
    assert_eq!(Existing::<false>::existing(&host, &scope), None);
}
