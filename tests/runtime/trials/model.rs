//! Random operations on the real table and on a plain map must read and release the same values.
//!
//! Each side has its own copy of every value. After each step the two must agree on how many
//! instances of each are alive, and on every strong count.

mod inline;

use std::any::Any;
use std::collections::HashMap;
use std::mem;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use assoc_runtime::{Key, Lent, Policy, collect, has_associations, policy, remove_all};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use self::inline::{IN_PLACE, STRONG, WEAK};
use crate::support::{Handle, Kind, Ledger, Tracked, alone, scaled};

type Value = Arc<Tracked>;

static ASSIGN: Key<Value, policy::Assign> = Key::new("assign");
static RETAIN_NONATOMIC: Key<Value, policy::RetainNonatomic> = Key::new("retain_nonatomic");
static COPY_NONATOMIC: Key<Value, policy::CopyNonatomic> = Key::new("copy_nonatomic");
static RETAIN: Key<Value, policy::RetainAtomic> = Key::new("retain");
static COPY: Key<Value, policy::CopyAtomic> = Key::new("copy");
/// Set on a host as it dies, to tell the model when a sweep has taken it.
static MARKER: Key<Value> = Key::new("marker");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Property {
    Key(Policy),
    Inline(Policy),
    /// With `mutable`, and changed through `x_mut`.
    InPlace(Policy),
}

const PROPERTIES: [Property; 8] = [
    Property::Key(Policy::Assign),
    Property::Key(Policy::RetainNonatomic),
    Property::Key(Policy::CopyNonatomic),
    Property::Key(Policy::RetainAtomic),
    Property::Key(Policy::CopyAtomic),
    Property::Inline(Policy::Assign),
    Property::Inline(Policy::RetainAtomic),
    Property::InPlace(Policy::RetainNonatomic),
];
const SLOTS: usize = 4;

/// Runs `$body` with the property's key, and with `$input` turned into what its setter takes.
macro_rules! with_key {
    ($property:expr, $value:expr, |$key:ident, $input:pat_param| $body:expr) => {
        match $property {
            Property::Key(Policy::Assign) => with_key!(@ $key = ASSIGN, $input = $value.clone(), $body),
            Property::Key(Policy::RetainNonatomic) => with_key!(@ $key = RETAIN_NONATOMIC, $input = $value.clone(), $body),
            Property::Key(Policy::RetainAtomic) => with_key!(@ $key = RETAIN, $input = $value.clone(), $body),
            Property::Key(Policy::CopyNonatomic) => with_key!(@ $key = COPY_NONATOMIC, $input = &**$value, $body),
            Property::Key(Policy::CopyAtomic) => with_key!(@ $key = COPY, $input = &**$value, $body),
            Property::Inline(Policy::Assign) => with_key!(@ $key = WEAK, $input = $value.clone(), $body),
            Property::InPlace(_) => with_key!(@ $key = IN_PLACE, $input = $value.clone(), $body),
            Property::Inline(_) => with_key!(@ $key = STRONG, $input = $value.clone(), $body),
        }
    };
    (@ $key:ident = $static:ident, $input:pat_param = $argument:expr, $body:expr) => {{
        let ($key, $input) = (&$static, $argument);
        $body
    }};
}

#[derive(Clone, Copy, Debug)]
enum Action {
    Make,
    Clone,
    Drop,
    Set,
    Get,
    Lend,
    EndLoan,
    Take,
    Replace,
    Remove,
    OrInit,
    Update,
    RemoveAll,
    Collect,
    RenewValue,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    action: Action,
    host: usize,
    value: usize,
    kind: Kind,
    property: Property,
}

/// An `Rc` stands for the cell that a loan shares.
enum Stored {
    Strong(Rc<Value>),
    Weak(Weak<Tracked>),
}

struct Host {
    kind: Kind,
    handles: Vec<Box<dyn Handle<Value>>>,
    guard: Option<Box<dyn Any>>,
    model: HashMap<Property, Stored>,
}

#[derive(Default)]
struct World {
    hosts: [Option<Host>; SLOTS],
    /// Pairs are the real thing, then the model's.
    values: Vec<(Value, Value)>,
    ledgers: Vec<(Ledger, Ledger)>,
    loans: Vec<(Lent<Value>, Rc<Value>)>,
    awaiting_sweep: Vec<(Ledger, HashMap<Property, Stored>)>,
    released_by_additions: usize,
}

impl Stored {
    fn new(property: Property, value: &Value, by_setter: bool) -> Self {
        let (Property::Key(policy) | Property::Inline(policy) | Property::InPlace(policy)) =
            property;
        match policy {
            Policy::Assign => Self::Weak(Arc::downgrade(value)),
            Policy::CopyNonatomic | Policy::CopyAtomic if by_setter => {
                Self::Strong(Rc::new(Arc::new(Tracked::clone(value))))
            }
            _ => Self::Strong(Rc::new(value.clone())),
        }
    }

    fn get(&self) -> Option<Value> {
        match self {
            Self::Strong(value) => Some(Value::clone(value)),
            Self::Weak(value) => value.upgrade(),
        }
    }
}

fn number(value: Option<Value>) -> Option<u64> {
    value.map(|value| value.number)
}

impl World {
    fn new_value(&mut self) -> (Value, Value) {
        let (number, real, model) =
            (self.ledgers.len() as u64, Ledger::default(), Ledger::default());
        let pair = (Arc::new(real.make(number)), Arc::new(model.make(number)));
        self.ledgers.push((real, model));
        pair
    }

    fn step(&mut self, step: Step) {
        match (step.action, &mut self.hosts[step.host]) {
            (Action::RenewValue, _) => self.values[step.value] = self.new_value(),
            (Action::EndLoan, _) if self.loans.is_empty() => {}
            (Action::EndLoan, _) => drop(self.loans.remove(step.value % self.loans.len())),
            (Action::Collect, _) => self.collect(),
            (Action::Make, _) | (_, None) => {
                self.kill(step.host);
                let handles = vec![step.kind.host(step.host as u64)];
                let guard = step.kind.guard(step.host as u64);
                self.hosts[step.host] =
                    Some(Host { kind: step.kind, handles, guard, model: HashMap::new() });
            }
            (Action::Clone, Some(host)) => host.handles.push(host.handles[0].duplicate()),
            (Action::Drop, Some(host)) if host.handles.len() > 1 => drop(host.handles.remove(0)),
            (Action::Drop, _) => self.kill(step.host),
            (_, Some(_)) => self.access(step),
        }
        self.compare();
    }

    fn collect(&mut self) {
        let released = self.awaiting_sweep.drain(..).count();
        assert_eq!(collect(), released + mem::take(&mut self.released_by_additions));
        for Host { handles, model, .. } in self.hosts.iter_mut().flatten() {
            model.retain(|_, stored| stored.get().is_some());
            assert_eq!(has_associations(&*handles[0]), !model.is_empty());
        }
    }

    fn kill(&mut self, slot: usize) {
        let Some(Host { kind, handles, guard, mut model }) = self.hosts[slot].take() else {
            return;
        };
        drop(guard);
        model.retain(|_, stored| stored.get().is_some());
        // Whether its dead links had been swept by now is open.
        if model.is_empty() {
            remove_all(&*handles[0]);
            self.awaiting_sweep.retain(|(marker, _)| marker.live() > 0);
        }
        if kind.is_swept() && !model.is_empty() {
            let marker = Ledger::default();
            MARKER.set(&*handles[0], Arc::new(marker.make(0)));
            self.awaiting_sweep.push((marker, model));
        } else if matches!(kind, Kind::GlobalId | Kind::LocalId) {
            remove_all(&*handles[0]);
        }
    }

    fn access(&mut self, Step { action, host, value, property, .. }: Step) {
        let Host { handles, model, .. } = self.hosts[host].as_mut().unwrap();
        let (host, (real, modelled)) = (&**handles.last().unwrap(), &self.values[value]);
        let old = number(model.get(&property).and_then(Stored::get));
        let mut store =
            |by_setter| model.insert(property, Stored::new(property, modelled, by_setter));
        match action {
            Action::Set => {
                with_key!(property, real, |key, input| key.set(host, input));
                store(true);
            }
            Action::Replace => {
                assert_eq!(
                    number(with_key!(property, real, |key, input| key.replace(host, input))),
                    old
                );
                store(true);
            }
            Action::OrInit => {
                let got =
                    with_key!(property, real, |key, _| key.get_or_init(host, || real.clone()));
                assert_eq!(got.number, old.unwrap_or(real.number));
                old.is_none().then(|| store(false));
            }
            Action::Update => {
                let keeps = old != Some(real.number);
                let update = |seen: Option<&Value>| {
                    assert_eq!(number(seen.cloned()), old);
                    keeps.then(|| real.clone())
                };
                let new = with_key!(property, real, |key, _| key.update(host, update));
                assert_eq!(number(new), keeps.then_some(real.number));
                let _ = if keeps { store(false) } else { model.remove(&property) };
            }
            Action::Take => {
                assert_eq!(number(with_key!(property, real, |key, _| key.take(host))), old);
                model.remove(&property);
            }
            Action::Remove => {
                with_key!(property, real, |key, _| key.remove(host));
                model.remove(&property);
            }
            Action::RemoveAll => {
                remove_all(host);
                model.clear();
            }
            Action::Lend => {
                let (lent, stored) = match value % 2 {
                    0 => (
                        RETAIN_NONATOMIC.lend(host),
                        model.get(&Property::Key(Policy::RetainNonatomic)),
                    ),
                    _ => (
                        COPY_NONATOMIC.lend(host),
                        model.get(&Property::Key(Policy::CopyNonatomic)),
                    ),
                };
                assert_eq!(lent.is_some(), stored.is_some());
                if let (Some(lent), Some(Stored::Strong(cell))) = (lent, stored) {
                    self.loans.push((lent, cell.clone()));
                }
            }
            _ => {
                assert_eq!(number(with_key!(property, real, |key, _| key.get(host))), old);
                assert_eq!(with_key!(property, real, |key, _| key.contains(host)), old.is_some());
            }
        }
        // A dead link counts until a sweep finds it.
        if model.values().all(|stored| stored.get().is_some()) {
            assert_eq!(has_associations(host), !model.is_empty());
        }

        // Only a write may release dead hosts: by adding a host, or by evicting an id's last owner.
        if !matches!(action, Action::Get | Action::Lend) {
            let before = self.awaiting_sweep.len();
            self.awaiting_sweep.retain(|(marker, _)| marker.live() > 0);
            if !matches!(action, Action::RemoveAll) {
                self.released_by_additions += before - self.awaiting_sweep.len();
            }
        }
    }

    fn compare(&self) {
        assert!(self.awaiting_sweep.iter().all(|(marker, _)| marker.live() == 1));
        for (real, model) in &self.ledgers {
            assert_eq!(real.live(), model.live());
        }
        let lent = self.loans.iter().map(|(real, model)| (&**real, &**model));
        for (real, model) in self.values.iter().map(|(real, model)| (real, model)).chain(lent) {
            assert_eq!(
                (real.number, Arc::strong_count(real)),
                (model.number, Arc::strong_count(model))
            );
        }
    }
}

fn run(steps: Vec<Step>) {
    let mut world = World::default();
    world.values = (0..SLOTS).map(|_| world.new_value()).collect();
    steps.into_iter().for_each(|step| world.step(step));
    (0..SLOTS).for_each(|slot| world.kill(slot));
    world.collect();
    world.loans.clear();
    world.values.clear();
    assert!(world.ledgers.iter().all(|(real, _)| real.live() == 0));
}

#[test]
fn the_table_agrees_with_a_plain_map() {
    use Action::*;
    const ACTIONS: &[Action] = &[
        Make, Clone, Drop, Drop, Set, Set, Set, Get, Get, Lend, Lend, EndLoan, Take, Replace,
        Remove, OrInit, Update, Update, RemoveAll, Collect, RenewValue, RenewValue,
    ];
    alone(|| {
        let kinds = [&Kind::ALL[..], &[Kind::GuardedId, Kind::GuardedLocalId]].concat();
        let parts = (select(ACTIONS), 0..SLOTS, 0..SLOTS, select(kinds), select(&PROPERTIES[..]));
        let step = parts.prop_map(|(action, host, value, kind, property)| Step {
            action,
            host,
            value,
            kind,
            property,
        });
        let config = Config {
            cases: scaled(1000) as u32,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        };
        let outcome = TestRunner::new(config).run(&prop::collection::vec(step, 0..300), |steps| {
            // A failed case leaves dead hosts behind.
            collect();
            run(steps);
            Ok(())
        });
        outcome.unwrap();
    });
}
