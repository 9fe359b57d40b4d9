//! `list`, `clear`, `peek` and `reset` in a scope.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::{ptr, thread};

use assoc_runtime::{Object, Scope, SyncScope, associated_property};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Row(u8);

/// Runs one test of all five policies. `$name_of` gives the number of a listed host.
macro_rules! in_each_form {
    ($($name:ident, $scope:ident, $host:ty, $make:expr, $name_of:expr, [$($options:tt)*] [$($header:tt)*] [$($after:item)*];)*) => {$(
        #[test]
        fn $name() {
            #[associated_property(reset = forget, $($options)*)]
            $($header)* {
                #[associated_property(policy = "assign", list, clear, peek)]
                fn weak(&self, scope: &$scope) -> Option<Arc<u8>>;
                #[associated_property(policy = "retain", list, clear, peek, fallback = 9)]
                fn shared(&self, scope: &$scope) -> u8;
                #[associated_property(list, clear, peek, readonly, default = vec![1])]
                fn lent(&self, scope: &mut $scope) -> &Vec<u8>;
                #[associated_property(policy = "copy", list, clear, peek, take)]
                fn copied(&self, scope: &$scope) -> Option<String>;
                #[associated_property(policy = "copy_nonatomic", list, clear, peek, mutable)]
                fn text(&self, scope: &$scope) -> Option<&String>;
            }
            $($after)*

            fn numbers<H, V>(list: Vec<(H, V)>, name_of: fn(H) -> u8) -> Vec<u8> {
                list.into_iter().map(|(host, _)| name_of(host)).collect()
            }

            let hosts: [$host; 4] = [0, 1, 2, 3].map($make);
            let (target, mut scope) = (Arc::new(7), $scope::new());
            assert!(hosts[0].peek_shared(&scope).is_none() && hosts[0].peek_lent(&scope).is_none());
            for host in [2, 0, 3, 2].map(|index| &hosts[index]) {
                host.set_weak(Some(target.clone()), &mut scope);
                host.set_shared(5, &mut scope);
                assert_eq!(host.lent(&mut scope), &[1]);
                host.set_copied(Some("copied"), &mut scope);
                host.set_text(Some("text"), &mut scope);
            }
            assert!(hosts[1].text_mut(&mut scope).is_none() && hosts[1].shared(&scope) == 9);
            let orders = [
                numbers(<$host>::list_weak(&scope), $name_of),
                numbers(<$host>::list_shared(&scope), $name_of),
                numbers(<$host>::list_lent(&scope), $name_of),
                numbers(<$host>::list_copied(&scope), $name_of),
                numbers(<$host>::list_text(&scope), $name_of),
            ];
            assert_eq!(orders, [[2, 0, 3]; 5]);
            assert_eq!(<$host>::list_text(&scope)[0].1, "text");
            assert_eq!((hosts[0].peek_weak(&scope), hosts[0].peek_shared(&scope)), (Some(Arc::new(7)), Some(5)));
            assert_eq!(hosts[0].peek_lent(&scope), Some(&vec![1]));
            assert_eq!((hosts[0].peek_copied(&scope).unwrap().len(), hosts[0].peek_text(&scope).unwrap().len()), (6, 4));

            let taken = hosts[2].take_copied(&mut scope);
            hosts[2].set_copied(taken.as_deref(), &mut scope);
            assert_eq!(numbers(<$host>::list_copied(&scope), $name_of), [0, 3, 2]);
            assert_eq!([0, 0, 1].map(|index| hosts[index].forget(&mut scope)), [5, 0, 0]);
            assert_eq!(numbers(<$host>::list_lent(&scope), $name_of), [2, 3]);
            drop(target);
            assert!(<$host>::list_weak(&scope).is_empty() && hosts[1].text_mut(&mut scope).is_none());
            let clears = [<$host>::clear_weak, <$host>::clear_shared, <$host>::clear_lent, <$host>::clear_text];
            assert_eq!(clears.map(|clear| clear(&mut scope)), [0, 2, 2, 2]);
            assert!(format!("{scope:?}").ends_with("Scope { copied: 2 }"));
            assert_eq!((<$host>::clear_copied(&mut scope), <$host>::clear_copied(&mut scope)), (2, 0));
        }
    )*};
}

in_each_form! {
    declared_by_address, Scope, Row, Row, |it| it.0, [] [pub(self) impl Ext for Row] [];
    provided_by_address, SyncScope, Row, Row, |it| it.0, [] [trait Ext] [impl Ext for Row {}];
    declared_by_id, SyncScope, Row, Row, |it| it.0, [id = *self] [pub(self) impl Ext for Row] [];
    provided_by_id, Scope, Row, Row, |it| it.0, [id = *self] [trait Ext: Copy + Eq + std::hash::Hash] [impl Ext for Row {}];
    declared_on_rc, Scope, Rc<u8>, Rc::new, |it| *it, [host = self] [pub(self) impl Ext for Rc<u8>] [];
    declared_on_object, SyncScope, Object<u8>, Object::new, |it| *it, [host = self] [pub(self) impl<T: Send + Sync> Ext for Object<T>] [];
    provided_on_arc, SyncScope, Arc<u8>, Arc::new, |it| *it, [host = self] [trait Ext] [impl Ext for Arc<u8> {}];
    declared_on_any_pointer, Scope, Arc<u8>, Arc::new, |it| *it, [host = self] [pub(self) impl<H> Ext for H] [];
}

#[test]
fn an_existing_trait_spells_the_accessors_out() {
    trait Ext {
        fn tag<'a, 's>(&'a self, scope: &'s Scope<'a>) -> Option<&'s u8>;
        fn set_tag<'a>(&'a self, tag: Option<u8>, scope: &mut Scope<'a>);
        fn peek_tag<'s>(&self, scope: &'s Scope) -> Option<&'s u8>;
        fn list_tag<'a, 's>(scope: &'s Scope<'a>) -> Vec<(&'a Self, &'s u8)>;
        fn clear_tag(scope: &mut Scope) -> usize;
        fn wipe(&self, scope: &mut Scope) -> usize;
    }
    #[associated_property(reset = wipe)]
    impl Ext for str {
        #[associated_property(list, clear, peek)]
        fn tag(&self, scope: &Scope) -> Option<&u8>;
    }

    let (text, mut scope) = ("of many sizes", Scope::new());
    text.split(' ').rev().for_each(|word| word.set_tag(Some(1), &mut scope));
    assert_eq!(str::list_tag(&scope), [("sizes", &1), ("many", &1), ("of", &1)]);
    assert_eq!((text[..2].tag(&scope), text[..2].peek_tag(&scope)), (Some(&1), Some(&1)));
    assert_eq!((text[..2].wipe(&mut scope), str::clear_tag(&mut scope)), (1, 2));
}

#[test]
fn each_type_lists_its_own_hosts_and_clears_everyones() {
    #[associated_property]
    trait Ext {
        #[associated_property(list, clear, or_init)]
        fn rank(&self, scope: &Scope) -> Option<u8>;
    }
    impl Ext for [usize; 3] {}
    impl Ext for String {}
    impl Ext for str {}

    let (array, text, mut scope) = ([1, 2, 3], String::from("text"), Scope::new());
    array.set_rank(Some(1), &mut scope);
    text.set_rank(Some(2), &mut scope);
    text[1..].rank_or_init(|_| 3, &mut scope);
    assert_eq!(String::list_rank(&scope), [(&text, 2)]);
    assert_eq!(
        (<[usize; 3]>::list_rank(&scope), str::list_rank(&scope)),
        (vec![(&array, 1)], vec![("ext", 3)])
    );
    assert_eq!((str::clear_rank(&mut scope), array.rank(&scope)), (3, None));
}

#[test]
fn a_generic_block_clears_one_type_of_value() {
    #[associated_property]
    pub(self) impl<T: Clone> Ext<T> for Row {
        #[associated_property(list, clear)]
        fn by_argument(&self, scope: &Scope) -> Option<T>;
    }
    #[associated_property]
    trait Linked {
        #[associated_property(clear)]
        fn next<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a Self>;
    }
    impl Linked for Row {}
    impl Linked for u8 {}

    let (row, mut scope) = (Row(0), Scope::new());
    row.set_by_argument(Some('a'), &mut scope);
    row.set_by_argument(Some(1u8), &mut scope);
    row.set_next(Some(&row), &mut scope);
    row.0.set_next(Some(&row.0), &mut scope);
    assert_eq!(
        (<Row as Ext<u8>>::clear_by_argument(&mut scope), u8::clear_next(&mut scope)),
        (1, 1)
    );
    assert_eq!((Row::list_by_argument(&scope), row.next(&scope)), (vec![(&row, 'a')], Some(&row)));
}

#[test]
fn a_host_that_borrows_is_listed_for_the_scopes_lifetime_or_by_id() {
    struct Word<'text>(&'text str);
    struct Slot<'text>(usize, Cell<&'text str>);

    #[associated_property]
    pub(self) impl Covariant for Word<'_> {
        #[associated_property(list = &'a Word<'a>, peek)]
        fn size<'a>(&'a self, scope: &Scope<'a>) -> Option<usize>;
    }
    #[associated_property(id = self.0)]
    pub(self) impl Invariant for Slot<'_> {
        #[associated_property(list = usize)]
        fn size(&self, scope: &Scope) -> Option<usize>;
    }

    let text = String::from("text");
    let (word, slot, mut scope) = (Word(&text), Slot(8, Cell::new(&text)), Scope::new());
    word.set_size(Some(4), &mut scope);
    slot.set_size(Some(slot.1.get().len()), &mut scope);
    let [(listed, 4)] = Word::list_size(&scope)[..] else { panic!("one word") };
    assert!(ptr::eq(listed, &word) && listed.0 == "text" && word.peek_size(&scope) == Some(4));
    assert_eq!(Slot::list_size(&scope), [(8, 4)]);
}

#[test]
fn a_trait_object_is_listed() {
    trait Shape {
        fn corners(&self) -> u8;
    }
    impl Shape for Row {
        fn corners(&self) -> u8 {
            self.0
        }
    }
    #[associated_property]
    pub(self) impl Ext for dyn Shape {
        #[associated_property(list)]
        fn area(&self, scope: &Scope) -> Option<u8>;
    }

    let (shape, mut scope) = (&Row(4) as &dyn Shape, Scope::new());
    shape.set_area(Some(16), &mut scope);
    assert_eq!(<dyn Shape>::list_area(&scope)[0].0.corners(), 4);
}

#[test]
fn an_entry_that_was_unset_in_place_goes_to_the_end() {
    #[associated_property(id = *self)]
    pub(self) impl Ext for Row {
        #[associated_property(list, mutable)]
        fn note(&self, scope: &Scope) -> Option<char>;
    }

    let mut scope = Scope::new();
    assert!(Row(0).note_mut(&mut scope).is_none());
    (1..3).for_each(|row| Row(row).set_note(Some('a'), &mut scope));
    *Row(1).note_mut(&mut scope) = None;
    *Row(0).note_mut(&mut scope) = Some('b');
    Row(1).set_note(Some('c'), &mut scope);
    assert_eq!(Row::list_note(&scope), [(Row(2), 'a'), (Row(0), 'b'), (Row(1), 'c')]);
}

#[test]
fn peek_reads_a_memo_with_any_lifetime_and_from_threads() {
    #[associated_property]
    pub(self) impl Ext for Row {
        #[associated_property(default = self.0 * 2, peek)]
        fn double(&self, scope: &mut SyncScope) -> u8;
    }
    struct Printer<'a>(SyncScope<'a>);
    impl Printer<'_> {
        fn show(&self, row: &Row) -> Option<u8> {
            row.peek_double(&self.0)
        }
    }

    let (row, mut printer) = (Row(4), Printer(SyncScope::new()));
    assert_eq!((printer.show(&row), row.double(&mut printer.0)), (None, 8));
    let shown = thread::scope(|it| it.spawn(|| [&row, &Row(4)].map(|it| printer.show(it))).join());
    assert_eq!(shown.unwrap(), [Some(8), None]);
}

#[test]
fn the_scope_may_be_an_alias_and_the_names_raw() {
    type Data<'a> = SyncScope<'a>;
    use assoc_runtime::Scope as Table;

    #[associated_property(id = *self, reset = r#try)]
    pub(self) impl ById for Row {
        #[associated_property(list, clear, peek)]
        fn r#type(&self, data: &Data<'_>) -> Option<&String>;
        fn other(&self, data: &SyncScope) -> Option<u8>;
        #[cfg(any())]
        fn absent(&self) -> Option<u8>;
    }
    #[associated_property(reset = forget)]
    pub(self) impl ByAddress for u8 {
        #[associated_property(list, peek)]
        fn twin<'t>(&'t self, table: &Table<'t>) -> Option<&'t u8>;
        fn size(&self, table: &Table<'_>) -> Option<u8>;
        // Without the option, these are properties of their own.
        fn peek_size(&self, table: &Table<'_>) -> Option<u8>;
        fn list_size(&self, table: &Table<'_>) -> Option<u8>;
    }

    let (byte, mut data, mut table) = (1u8, Data::new(), Table::new());
    Row(1).set_type(Some("int".to_owned()), &mut data);
    Row(1).set_other(Some(2), &mut data);
    assert_eq!(Row::list_type(&data), [(Row(1), Row(1).peek_type(&data).unwrap())]);
    assert_eq!((Row(1).r#try(&mut data), Row::clear_type(&mut data)), (2, 0));
    byte.set_twin(Some(&byte), &mut table);
    byte.set_peek_size(Some(2), &mut table);
    byte.set_list_size(byte.size(&table), &mut table);
    assert_eq!((u8::list_twin(&table), byte.peek_twin(&table)), (vec![(&1, &1)], Some(&1)));
    assert_eq!(byte.forget(&mut table), 2);
}
