//! Uses every kind of host, both scopes and every option. It needs no test harness, so it runs on
//! bare WebAssembly.

use std::ptr::{self, NonNull};
use std::rc::Rc;
use std::sync::mpsc::{self, Sender, TryRecvError};
use std::sync::{Arc, Weak};

use assoc_runtime::{
    ById, Holds, Identity, Key, Lent, Locked, Object, Scope, SyncScope, associated_property,
    collect, collect_manually, collect_step, remove_all, stats,
};

static SHARED: Key<Arc<u8>> = Key::new("shared");
static DONE: Key<Sender<()>> = Key::new("done");

// The tags of ids.
struct Watched;
struct Guarded;
struct Removed;

#[derive(Clone, Debug, Default, PartialEq)]
struct Request {
    identity: Identity,
}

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
    #[associated_property(default, mutable, readonly)]
    fn log(&self) -> String;
}

#[associated_property(host = self.identity)]
pub(self) impl Traced for Request {
    #[associated_property(mutable)]
    fn trace(&self) -> Option<Vec<Arc<u8>>>;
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
    host.log_mut().push('a');
    host.log_mut().push('b');
    assert_eq!(host.log(), "ab");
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
        use_host(&ById::<Watched>::new(id % 2).watch(watch), &value);
        use_host(&ById::<Watched>::local(id % 2).watch(watch), &value);
        use_host(&ById::<Removed>::new(0).until_removed(), &value);
        remove_all(&ById::<Removed>::new(0));
        let _guard = ById::<Guarded>::new(0).remove_on_drop();
        use_host(&ById::<Guarded>::new(0).if_guarded(), &value);
        use_host(&Identity::default(), &value);
        // Without a sweeper, additions release everything.
        if cfg!(target_family = "wasm") {
            assert!(Arc::strong_count(&value) < 32);
        }
    }
    collect();
    assert_eq!((Arc::strong_count(&value), stats().hosts(), SHARED.clear()), (1, 0, 0));
}

fn guarded_ids() {
    let id = ById::<Guarded>::new(7);
    let value = Arc::new(1);
    let guard = id.remove_on_drop();
    id.if_guarded().set_shared(Some(value.clone()));
    drop(guard.clone());
    assert_eq!(Arc::strong_count(&value), 2);

    drop(guard);
    id.if_guarded().set_shared(Some(value.clone()));
    assert_eq!((id.if_guarded().shared(), Arc::strong_count(&value)), (None, 1));
}

fn identities() {
    let value = Arc::new(1);
    let request = Request::default();
    request.set_trace(Some(Vec::new()));
    let moved = Box::new(request);
    let mut trace: Locked<Option<Vec<Arc<u8>>>> = moved.trace_mut();
    trace.as_mut().unwrap().push(value.clone());
    drop(trace);

    let copy = moved.clone();
    assert_eq!(copy, moved);
    assert_eq!((moved.trace(), copy.trace()), (Some(vec![value.clone()]), None));
    drop(moved);
    assert_eq!(Arc::strong_count(&value), 1);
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

    // Or the sweeper might have the dead host in hand while `collect_step` counts.
    let _manual = collect_manually();
    let hosts = ["first", "second", "third"].map(Arc::<str>::from);
    let [first, second, third] = hosts.each_ref().map(Arc::downgrade);
    assert_eq!((second.replace_user(2), first.user(), third.peek_user()), (None, 1, None));
    assert_eq!(Weak::list_user(), [(hosts[1].clone(), 2), (hosts[0].clone(), 1)]);
    assert_eq!(
        (first.log_out(), Weak::clear_user(), third.update_user(|user| user + 2)),
        (1, 1, 3)
    );
    drop(hosts);
    assert_eq!((third.user(), third.peek_user(), collect_step()), (1, None, 1));

    let (object, value) = (NonNull::from(&7), Arc::new(1));
    SHARED.set(&ById::<Removed>::ptr(object).until_removed(), value.clone());
    is_shareable(SHARED.lend(&ById::<Removed>::ptr(object.as_ptr())).unwrap());
    assert_eq!(SHARED.take(&ById::<Removed>::ptr(ptr::from_ref(&object))), None);
    assert_eq!(SHARED.take(&ById::<Removed>::ptr(object.as_ptr().cast_const())), Some(value));
}

fn weak_maps() {
    let ([ship, rock, star], mut scope) = ([1, 2, 3].map(Rc::new), Scope::new());
    assert_eq!(ship.texture_or_init(|scope| ship.texture(scope).unwrap() + 10, &mut scope), 10);
    assert_eq!(rock.texture_or_try_init(|_| Err("no file"), &mut scope), Err("no file"));

    let mut workers = Scope::new();
    for sprite in [&rock, &star] {
        sprite.set_texture(Some(**sprite), &mut workers);
    }
    scope.append(&mut workers);
    drop(rock);
    assert_eq!(Rc::list_texture(&scope), [(ship.clone(), 10), (star.clone(), 3)]);
    assert_eq!(
        (scope.collect(), ship.unload(&mut scope), star.peek_texture(&scope)),
        (1, 1, Some(3))
    );
    assert_eq!(Rc::clear_texture(&mut scope), 1);
}

fn manual_collection() {
    let _manual = collect_manually();
    let (sender, receiver) = mpsc::channel();
    DONE.set(&Arc::new(()), sender);
    assert_eq!(receiver.try_recv(), Err(TryRecvError::Empty));
    assert_eq!(collect(), 1);
    assert_eq!(receiver.try_recv(), Err(TryRecvError::Disconnected));
}

#[cfg(not(target_family = "wasm"))]
fn sweeper() {
    use std::sync::mpsc::RecvTimeoutError::Disconnected;
    use std::time::Duration;

    const AGAINST_A_HANG: Duration = Duration::from_secs(60);

    let (sender, receiver) = mpsc::channel();
    DONE.set(&Arc::new(()), sender);
    assert_eq!(receiver.recv_timeout(AGAINST_A_HANG), Err(Disconnected));

    let _collector = assoc_runtime::collect_every(Duration::from_millis(1));
    let (sender, receiver) = mpsc::channel();
    DONE.set(&ById::<Watched>::new(7).watch(|| || false), sender);
    assert_eq!(receiver.recv_timeout(AGAINST_A_HANG), Err(Disconnected));
}

fn main() {
    hosts();
    guarded_ids();
    identities();
    scopes();
    tables();
    weak_maps();
    manual_collection();
    #[cfg(not(target_family = "wasm"))]
    sweeper();
}
