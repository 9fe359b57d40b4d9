//! Uses every kind of host, both scopes and every option. It needs no test harness, so it runs on
//! bare WebAssembly.

use std::ptr::{self, NonNull};
use std::rc::Rc;
use std::sync::{Arc, Weak};

use assoc_runtime::{
    ById, Holds, Key, Lent, Object, Scope, SyncScope, associated_property, collect, collect_step,
    remove_all, stats,
};

static SHARED: Key<Arc<u8>> = Key::new("shared");

#[associated_property]
pub(self) impl<H: Holds<u64> + Holds<String> + Holds<Arc<u8>>> AnyHost for H {
    #[associated_property(fallback = u64::MAX)]
    fn number(&self) -> u64;
    #[associated_property(readonly, take, or_try_init)]
    fn text(&self) -> Option<Lent<String>>;
    #[associated_property(key = SHARED)]
    fn shared(&self) -> Option<Arc<u8>>;
    #[associated_property(policy = "assign")]
    fn weak(&self) -> Option<Arc<u8>>;
}

#[associated_property]
pub(self) impl Word for str {
    fn next<'a>(&'a self, scope: &Scope<'a>) -> Option<&'a str>;
}

#[associated_property(id = *self)]
pub(self) impl Index for usize {
    #[associated_property(default, mutable, readonly)]
    fn hits(&self, scope: &mut SyncScope) -> u8;
}

#[associated_property(host = self.upgrade(), reset = log_out)]
pub(self) impl Session for Weak<str> {
    #[associated_property(list = Arc<str>, clear, peek, default = 1, replace, update)]
    fn user(&self) -> u8;
}

#[associated_property(host = self, reset = unload)]
pub(self) impl Sprite for Rc<u8> {
    #[associated_property(list, clear, peek, or_init, or_try_init, on_cycle = 0)]
    fn texture(&self, scope: &Scope) -> Option<u8>;
}

fn use_host(host: &impl AnyHost, value: &Arc<u8>) {
    host.set_number(host.number() - 1);
    host.set_shared(Some(value.clone()));
    host.set_weak(host.shared());
    assert_eq!((host.number(), host.weak().as_ref()), (u64::MAX - 1, Some(value)));
    assert_eq!(host.text_or_try_init(|| Ok::<_, ()>("text".to_owned())).unwrap().len(), 4);
    assert_eq!(Lent::try_unwrap(host.take_text().unwrap()).unwrap(), "text");
}

fn hosts() {
    let value = Arc::new(1);
    for id in 0..1000 {
        let (owner, object) = (Arc::new(id), Object::new(id));
        let watch = || {
            let owner = Arc::downgrade(&owner);
            move || owner.strong_count() > 0
        };
        use_host(&owner, &value);
        use_host(&Rc::new(id), &value);
        use_host(&object, &value);
        assert_eq!(Object::try_unwrap(object), Ok(id));
        use_host(&ById::<u8>::new(id % 2).watch(watch), &value);
        use_host(&ById::<u8>::local(id % 2).watch(watch), &value);
        use_host(&ById::<str>::new(0).until_removed(), &value);
        remove_all(&ById::<str>::new(0));
        assert!(Arc::strong_count(&value) < 32);
    }
    collect();
    assert_eq!((Arc::strong_count(&value), stats().hosts(), SHARED.clear()), (1, 0, 0));
}

fn scopes() {
    let (text, mut scope, mut counts) = ("one two", Scope::new(), SyncScope::new());
    text[..3].set_next(Some(&text[4..]), &mut scope);
    assert_eq!((text[..3].next(&scope), text.next(&scope)), (Some("two"), None));
    *7.hits_mut(&mut counts) += 1;
    assert_eq!((7.hits(&mut counts), 8.hits(&mut counts)), (1, 0));
}

fn tables() {
    fn is_shareable(_: impl Send + Sync) {}

    let hosts = ["first", "second", "third"].map(Arc::<str>::from);
    let [first, second, third] = hosts.each_ref().map(Arc::downgrade);
    assert_eq!((second.replace_user(2), first.user(), third.peek_user()), (None, 1, None));
    assert_eq!(Weak::list_user(), [(hosts[1].clone(), 2), (hosts[0].clone(), 1)]);
    assert_eq!((first.log_out(), Weak::clear_user(), third.update_user(|it| it + 2)), (1, 1, 3));
    drop(hosts);
    assert_eq!((third.user(), third.peek_user(), collect_step()), (1, None, 1));

    let (object, value) = (NonNull::from(&7), Arc::new(1));
    SHARED.set(&ById::<u8>::ptr(object).until_removed(), value.clone());
    is_shareable(SHARED.lend(&ById::<u8>::ptr(object.as_ptr())).unwrap());
    assert_eq!(SHARED.take(&ById::<u8>::ptr(ptr::from_ref(&object))), None);
    assert_eq!(SHARED.take(&ById::<u8>::ptr(object.as_ptr().cast_const())), Some(value));
}

fn weak_maps() {
    let ([ship, rock, star], mut scope) = ([1, 2, 3].map(Rc::new), Scope::new());
    assert_eq!(ship.texture_or_init(|scope| ship.texture(scope).unwrap() + 10, &mut scope), 10);
    assert_eq!(rock.texture_or_try_init(|_| Err("no file"), &mut scope), Err("no file"));

    let mut workers = Scope::new();
    [&rock, &star].into_iter().for_each(|it| it.set_texture(Some(**it), &mut workers));
    scope.append(&mut workers);
    drop(rock);
    assert_eq!(Rc::list_texture(&scope), [(ship.clone(), 10), (star.clone(), 3)]);
    assert_eq!(
        (scope.collect(), ship.unload(&mut scope), star.peek_texture(&scope)),
        (1, 1, Some(3))
    );
    assert_eq!(Rc::clear_texture(&mut scope), 1);
}

#[cfg(not(target_family = "wasm"))]
fn collector() {
    static DONE: Key<std::sync::mpsc::Sender<()>> = Key::new("done");
    let _collector = assoc_runtime::collect_every(std::time::Duration::from_millis(1));
    let (sender, receiver) = std::sync::mpsc::channel();
    DONE.set(&Arc::new(()), sender);
    assert!(receiver.recv().is_err());
}

fn main() {
    hosts();
    scopes();
    tables();
    weak_maps();
    #[cfg(not(target_family = "wasm"))]
    collector();
}
