//! Delta compression: how each body has changed since it was last sent. A change is encoded once for each pace, or
//! rate of updates, and then copied into the frame of every client who sees the body at that pace.

use courtyard_protocol::internal::{Bits, Body, Channels, ShortChange};

/// Every tick, every second tick, and so on to every sixteenth. A pace goes by its logarithm, called its slowness.
pub(super) const PACES: usize = 5;

pub(super) const SHORT_NEWS: u8 = 1;
pub(super) const LONG_NEWS: u8 = 2;

/// Where to look for the news of one row at one pace.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key(u32);

impl Key {
    /// These two have no row. The first never has news, and the second always has long news.
    pub const NEVER: Self = Self(0);
    pub const ALWAYS: Self = Self(1);

    pub fn new(row: u32, slowness: u8) -> Self {
        Self(2 + row * PACES as u32 + u32::from(slowness))
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// By the snapshot's rows.
#[derive(Default)]
pub(super) struct Deltas {
    /// The tick that they have reached, and the one that they were at before.
    now: Option<u64>,
    pub previous: Option<u64>,
    /// No quicker pace is followed.
    least_slowness: u8,
    /// By key: whether there is nothing to tell, a short change alone, or more. Every frame reads many, so they
    /// are kept apart.
    pub news: Vec<u8>,
    pub short_changes: Vec<ShortChange>,
    changes: Vec<Changes>,
    bits: Vec<Bits>,
    marks: Vec<[Mark; PACES]>,
}

#[derive(Clone, Copy, Default)]
struct Changes {
    /// Where they start among the bits, and for each pace, how far on from there its own ends.
    start: u32,
    ends: [u8; PACES + 1],
    revisions: [u16; 2],
}

/// A body at its latest turn at one pace.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    pub channels: Channels,
    revisions: [u16; 2],
    /// The tick at which its channels last changed.
    pub moved: u64,
}

impl Deltas {
    pub fn start(&mut self, row: u32, channels: Channels) {
        let rows = self.marks.len().max(row as usize + 1);
        self.news.resize(Key::new(rows as u32, 0).index(), 0);
        self.news[Key::ALWAYS.index()] = LONG_NEWS;
        self.short_changes.resize(self.news.len(), ShortChange::default());
        self.changes.resize(rows, Default::default());
        self.marks.resize(rows, Default::default());
        self.news[Key::new(row, 0).index()..][..PACES].fill(0);
        self.changes[row as usize] = Changes::default();
        self.marks[row as usize] = [Mark { channels, ..Mark::default() }; PACES];
    }

    /// Returns whether this is another tick. A body that moves between two ticks is followed at the second.
    pub fn begin(&mut self, now: u64, least_slowness: u8) -> bool {
        let is_new = self.now != Some(now);
        if is_new {
            self.previous = self.now.replace(now);
            self.least_slowness = least_slowness;
            self.bits.clear();
        }
        is_new
    }

    /// Whether a row has its turn in this tick. A turn at one pace is a turn at every quicker one.
    pub fn is_due(&self, row: u32, slowness: u8) -> bool {
        let turn = |tick: Option<u64>| tick.map(|tick| tick.wrapping_add(row.into()) >> slowness);
        turn(self.previous) != turn(self.now)
    }

    pub fn follow(&mut self, row: u32, body: Body, channels: &Channels, revisions: [u16; 2]) {
        let index = row as usize;
        let now = self.now.unwrap_or_default();
        let start = self.bits.len();
        let first_key = Key::new(row, 0).index();
        self.news[first_key..][..PACES].fill(0);
        self.changes[index] = Changes { start: start as u32, ends: [0; PACES + 1], revisions };
        for slowness in self.least_slowness.into()..PACES {
            if !self.is_due(row, slowness as u8) {
                break;
            }
            let mark = &mut self.marks[index][slowness];
            let has_moved = mark.channels != *channels;
            let before = self.bits.len();
            if has_moved {
                channels.encode_change(&mark.channels, body, slowness as u8, &mut self.bits);
                self.changes[index].ends[slowness + 1..].fill((self.bits.len() - start) as u8);
            }
            let short = ShortChange::of(&self.bits[before..]).filter(|_| mark.revisions == revisions);
            self.short_changes[first_key + slowness] = short.unwrap_or_default();
            self.news[first_key + slowness] = match short {
                Some(_) => SHORT_NEWS,
                None => LONG_NEWS * u8::from(has_moved || mark.revisions != revisions),
            };
            *mark = Mark { channels: *channels, revisions, moved: if has_moved { now } else { mark.moved } };
        }
    }

    /// Since the previous tick. It is empty if there is none.
    pub fn change(&self, row: u32, slowness: u8) -> &[Bits] {
        let Changes { start, ends, .. } = &self.changes[row as usize];
        let pace = usize::from(slowness);
        &self.bits[*start as usize..][ends[pace].into()..ends[pace + 1].into()]
    }

    /// As they were at the start of the tick.
    pub fn revisions(&self, row: u32) -> [u16; 2] {
        self.changes[row as usize].revisions
    }

    pub fn mark(&self, row: u32, slowness: u8) -> &Mark {
        &self.marks[row as usize][usize::from(slowness)]
    }
}
