//! How each body has changed at each pace, encoded once for all who see it.

use courtyard_protocol::{Bits, Body, Channels};

/// Every tick, every second tick, and so on to every sixteenth. A pace goes by its logarithm, called its slowness.
pub(super) const PACES: usize = 5;

/// By the tableau's rows.
#[derive(Default)]
pub(super) struct Tracks {
    /// The tick that they have reached, and the one that they were at before.
    now: Option<u64>,
    pub previous: Option<u64>,
    /// No quicker pace is followed.
    least_slowness: u8,
    /// A bit for each pace at which there is anything to tell. Every frame reads many, so they are kept apart.
    pub news: Vec<u8>,
    /// For each pace, the change if it is short and is all the news, and otherwise nothing.
    pub short_changes: Vec<[Bits; PACES]>,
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

impl Tracks {
    pub fn start(&mut self, row: u32, channels: Channels) {
        let rows = self.marks.len().max(row as usize + 1);
        self.news.resize(rows, 0);
        self.short_changes.resize(rows, Default::default());
        self.changes.resize(rows, Default::default());
        self.marks.resize(rows, Default::default());
        (self.news[row as usize], self.changes[row as usize]) = Default::default();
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
        let (index, now) = (row as usize, self.now.unwrap_or_default());
        let start = self.bits.len();
        (self.news[index], self.changes[index]) = (0, Changes { start: start as u32, ends: [0; PACES + 1], revisions });
        for slowness in self.least_slowness.into()..PACES {
            if !self.is_due(row, slowness as u8) {
                break;
            }
            let mark = &mut self.marks[index][slowness];
            let (has_moved, before) = (mark.channels != *channels, self.bits.len());
            if has_moved {
                channels.encode_change(&mark.channels, body, slowness as u8, &mut self.bits);
                self.changes[index].ends[slowness + 1..].fill((self.bits.len() - start) as u8);
            }
            self.short_changes[index][slowness] = match self.bits[before..] {
                [change] if mark.revisions == revisions => change,
                _ => Bits::default(),
            };
            self.news[index] |= u8::from(has_moved || mark.revisions != revisions) << slowness;
            *mark = Mark { channels: *channels, revisions, moved: if has_moved { now } else { mark.moved } };
        }
    }

    /// Since the previous tick. It is empty if there is none.
    pub fn change(&self, row: u32, slowness: u8) -> &[Bits] {
        let (Changes { start, ends, .. }, pace) = (&self.changes[row as usize], usize::from(slowness));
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
