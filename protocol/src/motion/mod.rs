//! [`ToClient::Motion`]: all that has moved, as differences from what the client last heard.
//!
//! The server gives each body in a client's view a slot. The bits hold a record for some slots, in rising order:
//!
//! 1. how many slots are passed over, as a number of order 0;
//! 2. a flag, and if it is set, 3 bits for the logarithm of the body's pace, and a flag for a body that is new to the
//!    slot. A new one has 6 bits of kind, 6 bits for the length of its id less one, and the id. Its channels start at 0;
//! 3. the change in each usual channel; a flag, and if it is set, the change in each of the others.
//!
//! A change is a flag, and if it is set, a number for 1, -1, 2, -2 and so on, which wraps round at 16 bits. Its order
//! is the channel's own, raised by that logarithm for x and z.

mod bits;
mod channels;
#[cfg(test)]
mod tests;

use bits::{Reader, Writer};
pub use channels::{Body, Channels};
use channels::{KIND_BITS, layout};

use crate::{Bearing, DogMotion, Envelope, Footing, Id, ToClient};

const MOST_SLOTS: usize = 1 << 20;
const PACE_BITS: u32 = 3;
const ID_LENGTH_BITS: u32 = 6;

/// What a client has heard of one slot.
#[derive(Clone, Copy, Debug, Default)]
pub struct Told {
    channels: Channels,
    /// The logarithm of the pace. None for a body that it has not heard of.
    slowness: Option<u8>,
}

/// Writes one [`ToClient::Motion`].
#[derive(Default)]
pub struct Packer {
    writer: Writer,
    next_slot: usize,
}

impl Packer {
    /// Adds a body unless it is as it was told. Slots must rise. Its pace is 2 to the power of `slowness`, which is under 8.
    #[inline]
    pub fn pack(&mut self, slot: usize, body: Body, told: &mut Told, channels: &Channels, slowness: u8) {
        if told.slowness.is_some() && told.channels == *channels {
            return;
        }
        let (writer, (kind, id)) = (&mut self.writer, body.kind_and_id());
        writer.number((slot - std::mem::replace(&mut self.next_slot, slot + 1)) as u32, 0);
        if writer.flag(told.slowness != Some(slowness)) {
            writer.bits(slowness.into(), PACE_BITS);
            if writer.flag(told.slowness.is_none()) {
                let length = id.checked_ilog2().unwrap_or_default() + 1;
                writer.bits(kind | (length - 1) << KIND_BITS, KIND_BITS + ID_LENGTH_BITS);
                writer.bits(id as u32, length.min(32));
                writer.bits((id >> 32) as u32, length.saturating_sub(32));
            }
        }
        let ([usual, seldom], before, after) = (layout(kind), &told.channels.0, &channels.0);
        for (index, order) in usual.iter().enumerate() {
            write_change(writer, after[index].wrapping_sub(before[index]), raised(*order, index, slowness));
        }
        if writer.flag(before.iter().zip(after).skip(usual.len()).any(|(before, after)| before != after)) {
            for (index, order) in (usual.len()..).zip(seldom) {
                write_change(writer, after[index].wrapping_sub(before[index]), *order);
            }
        }
        *told = Told { channels: *channels, slowness: Some(slowness) };
    }

    /// None if nothing has moved.
    pub fn finish(self) -> Option<ToClient> {
        (self.next_slot > 0).then(|| ToClient::Motion(self.writer.finish()))
    }
}

fn raised(order: u32, channel: usize, slowness: u8) -> u32 {
    order + if channel < 2 { u32::from(slowness) } else { 0 }
}

#[inline]
fn write_change(writer: &mut Writer, change: i16, order: u32) {
    if writer.flag(change != 0) {
        writer.number(2 * (u32::from(change.unsigned_abs()) - 1) + u32::from(change < 0), order);
    }
}

fn read_change(reader: &mut Reader, order: u32) -> Option<i16> {
    if !reader.flag()? {
        return Some(0);
    }
    let number = reader.number(order)?;
    let size = (number / 2 + 1) as i16;
    Some(if number % 2 == 1 { size.wrapping_neg() } else { size })
}

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    kind: u32,
    id: Id,
    slowness: u8,
    channels: Channels,
}

/// Turns [`ToClient::Motion`] into the messages that it stands for. It must be shown every frame of one connection.
#[derive(Clone, Debug, Default)]
pub struct Unpacker {
    slots: Vec<Slot>,
}

#[derive(Default)]
struct Unpacked {
    avatar_paces: Vec<(Id, u8)>,
    dog_paces: Vec<(Id, u8)>,
    avatars: Vec<(Id, Footing)>,
    dogs: Vec<(Id, DogMotion)>,
    bearings: Vec<(Id, Bearing)>,
    things: Vec<ToClient>,
}

impl Unpacker {
    /// The same frame with its motion spelled out. Damaged bits give wrong places, or none, and never a panic.
    pub fn unpack(&mut self, frame: Vec<Envelope<ToClient>>) -> Vec<Envelope<ToClient>> {
        let mut plain = Vec::with_capacity(frame.len() + 4);
        for envelope in frame {
            let ToClient::Motion(bytes) = &envelope.message else {
                plain.push(envelope);
                continue;
            };
            let (mut reader, mut next_slot, mut unpacked) = (Reader::new(bytes), 0, Unpacked::default());
            while self.read_record(&mut reader, &mut next_slot, &mut unpacked).is_some() {}
            plain.extend(unpacked.messages().map(Envelope::from));
        }
        plain
    }

    fn read_record(&mut self, reader: &mut Reader, next_slot: &mut usize, unpacked: &mut Unpacked) -> Option<()> {
        let index = Some(*next_slot + reader.number(0)? as usize).filter(|index| *index < MOST_SLOTS)?;
        *next_slot = index + 1;
        self.slots.resize(self.slots.len().max(index + 1), Slot::default());
        let (slot, mut is_new) = (&mut self.slots[index], false);
        let mut slowness = slot.slowness;
        if reader.flag()? {
            (slowness, is_new) = (reader.bits(PACE_BITS)? as u8, reader.flag()?);
        }
        if is_new {
            let (kind, length) = (reader.bits(KIND_BITS)?, reader.bits(ID_LENGTH_BITS)? + 1);
            let id = Id::from(reader.bits(length.min(32))?) | Id::from(reader.bits(length.saturating_sub(32))?) << 32;
            *slot = Slot { kind, id, ..Slot::default() };
        }
        let (before, [usual, seldom]) = (*slot, layout(slot.kind));
        slot.slowness = slowness;
        for (index, (channel, order)) in slot.channels.0.iter_mut().zip(usual).enumerate() {
            *channel = channel.wrapping_add(read_change(reader, raised(*order, index, slowness))?);
        }
        if reader.flag()? {
            for (channel, order) in slot.channels.0[usual.len()..].iter_mut().zip(seldom) {
                *channel = channel.wrapping_add(read_change(reader, *order)?);
            }
        }
        unpacked.note(&before, slot, is_new);
        Some(())
    }
}

impl Unpacked {
    fn note(&mut self, before: &Slot, &Slot { kind, id, slowness, channels }: &Slot, is_new: bool) {
        let pace = (slowness != before.slowness).then_some((id, 1 << slowness));
        match Body::of(kind, id) {
            Some(Body::Avatar(_)) => {
                let (footing, bearing) = (channels.footing(), channels.bearing());
                self.avatar_paces.extend(pace);
                self.avatars.extend((is_new || footing != before.channels.footing()).then_some((id, footing)));
                self.bearings.extend((bearing != before.channels.bearing()).then_some((id, bearing)));
            }
            Some(Body::Dog(_)) => {
                self.dog_paces.extend(pace);
                self.dogs.push((id, channels.dog_motion()));
            }
            Some(Body::Thing(thing, _)) => self.things.push(channels.thing_at(thing, id)),
            None => {}
        }
    }

    fn messages(self) -> impl Iterator<Item = ToClient> {
        let Self { avatar_paces: avatars, dog_paces: dogs, .. } = self;
        let lists = [
            (!avatars.is_empty() || !dogs.is_empty()).then_some(ToClient::Paces { avatars, dogs }),
            (!self.avatars.is_empty()).then_some(ToClient::AvatarsMove(self.avatars)),
            (!self.dogs.is_empty()).then_some(ToClient::DogsMove(self.dogs)),
            (!self.bearings.is_empty()).then_some(ToClient::Bearings(self.bearings)),
        ];
        lists.into_iter().flatten().chain(self.things)
    }
}
