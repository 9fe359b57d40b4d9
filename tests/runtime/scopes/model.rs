//! Random operations on two scopes, beside a list of entries for each. Then the same with panics.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::{array, thread};

use assoc_runtime::{Scope, associated_property};

use crate::support::{Entries, Ledger, Random, Tracked, scaled};

const HOSTS: usize = 40;

thread_local!(static FUSE: Cell<usize> = const { Cell::new(usize::MAX) });

/// All user code calls this, and one call panics when the fuse has burnt down.
fn burn() {
    if !thread::panicking() && FUSE.replace(FUSE.get().wrapping_sub(1)) == 0 {
        panic::resume_unwind(Box::new(()));
    }
}

/// Serves as a value and as an id.
struct Touchy(Tracked);

impl Clone for Touchy {
    fn clone(&self) -> Self {
        burn();
        Self(self.0.clone())
    }
}

impl Drop for Touchy {
    fn drop(&mut self) {
        burn();
    }
}

impl Hash for Touchy {
    fn hash<H: Hasher>(&self, state: &mut H) {
        burn();
        self.0.number.hash(state);
    }
}

impl PartialEq for Touchy {
    fn eq(&self, other: &Self) -> bool {
        burn();
        self.0.number == other.0.number
    }
}

impl Eq for Touchy {}

#[derive(Clone, Copy, Debug)]
enum Operation {
    Set,
    Remove,
    Take,
    Reset,
    Initialise,
    FailToInitialise,
    Touch,
    Clear,
    Append,
    Collect,
    Kill,
}

use Operation::*;

fn operation(random: &mut Random) -> Operation {
    match random.below(200) {
        0 => Clear,
        1..4 => Append,
        4..6 => Collect,
        _ => [Set, Set, Set, Remove, Take, Reset, Initialise, FailToInitialise, Touch, Kill]
            [random.below(10)],
    }
}

macro_rules! model {
    ($module:ident: [$($options:tt)*] [$($list:tt)*], $number_of:expr, dies: $dies:tt) => {
        mod $module {
            use super::*;

            struct Host {
                number: Rc<u64>,
                ledger: Ledger,
            }

            #[associated_property(reset = reset, $($options)*)]
            pub(self) impl Ext for Host {
                #[associated_property(take, mutable, or_try_init, peek, clear, $($list)*)]
                #[associated_property(on_cycle = Touchy(self.ledger.make(0)))]
                fn value(&self, scope: &Scope) -> Option<Touchy>;
            }

            fn listed(scope: &Scope) -> Entries {
                let row = |(host, value): (_, Touchy)| ($number_of(host), value.0.number);
                Entries(Host::list_value(scope).into_iter().map(row).collect())
            }

            fn run(seed: u64, injects: bool) {
                let (mut random, ledger) = (Random(seed), Ledger::default());
                let new = |number| Host { number: Rc::new(number), ledger: ledger.clone() };
                let fixed: [_; HOSTS] = array::from_fn(|number| new(number as u64));
                let mut mortal: [_; HOSTS] = array::from_fn(|number| Rc::new(new(number as u64)));
                let (mut scopes, mut models) = ([Scope::new(), Scope::new()], [Entries::default(), Entries::default()]);
                let mut panics = 0;
                for step in HOSTS as u64..scaled(4000) as u64 {
                    if random.below(2) == 0 {
                        scopes.swap(0, 1);
                        models.swap(0, 1);
                    }
                    let ([scope, other], [model, others]) = (&mut scopes, &mut models);
                    let (operation, index) = (operation(&mut random), random.below(HOSTS));
                    if let (Kill, true) = (operation, $dies) {
                        let dead = *mortal[index].number;
                        mortal[index] = Rc::new(new(step));
                        models.iter_mut().for_each(|model| _ = model.remove(dead));
                        continue;
                    }
                    let host = model!(@host $dies, &fixed[index], &*mortal[index]);
                    let (number, value) = (*host.number, || Touchy(ledger.make(step)));
                    let old = model.get(number);
                    FUSE.set(if injects { random.below(12) } else { usize::MAX });
                    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
                        match operation {
                            Set => {
                                host.set_value(Some(value()), scope);
                                model.put(number, step);
                            }
                            Remove => {
                                host.set_value(None, scope);
                                model.remove(number);
                            }
                            Take => assert_eq!(host.take_value(scope).map(|it| it.0.number), model.remove(number)),
                            Reset => assert_eq!(host.reset(scope), model.remove(number).iter().len()),
                            Initialise => {
                                let result = host.value_or_try_init(|_| Ok::<_, ()>(value()), scope);
                                assert_eq!(result.ok().map(|it| it.0.number), old.or(Some(step)));
                                model.put(number, old.unwrap_or(step));
                            }
                            FailToInitialise => {
                                let result = host.value_or_try_init(|_| Err(value()), scope);
                                assert_eq!(result.ok().map(|it| it.0.number), old);
                            }
                            Touch => assert_eq!(host.value_mut(scope).is_some(), old.is_some()),
                            Clear => {
                                let (count, living) = (Host::clear_value(scope), model.0.drain(..).len());
                                assert!(count == living || $dies && count > living);
                            }
                            Append => {
                                scope.append(other);
                                others.0.drain(..).for_each(|(host, value)| model.put(host, value));
                            }
                            Collect => {
                                assert!(scope.collect() == 0 || $dies);
                                let shown = format!("Scope {{ value: {} }}", model.0.len());
                                assert!(model.0.is_empty() || format!("{scope:?}") == shown);
                            }
                            Kill => assert_eq!(host.peek_value(scope).map(|it| it.0.number), old),
                        }
                        if injects && step % 16 == 0 {
                            drop(Host::list_value(scope));
                        }
                    }));
                    FUSE.set(usize::MAX);
                    if let Err(payload) = outcome {
                        assert!(payload.is::<()>(), "{operation:?} failed in step {step} of {seed}");
                        panics += 1;
                        // The operation may be half done, but it has left the other hosts alone.
                        let before = std::mem::replace(model, listed(scope));
                        let kept = |all: &Entries| Vec::from_iter(all.0.iter().copied().filter(|it| it.0 != number));
                        assert!(matches!(operation, Clear | Append) || kept(&before) == kept(model));
                        *others = listed(other);
                    }
                    assert_eq!([&listed(scope), &listed(other)], [&*model, &*others], "{operation:?}");
                }
                assert_eq!(panics > 0, injects);
                drop(scopes);
                assert_eq!(ledger.live(), 0);
            }

            #[test]
            fn a_scope_agrees_with_the_model() {
                (1..5).for_each(|seed| run(seed, false));
            }

            #[test]
            fn each_value_is_released_once_and_the_scope_stays_usable_after_panics() {
                (1..5).for_each(|seed| run(seed, true));
            }
        }
    };
    (@host true, $fixed:expr, $mortal:expr) => { { _ = $fixed; $mortal } };
    (@host false, $fixed:expr, $mortal:expr) => { $fixed };
}

model!(by_address: [] [list], |host: &Host| *host.number, dies: false);
model!(by_id: [id = Touchy(self.ledger.make(*self.number))] [list = Touchy], |id: Touchy| id.0.number, dies: false);
model!(by_allocation: [host = self.number] [list = Rc<u64>], |host: Rc<u64>| *host, dies: true);
