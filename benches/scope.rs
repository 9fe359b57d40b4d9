//! Writes two properties to every node of a tree, reads them and drops the table, beside two maps.
//! Then the same for `Rc` hosts in a scope with `host`, beside two weak maps. Last, `append` beside a set.

use std::alloc::System;
use std::collections::HashMap;
use std::hash::{self, BuildHasher};
use std::hint::black_box;
use std::rc::{Rc, Weak};
use std::time::Instant;

use assoc_runtime::{Scope, associated_property};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use weak_table::PtrWeakKeyHashMap;

/// A table allocates so seldom that counting does not show in its time.
#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

type Fold = foldhash::fast::RandomState;
type Sip = hash::RandomState;

const PASSES: usize = 15;
const NODES_PER_PASS: usize = 1_000_000;

/// With `PADDING`, the nodes of an array lie a power of two apart.
struct Node<const PADDING: usize> {
    children: Vec<Box<Self>>,
    _padding: [u8; PADDING],
}

#[associated_property]
pub(self) impl<const PADDING: usize> Annotated for Node<PADDING> {
    fn depth(&self, scope: &Scope) -> Option<u32>;
    fn weight(&self, scope: &Scope) -> Option<u64>;
}

impl<const PADDING: usize> Node<PADDING> {
    fn tree(size: usize) -> Self {
        let sizes = (0..3).map(|child| (size - 1 + child) / 3).filter(|&size| size > 0);
        Self {
            children: sizes.map(|size| Box::new(Self::tree(size))).collect(),
            _padding: [0; PADDING],
        }
    }

    fn walk<'a>(&'a self, depth: u32, visit: &mut impl FnMut(&'a Self, u32)) {
        visit(self, depth);
        self.children.iter().for_each(|child| child.walk(depth + 1, visit));
    }
}

/// Returns a checksum, and the bytes that the table held.
type Contender<Hosts> = fn(&Hosts) -> (u64, usize);

fn bytes(region: &Region<System>) -> usize {
    region.change().bytes_allocated - region.change().bytes_deallocated
}

fn in_scope<const PADDING: usize>(roots: &[Node<PADDING>]) -> (u64, usize) {
    let (region, mut scope, mut sum) = (Region::new(HEAP), Scope::new(), 0);
    for root in roots {
        root.walk(0, &mut |node, depth| {
            node.set_depth(Some(depth), &mut scope);
            node.set_weight(Some(7), &mut scope);
        });
    }
    for root in roots {
        root.walk(0, &mut |node, _| {
            sum += u64::from(node.depth(&scope).unwrap()) + node.weight(&scope).unwrap();
        });
    }
    (sum, bytes(&region))
}

fn in_maps<S: BuildHasher + Default, const PADDING: usize>(
    roots: &[Node<PADDING>],
) -> (u64, usize) {
    let (region, mut sum) = (Region::new(HEAP), 0);
    let mut depths = HashMap::<*const Node<PADDING>, u32, S>::default();
    let mut weights = HashMap::<*const Node<PADDING>, u64, S>::default();
    for root in roots {
        root.walk(0, &mut |node, depth| {
            depths.insert(node, depth);
            weights.insert(node, 7);
        });
    }
    for root in roots {
        root.walk(0, &mut |node, _| {
            sum += u64::from(depths[&(node as *const _)]) + weights[&(node as *const _)];
        });
    }
    (sum, bytes(&region))
}

#[associated_property(host = self)]
pub(self) impl Weakly for Rc<u64> {
    fn depth(&self, scope: &Scope) -> Option<u32>;
    fn weight(&self, scope: &Scope) -> Option<u64>;
}

/// A scope with `host`, or the two maps that it replaces.
trait WeakTable: Default {
    fn write(&mut self, host: &Rc<u64>);
    fn read(&self, host: &Rc<u64>) -> u64;
}

impl WeakTable for Scope<'_> {
    fn write(&mut self, host: &Rc<u64>) {
        host.set_depth(Some(**host as u32), self);
        host.set_weight(Some(7), self);
    }

    fn read(&self, host: &Rc<u64>) -> u64 {
        u64::from(host.depth(self).unwrap()) + host.weight(self).unwrap()
    }
}

type WeakMaps<S> = (PtrWeakKeyHashMap<Weak<u64>, u32, S>, PtrWeakKeyHashMap<Weak<u64>, u64, S>);

impl<S: BuildHasher + Default> WeakTable for WeakMaps<S> {
    fn write(&mut self, host: &Rc<u64>) {
        self.0.insert(host.clone(), **host as u32);
        self.1.insert(host.clone(), 7);
    }

    fn read(&self, host: &Rc<u64>) -> u64 {
        u64::from(*self.0.get(host).unwrap()) + self.1.get(host).unwrap()
    }
}

fn living<T: WeakTable>(hosts: &[Rc<u64>]) -> (u64, usize) {
    let (region, mut table) = (Region::new(HEAP), T::default());
    hosts.iter().for_each(|host| table.write(host));
    (hosts.iter().map(|host| table.read(host)).sum(), bytes(&region))
}

/// Each new host takes the place of the oldest of a thousand, which dies.
fn dying<T: WeakTable>(&hosts: &usize) -> (u64, usize) {
    let mut alive = Vec::from_iter((0..1000).map(Rc::new));
    let (region, mut table, mut sum) = (Region::new(HEAP), T::default(), 0);
    for number in 0..hosts {
        let host = Rc::new(number as u64);
        table.write(&host);
        sum += table.read(&host);
        alive[number % 1000] = host;
    }
    (sum, bytes(&region))
}

fn by_address<const PADDING: usize>(title: &str, nodes: usize, roots: &[Node<PADDING>]) {
    compare(title, nodes, roots, [in_scope, in_maps::<Fold, PADDING>, in_maps::<Sip, PADDING>]);
}

fn compare<H: ?Sized>(title: &str, nodes: usize, roots: &H, contenders: [Contender<H>; 3]) {
    let [(sum, our_bytes), (their_sum, their_bytes), _] = contenders.map(|run| run(roots));
    assert_eq!(sum, their_sum);
    let time = |run: Contender<H>| {
        let start = Instant::now();
        (0..NODES_PER_PASS / nodes).for_each(|_| _ = black_box(run(black_box(roots))));
        start.elapsed().as_nanos() as f64 / NODES_PER_PASS as f64
    };
    let passes = [(); PASSES].map(|()| contenders.map(time));
    let [ours, foldhash, std] = [0, 1, 2].map(|column| {
        let mut times = passes.map(|pass| pass[column]);
        times.sort_by(f64::total_cmp);
        times[PASSES / 2]
    });
    let (ratio, lead, memory) =
        (ours / foldhash, std / ours, our_bytes as f64 / their_bytes as f64);
    println!(
        "| {title} | {ours:.0} | {foldhash:.0} | {std:.0} | {ratio:.2} | {lead:.2} | {memory:.2} |"
    );
}

fn strided<const PADDING: usize>(nodes: usize) {
    let title = format!("An array of {nodes}, {} bytes apart", size_of::<Node<PADDING>>());
    by_address(&title, nodes, &Vec::from_iter((0..nodes).map(|_| Node::<PADDING>::tree(1))));
}

fn print_heading(subject: &str) {
    println!(
        "\n| Nanoseconds per {subject} | `Scope` | foldhash | std's hasher | Ours ÷ foldhash | std ÷ ours | Our memory ÷ theirs |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
}

#[associated_property(id = *self)]
pub(self) impl Numbered for u32 {
    fn rank(&self, scope: &Scope) -> Option<u32>;
}

/// Fills two scopes with this many ids each, and appends one to the other.
fn append_beside_set(ids: u32) {
    let start = Instant::now();
    let [mut ours, mut theirs] = [0, ids].map(|first| {
        let mut scope = Scope::new();
        for id in first..first + ids {
            id.set_rank(Some(id), &mut scope);
        }
        scope
    });
    let set = start.elapsed().as_nanos() / u128::from(2 * ids);
    let start = Instant::now();
    ours.append(&mut theirs);
    let append = start.elapsed().as_nanos() / u128::from(ids);
    assert_eq!(ids.rank(&ours), Some(ids));
    println!("| {ids} to as many | {set} | {append} |");
}

fn main() {
    print_heading("node");
    for nodes in [1000, 100_000, 1_000_000] {
        by_address(&format!("A tree of {nodes}"), nodes, &[Node::<0>::tree(nodes)]);
    }
    strided::<8>(100_000);
    strided::<232>(100_000);
    strided::<4072>(100_000);

    print_heading("host, beside `PtrWeakKeyHashMap`");
    for count in [1000, 100_000, 1_000_000] {
        let hosts = Vec::from_iter((0..count as u64).map(Rc::new));
        let contenders = [living::<Scope>, living::<WeakMaps<Fold>>, living::<WeakMaps<Sip>>];
        compare(&format!("{count} that live"), count, &hosts[..], contenders);
    }
    let contenders = [dying::<Scope>, dying::<WeakMaps<Fold>>, dying::<WeakMaps<Sip>>];
    compare("100000 in turn, 1000 alive at once", 100_000, &100_000, contenders);

    println!("\n| Nanoseconds per value | Set | `append` |\n|---|--:|--:|");
    for ids in [100_000, 2_600_000] {
        append_beside_set(ids);
    }
}
