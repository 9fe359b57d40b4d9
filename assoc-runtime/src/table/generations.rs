//! All watched hosts in the order of their addition, and a cursor that moves up and down that list.
//!
//! The list is cut into *generations*, the youngest first, and those into blocks. So no change to it
//! moves more than a block.

use std::collections::VecDeque;
use std::mem;

use crate::record::RecordId;

const BLOCK: usize = 256;

#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub(super) struct Entry {
    pub(super) record: RecordId,
    pub(super) born: u32,
}

/// The oldest entry comes first. No block is empty.
type Generation = VecDeque<VecDeque<Entry>>;

pub(super) struct Generations {
    all: Vec<Generation>,
    len: usize,
    /// The last block that ran empty, as another generation will soon need one.
    spare: VecDeque<Entry>,
    /// It stands before this entry, and skips the youngest generation, which is due soon anyway.
    cursor: Position,
    is_towards_old: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Position {
    generation: usize,
    block: usize,
    index: usize,
}

impl Position {
    pub(super) const fn oldest_of(generation: usize) -> Self {
        Self { generation, block: 0, index: 0 }
    }
}

impl Generations {
    pub(super) const fn new() -> Self {
        Self {
            all: Vec::new(),
            len: 0,
            spare: VecDeque::new(),
            cursor: Position::oldest_of(1),
            is_towards_old: true,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The oldest entry of each generation that has any, with the generation's number.
    #[inline]
    pub(super) fn oldest(&self) -> impl Iterator<Item = (usize, Entry)> {
        let oldest = |generation: &Generation| generation.front()?.front().copied();
        self.all.iter().enumerate().filter_map(move |(number, all)| Some((number, oldest(all)?)))
    }

    pub(super) fn youngest_first(&self) -> impl Iterator<Item = RecordId> {
        self.all.iter().flat_map(|blocks| blocks.iter().flatten().rev()).map(|entry| entry.record)
    }

    pub(super) fn push(&mut self, generation: usize, entry: Entry) {
        if generation == self.all.len() {
            self.all.push(Generation::new());
        }
        let blocks = &mut self.all[generation];
        match blocks.back_mut().filter(|last| last.len() < BLOCK) {
            Some(last) => last.push_back(entry),
            None => {
                let mut block = mem::take(&mut self.spare);
                block.reserve_exact(if blocks.is_empty() { 1 } else { BLOCK });
                block.push_back(entry);
                blocks.push_back(block);
            }
        }
        self.len += 1;
    }

    pub(super) fn remove(&mut self, at: Position) {
        let (blocks, cursor) = (&mut self.all[at.generation], &mut self.cursor);
        let (block, has_cursor) = (&mut blocks[at.block], cursor.generation == at.generation);
        block.remove(at.index);
        self.len -= 1;
        cursor.index -=
            usize::from(has_cursor && cursor.block == at.block && cursor.index > at.index);
        if block.is_empty() {
            self.spare = blocks.remove(at.block).unwrap_or_default();
            cursor.block -= usize::from(has_cursor && cursor.block > at.block);
        } else if at.block > 0 && block.capacity() > 4 * block.len() + 16 {
            block.shrink_to_fit();
        }
    }

    pub(super) fn retain(&mut self, is_kept: impl Fn(RecordId) -> bool) {
        let mut kept = Self::new();
        for (number, blocks) in self.all.iter().enumerate() {
            kept.all.push(Generation::new());
            let entries = blocks.iter().flatten().filter(|entry| is_kept(entry.record));
            entries.for_each(|&entry| kept.push(number, entry));
        }
        *self = kept;
    }

    /// Steps over one entry and returns it, or else moves to another generation or turns.
    pub(super) fn advance_cursor(&mut self) -> Option<(Position, RecordId)> {
        let cursor = &mut self.cursor;
        let blocks = self.all.get(cursor.generation)?;
        let len_of = |block: usize| blocks.get(block).map_or(0, VecDeque::len);
        let index = match self.is_towards_old {
            true if cursor.index > 0 || cursor.block > 0 => {
                if cursor.index == 0 {
                    (cursor.block, cursor.index) = (cursor.block - 1, len_of(cursor.block - 1));
                }
                cursor.index -= 1;
                cursor.index
            }
            false if cursor.index < len_of(cursor.block) || cursor.block + 1 < blocks.len() => {
                if cursor.index == len_of(cursor.block) {
                    (cursor.block, cursor.index) = (cursor.block + 1, 0);
                }
                cursor.index += 1;
                cursor.index - 1
            }
            _ => {
                self.leave_generation();
                return None;
            }
        };
        Some((Position { index, ..*cursor }, blocks[cursor.block][index].record))
    }

    fn leave_generation(&mut self) {
        let generation = self.cursor.generation;
        match self.all.get(generation + 1) {
            Some(older) if self.is_towards_old => {
                self.cursor = Position { generation: generation + 1, block: older.len(), index: 0 };
            }
            _ if !self.is_towards_old && generation > 1 => {
                self.cursor = Position::oldest_of(generation - 1);
            }
            _ => self.is_towards_old = !self.is_towards_old,
        }
    }
}
