//! `host = …` on a scoped block.

use std::cell::Cell;
use std::fmt::Debug;
use std::rc::{self, Rc};
use std::sync::Arc;
use std::thread;

use assoc_runtime::{Object, Scope, SyncScope, associated_property};

#[test]
fn the_host_is_the_allocation_and_is_listed_through_the_type_that_set_it() {
    #[associated_property(host = self)]
    trait Ext {
        #[associated_property(list, clear)]
        fn tag(&self, scope: &Scope) -> Option<Rc<u8>>;
    }
    impl Ext for Arc<Cell<u8>> {}
    impl Ext for Arc<dyn Debug> {}

    #[allow(clippy::arc_with_non_send_sync, reason = "a `Scope` takes any `Arc`")]
    let ([first, second], mut scope) = ([1, 2].map(|it| Arc::new(Cell::new(it))), Scope::new());
    let erased = [&first, &second].map(|it| it.clone() as Arc<dyn Debug>);
    first.clone().set_tag(Some(Rc::new(1)), &mut scope);
    assert_eq!(erased[0].tag(&scope), Some(Rc::new(1)));
    erased.iter().for_each(|host| host.set_tag(Some(Rc::new(2)), &mut scope));
    assert_eq!(Arc::<Cell<u8>>::list_tag(&scope), [(first, Rc::new(2))]);
    assert_eq!(format!("{:?}", Arc::<dyn Debug>::list_tag(&scope)), "[(Cell { value: 2 }, 2)]");
    assert_eq!((Arc::<dyn Debug>::clear_tag(&mut scope), second.tag(&scope)), (2, None));
}

#[test]
fn a_scope_in_a_field_outlives_its_hosts_and_moves_to_a_thread() {
    struct Sprite(u8);
    struct Painter(SyncScope<'static>);

    #[associated_property(host = self)]
    pub(self) impl Ext for Sprite {
        #[associated_property(default = self.0 * 2, list)]
        fn texture(self: &Arc<Self>, textures: &mut SyncScope) -> u8;
    }
    impl Painter {
        fn paint(&mut self, sprite: &Arc<Sprite>) -> u8 {
            sprite.texture(&mut self.0)
        }
    }

    let (kept, mut painter) = (Arc::new(Sprite(1)), Painter(SyncScope::new()));
    assert_eq!([painter.paint(&Arc::new(Sprite(2))), painter.paint(&kept)], [4, 2]);
    let listed = thread::spawn(move || (Sprite::list_texture(&painter.0), painter.0.collect()));
    let (list, collected) = listed.join().unwrap();
    assert!(matches!(&list[..], [(host, 2)] if Arc::ptr_eq(host, &kept)) && collected == 1);
}

#[test]
fn a_trait_may_take_the_pointer_as_its_receiver() {
    #[associated_property(host = self, reset = forget)]
    trait Ext {
        #[associated_property(list)]
        fn tag(self: &Arc<Self>, scope: &SyncScope) -> Option<u8>;
    }
    impl Ext for str {}
    #[associated_property(host = self)]
    trait Unlisted {
        fn mark(&self, scope: &SyncScope) -> Option<u8>;
    }
    impl Unlisted for Option<Arc<str>> {}

    let (host, mut scope) = (Arc::<str>::from("host"), SyncScope::new());
    host.set_tag(Some(1), &mut scope);
    Some(host.clone()).set_mark(Some(2), &mut scope);
    assert_eq!((str::list_tag(&scope), host.forget(&mut scope)), (vec![(host.clone(), 1)], 1));
    assert_eq!([Some(host), None].map(|it| it.mark(&scope)), [Some(2), None]);
}

#[test]
fn a_weak_is_held_only_while_the_property_is_set() {
    struct Widget(Object<u8>);

    #[associated_property(host = self.0, reset = forget)]
    pub(self) impl Ext for Widget {
        #[associated_property(list = Object<u8>, clear)]
        fn listed(&self, scope: &Scope) -> Option<u8>;
        fn plain(&self, scope: &Scope) -> Option<u8>;
    }

    let (mut widget, mut scope) = (Widget(Object::new(0)), Scope::new());
    let removals: [fn(&Widget, &mut Scope); 4] = [
        |widget, scope| widget.set_listed(None, scope),
        |widget, scope| assert_eq!(widget.forget(scope), 1),
        |_, scope| assert_eq!(Widget::clear_listed(scope), 1),
        |_, scope| scope.clear(),
    ];
    for remove in removals {
        widget.set_listed(Some(1), &mut scope);
        assert!(Object::get_mut(&mut widget.0).is_none());
        remove(&widget, &mut scope);
        assert!(Object::get_mut(&mut widget.0).is_some() && Widget::list_listed(&scope).is_empty());
    }
    widget.set_plain(Some(1), &mut scope);
    assert!(Object::get_mut(&mut widget.0).is_none());
    assert_eq!((Object::try_unwrap(widget.0), scope.collect()), (Ok(0), 1));
}

#[test]
fn an_absent_host_reads_as_unset_and_keeps_nothing() {
    #[associated_property(host = self.upgrade(), reset = forget)]
    pub(self) impl Ext for rc::Weak<u8> {
        #[associated_property(take, replace, mutable, or_init, peek, list = Rc<u8>)]
        fn value(&self, scope: &Scope) -> Option<Rc<()>>;
        #[associated_property(default = vec![1], on_cycle = vec![], mutable)]
        fn lent(&self, scope: &mut Scope) -> &Vec<u8>;
    }

    let (owner, value, mut scope) = (Rc::new(0), Rc::new(()), Scope::new());
    let (present, absent) = (Rc::downgrade(&owner), rc::Weak::new());
    absent.set_value(Some(value.clone()), &mut scope);
    assert_eq!(absent.replace_value(Some(value.clone()), &mut scope), None);
    assert!(Rc::ptr_eq(&absent.value_or_init(|_| value.clone(), &mut scope), &value));
    assert_eq!(Rc::strong_count(&value), 1);
    *absent.value_mut(&mut scope) = Some(value.clone());
    absent.lent_mut(&mut scope).push(2);
    assert_eq!((absent.lent(&mut scope).len(), absent.forget(&mut scope)), (1, 0));
    assert!(absent.peek_value(&scope).or(absent.take_value(&mut scope)).is_none());
    assert_eq!(
        (&*format!("{scope:?}"), scope.collect(), Rc::strong_count(&value)),
        ("Scope", 0, 1)
    );

    present.set_value(Some(value.clone()), &mut scope);
    assert_eq!(rc::Weak::list_value(&scope), [(owner, value)]);
    assert_eq!((present.value(&scope), scope.collect()), (None, 1));
}

#[test]
fn one_block_has_global_and_scoped_properties() {
    #[associated_property(host = self)]
    pub(self) impl Ext for Rc<str> {
        fn global(&self) -> Option<u8>;
        fn scoped<'a>(&self, scope: &Scope<'a>) -> Option<&'a str>;
        fn both(&self, scope: &Scope) -> Option<usize> {
            Some(usize::from(self.global()?) + self.scoped(scope)?.len())
        }
    }

    let (text, mut scope) = (String::from("text"), Scope::new());
    let host = Rc::<str>::from("host");
    host.set_global(Some(1));
    host.clone().set_scoped(Some(&text), &mut scope);
    assert_eq!(host.both(&scope), Some(5));
}

/// Every `Arc::<str>::default()` is one allocation.
mod shared_default {
    use std::panic::{self, AssertUnwindSafe};

    use super::*;

    #[associated_property(host = self)]
    pub(self) impl<T: ?Sized + 'static> Ext for Arc<T> {
        #[associated_property(replace, or_init, or_try_init, mutable, list = Self)]
        fn owned(&self, scope: &Scope) -> Option<u8>;
        #[associated_property(or_init, or_try_init)]
        fn lent(&self, scope: &Scope) -> Option<&u8>;
        #[associated_property(default = self.depth(scope) + 1, on_cycle = 0, mutable, peek)]
        fn depth(&self, scope: &mut Scope) -> u8;
    }

    fn assert_is_refused(store: impl FnOnce(&mut Scope)) {
        let mut scope = Scope::new();
        let panic = panic::catch_unwind(AssertUnwindSafe(|| store(&mut scope))).unwrap_err();
        assert!(panic.downcast_ref::<String>().unwrap().contains("make the host with `Arc::from`"));
        assert_eq!(format!("{scope:?}"), "Scope");
    }

    fn assert_refuses_stores<T: ?Sized + 'static>(host: &Arc<T>) {
        assert_is_refused(|scope| host.set_owned(Some(1), scope));
        assert_is_refused(|scope| _ = host.replace_owned(Some(1), scope));
        assert_is_refused(|scope| *host.owned_mut(scope) = Some(1));
        assert_is_refused(|scope| *host.depth_mut(scope) = 1);
        assert_is_refused(|scope| _ = host.lent_or_init(|_| 1, scope));
        assert_is_refused(|scope| _ = host.lent_or_try_init(|_| Ok::<_, ()>(1), scope));
    }

    #[test]
    fn a_store_panics() {
        assert_refuses_stores(&Arc::<str>::default());
        assert_refuses_stores(&Arc::<std::ffi::CStr>::default());
        assert_refuses_stores(&Arc::<[u64]>::default());
    }

    #[test]
    fn an_owned_getters_initialiser_runs_and_is_not_kept() {
        let host = Arc::<str>::default();
        let mut scope = Scope::new();
        assert_eq!(host.owned_or_init(|_| 1, &mut scope), 1);
        assert_eq!(host.owned_or_try_init(|_| Ok::<_, ()>(2), &mut scope), Ok(2));
        assert_eq!(host.depth(&mut scope), 1);
        host.set_owned(None, &mut scope);
        assert_eq!((host.owned(&scope), host.peek_depth(&scope)), (None, None));
    }

    #[test]
    fn an_empty_host_of_its_own_is_like_any_other() {
        let host = Arc::<str>::from("");
        let mut scope = Scope::new();
        host.set_owned(Some(1), &mut scope);
        assert_eq!(host.owned(&scope), Some(1));
    }
}
