//! The hosts of one table that have a listed property, in the order in which they got it.

use std::any::Any;
use std::collections::BTreeMap;
use std::ops::Range;

use parking_lot::Mutex;

use super::shard::Locator;

/// The members are cut into chunks of at most this many. No call under the lock moves or visits
/// more than one, so a long list holds up nobody.
pub(crate) const CHUNK: usize = 128;

/// A host's number in the order. None is used twice.
pub(crate) type Place = u64;

/// Hosts that were alive.
pub(crate) type Upgraded<Strong> = Vec<(Locator, Strong)>;

pub(super) struct List<Weak, Strong> {
    members: Mutex<Members<Weak>>,
    upgrade: fn(&Weak) -> Option<Strong>,
}

struct Members<Weak> {
    len: usize,
    next: Place,
    /// By the first place that each has had. None is empty.
    chunks: BTreeMap<Place, Vec<Member<Weak>>>,
}

struct Member<Weak> {
    place: Place,
    locator: Locator,
    weak: Weak,
}

/// A list of any type.
pub(crate) trait AnyList {
    fn as_any(&self) -> &dyn Any;
    fn remove(&self, place: Place);
    /// The number of members, and all places that have been given out.
    fn extent(&self) -> (usize, Range<Place>);
    /// Adds the next chunk of `places` to an [`Upgraded`], and says whether there was one. That must
    /// have room, so that the allocator does not run under the lock.
    fn upgrade_chunk(&self, places: &mut Range<Place>, upgraded: &mut dyn Any) -> bool;
}

impl<Weak, Strong> List<Weak, Strong> {
    pub(super) fn new(upgrade: fn(&Weak) -> Option<Strong>) -> Self {
        Self { members: Mutex::new(Members { len: 0, next: 0, chunks: BTreeMap::new() }), upgrade }
    }

    pub(super) fn push(&self, locator: Locator, weak: Weak) -> Place {
        let Members { len, next, chunks } = &mut *self.members.lock();
        let (place, member) = (*next, Member { place: *next, locator, weak });
        (*len, *next) = (*len + 1, place + 1);
        match chunks.last_entry() {
            Some(last) if last.get().len() < CHUNK => last.into_mut().push(member),
            _ => _ = chunks.insert(place, vec![member]),
        }
        place
    }
}

impl<Weak: 'static, Strong: 'static> AnyList for List<Weak, Strong> {
    fn as_any(&self) -> &dyn Any {
        self
    }

    fn remove(&self, place: Place) {
        let Members { len, chunks, .. } = &mut *self.members.lock();
        *len -= 1;
        // Most hosts that leave are young.
        let (first, chunk) = match chunks.last_entry() {
            Some(last) if *last.key() <= place => (*last.key(), last.into_mut()),
            _ => {
                chunks.range_mut(..=place).next_back().map(|it| (*it.0, it.1)).expect("it has one")
            }
        };
        chunk.remove(chunk.iter().rposition(|it| it.place == place).expect("it has not left yet"));
        if chunk.is_empty() {
            chunks.remove(&first);
        } else if 4 * chunk.len() + 16 < chunk.capacity() {
            chunk.shrink_to_fit();
        }
    }

    fn extent(&self) -> (usize, Range<Place>) {
        let Members { len, next, .. } = *self.members.lock();
        (len, 0..next)
    }

    fn upgrade_chunk(&self, places: &mut Range<Place>, upgraded: &mut dyn Any) -> bool {
        let Members { chunks, .. } = &*self.members.lock();
        let chunk = chunks.range(places.clone()).next();
        let (Some((first, chunk)), Some(upgraded)) =
            (chunk, upgraded.downcast_mut::<Upgraded<Strong>>())
        else {
            return false;
        };
        let members = chunk.iter().take_while(|member| member.place < places.end);
        upgraded.extend(members.filter_map(|it| Some((it.locator, (self.upgrade)(&it.weak)?))));
        places.start = first + 1;
        true
    }
}
