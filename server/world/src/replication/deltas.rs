//! Delta compression: how each body has changed since it was last sent. A change is encoded once for each update tier,
//! and then copied into the frame of every client that sees the body at that tier.

use courtyard_protocol::internal::{Bits, Body, Channels, ShortChange};

use super::snapshot::ATTRIBUTES;

/// The number of update tiers. A body at tier n is sent once in 2^n ticks: from every tick to every sixteenth.
pub(super) const TIERS: usize = 5;

/// The kinds of change besides none. A short change fits a [`ShortChange`], and a long one is anything else.
pub(super) const SHORT_CHANGE: u8 = 1;
pub(super) const LONG_CHANGE: u8 = 2;

/// The index of one row at one tier, in the tables of [`Deltas`].
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key(u32);

impl Key {
    /// Two keys that have no row. The first never has a change, and the second always has a long one.
    pub const NEVER: Self = Self(0);
    pub const ALWAYS: Self = Self(1);

    pub fn new(row: u32, tier: u8) -> Self {
        Self(2 + row * TIERS as u32 + u32::from(tier))
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// This tick's change to each of the snapshot's rows, at each tier.
#[derive(Default)]
pub(super) struct Deltas {
    /// The tick that the deltas lead to, and the tick that they lead from.
    now: Option<u64>,
    pub previous: Option<u64>,
    /// The fastest tier that is encoded.
    fastest_tier: u8,
    /// The kind of change for each key: 0, [`SHORT_CHANGE`] or [`LONG_CHANGE`]. Every frame reads many, so they are
    /// kept apart.
    pub change_kinds: Vec<u8>,
    pub short_changes: Vec<ShortChange>,
    encoded: Vec<EncodedRow>,
    bits: Vec<Bits>,
    baselines: Vec<[Baseline; TIERS]>,
}

/// Where one row's changes of this tick lie among the encoded bits.
#[derive(Clone, Copy, Default)]
struct EncodedRow {
    /// The index of the row's first bits, and for each tier, how far on from there its bits end.
    start: u32,
    ends: [u8; TIERS + 1],
    revisions: [u16; ATTRIBUTES],
}

/// A body as it was last sent at one tier. The next delta is from this.
#[derive(Clone, Copy, Default)]
pub(super) struct Baseline {
    pub channels: Channels,
    revisions: [u16; ATTRIBUTES],
    /// The tick at which its channels last changed.
    pub moved: u64,
}

impl Deltas {
    /// Starts to track a body that has been given this row.
    pub fn add_row(&mut self, row: u32, channels: Channels) {
        let rows = self.baselines.len().max(row as usize + 1);
        self.change_kinds.resize(Key::new(rows as u32, 0).index(), 0);
        self.change_kinds[Key::ALWAYS.index()] = LONG_CHANGE;
        self.short_changes.resize(self.change_kinds.len(), ShortChange::default());
        self.encoded.resize(rows, Default::default());
        self.baselines.resize(rows, Default::default());
        self.change_kinds[Key::new(row, 0).index()..][..TIERS].fill(0);
        self.encoded[row as usize] = EncodedRow::default();
        self.baselines[row as usize] = [Baseline { channels, ..Baseline::default() }; TIERS];
    }

    /// Starts on a tick, and returns whether it is a new one. A body that moves between two ticks is encoded at the
    /// second.
    pub fn begin_tick(&mut self, now: u64, fastest_tier: u8) -> bool {
        let is_new = self.now != Some(now);
        if is_new {
            self.previous = self.now.replace(now);
            self.fastest_tier = fastest_tier;
            self.bits.clear();
        }
        is_new
    }

    /// Whether a row is sent at a tier in this tick. It is then also sent at every faster tier.
    pub fn is_due(&self, row: u32, tier: u8) -> bool {
        let turn = |tick: Option<u64>| tick.map(|tick| tick.wrapping_add(row.into()) >> tier);
        turn(self.previous) != turn(self.now)
    }

    /// Encodes a body's change from its baseline at each tier that is due, and makes its present state the new baseline.
    pub fn encode(&mut self, row: u32, body: Body, channels: &Channels, revisions: [u16; ATTRIBUTES]) {
        let index = row as usize;
        let now = self.now.unwrap_or_default();
        let start = self.bits.len();
        let first_key = Key::new(row, 0).index();
        self.change_kinds[first_key..][..TIERS].fill(0);
        self.encoded[index] = EncodedRow { start: start as u32, ends: [0; TIERS + 1], revisions };
        for tier in self.fastest_tier.into()..TIERS {
            if !self.is_due(row, tier as u8) {
                break;
            }
            let baseline = &mut self.baselines[index][tier];
            let has_moved = baseline.channels != *channels;
            let before = self.bits.len();
            if has_moved {
                channels.encode_change(&baseline.channels, body, tier as u8, &mut self.bits);
                self.encoded[index].ends[tier + 1..].fill((self.bits.len() - start) as u8);
            }
            let short = if baseline.revisions == revisions { ShortChange::of(&self.bits[before..]) } else { None };
            self.short_changes[first_key + tier] = short.unwrap_or_default();
            self.change_kinds[first_key + tier] = match short {
                Some(_) => SHORT_CHANGE,
                None if has_moved || baseline.revisions != revisions => LONG_CHANGE,
                None => 0,
            };
            *baseline =
                Baseline { channels: *channels, revisions, moved: if has_moved { now } else { baseline.moved } };
        }
    }

    /// Returns a row's encoded change at a tier. It is empty if there is none.
    pub fn change(&self, row: u32, tier: u8) -> &[Bits] {
        let EncodedRow { start, ends, .. } = &self.encoded[row as usize];
        let tier = usize::from(tier);
        &self.bits[*start as usize..][ends[tier].into()..ends[tier + 1].into()]
    }

    /// Returns the revisions of a row's attributes, as they were at the start of the tick.
    pub fn revisions(&self, row: u32) -> [u16; ATTRIBUTES] {
        self.encoded[row as usize].revisions
    }

    pub fn baseline(&self, row: u32, tier: u8) -> &Baseline {
        &self.baselines[row as usize][usize::from(tier)]
    }
}
