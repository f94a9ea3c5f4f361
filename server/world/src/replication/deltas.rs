//! Delta compression: how each body has changed since it was last sent. A change is encoded once for each update tier,
//! and then copied into the frame of every client that sees the body at that tier.

use courtyard_protocol::internal::{Bits, Body, Channels, ShortChange};

use super::snapshot::ATTRIBUTES;

/// The number of update tiers. A body at tier n is sent once in 2^n ticks: from every tick to every sixteenth.
pub(super) const TIERS: usize = 5;

/// Marks a body's change in one tick as only a move, and small enough to fit a [`ShortChange`].
pub(super) const SHORT_CHANGE: u8 = 1;
/// Marks a body's change in one tick as too large for a [`ShortChange`], or as including more than a move.
pub(super) const LONG_CHANGE: u8 = 2;

/// An index into the tables of [`Deltas`], which stands for one body's row of the snapshot at one update rate, or tier.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key(u32);

impl Key {
    /// A key that stands for no body, and never has a change. Vacant slots in a client's view use it.
    pub const NEVER: Self = Self(0);
    /// A key that stands for no body, and always has a long change. It forces a slot in a client's view to be examined
    /// in full.
    pub const ALWAYS: Self = Self(1);

    pub fn new(row: u32, tier: u8) -> Self {
        Self(2 + row * TIERS as u32 + u32::from(tier))
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The encoded change to each body in this tick, for each update rate, or tier, at which clients may be sent that body.
#[derive(Default)]
pub(super) struct Deltas {
    /// The tick whose state the deltas lead to.
    now: Option<u64>,
    /// The tick for which deltas were last encoded before the present ones.
    pub previous: Option<u64>,
    /// The lowest update tier for which changes are encoded in this tick. At tier n, a body is sent once in 2^n ticks.
    fastest_tier: u8,
    /// The kind of change for each [`Key`]: 0 for none, [`SHORT_CHANGE`] or [`LONG_CHANGE`]. Every frame reads many of
    /// these, so they have a compact array of their own.
    pub change_kinds: Vec<u8>,
    pub short_changes: Vec<ShortChange>,
    encoded: Vec<EncodedRow>,
    bits: Vec<Bits>,
    baselines: Vec<[Baseline; TIERS]>,
}

/// Where one body's encoded changes for this tick lie in [`Deltas::bits`].
#[derive(Clone, Copy, Default)]
struct EncodedRow {
    /// The index in [`Deltas::bits`] at which this body's encoded changes begin.
    start: u32,
    /// Offsets from `start`: the body's change at update tier n lies between entries n and n + 1.
    ends: [u8; TIERS + 1],
    revisions: [u16; ATTRIBUTES],
}

/// A body's state when it was last sent at one update rate. The next change at that rate is encoded relative to this.
#[derive(Clone, Copy, Default)]
pub(super) struct Baseline {
    pub channels: Channels,
    revisions: [u16; ATTRIBUTES],
    /// The tick at which the body's position or pose last changed.
    pub moved: u64,
}

impl Deltas {
    /// Starts to track the changes of a body that has just been given this row of the snapshot.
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

    /// Prepares to encode the changes for tick `now`, and returns false if that tick was already begun. A move made
    /// after a tick's changes were encoded goes into the next tick's.
    pub fn begin_tick(&mut self, now: u64, fastest_tier: u8) -> bool {
        let is_new = self.now != Some(now);
        if is_new {
            self.previous = self.now.replace(now);
            self.fastest_tier = fastest_tier;
            self.bits.clear();
        }
        is_new
    }

    /// Whether this is a tick in which a body is sent to clients that get it once in 2^`tier` ticks. If so, it is also
    /// due at every lower tier.
    pub fn is_due(&self, row: u32, tier: u8) -> bool {
        let turn = |tick: Option<u64>| tick.map(|tick| tick.wrapping_add(row.into()) >> tier);
        turn(self.previous) != turn(self.now)
    }

    /// Encodes a body's change since it was last sent, for each update rate that is due in this tick, and keeps its
    /// present state as the base for the next change.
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

    /// Returns the encoded change in this tick of the body in `row`, for clients that get it once in 2^`tier` ticks. It
    /// is empty if the body has not moved.
    pub fn change(&self, row: u32, tier: u8) -> &[Bits] {
        let EncodedRow { start, ends, .. } = &self.encoded[row as usize];
        let tier = usize::from(tier);
        &self.bits[*start as usize..][ends[tier].into()..ends[tier + 1].into()]
    }

    /// Returns the change counters of a body's seldom-changing attributes, such as its look, as they were when this
    /// tick was encoded.
    pub fn revisions(&self, row: u32) -> [u16; ATTRIBUTES] {
        self.encoded[row as usize].revisions
    }

    pub fn baseline(&self, row: u32, tier: u8) -> &Baseline {
        &self.baselines[row as usize][usize::from(tier)]
    }
}
