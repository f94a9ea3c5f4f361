//! Channels: the state of a moving body, quantised to a few small integers.

use crate::{Bearing, Centimetres, DogMotion, Footing, Glance, Id, Stance, Thing, ToClient};

const THINGS: [Thing; 11] = [
    Thing::Treat,
    Thing::Ball,
    Thing::Lure,
    Thing::Hand,
    Thing::Butterfly,
    Thing::Delicacy,
    Thing::Mat,
    Thing::Bone,
    Thing::Rope,
    Thing::Frisbee,
    Thing::Bait,
];
const AVATAR: u32 = 0;
const DOG: u32 = 1;
const FIRST_THING: u32 = 2;
pub(super) const KIND_BITS: u32 = 6;

/// Anything that moves in view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Body {
    Avatar(Id),
    Dog(Id),
    Thing(Thing, Id),
}

/// A body's state that changes from tick to tick, such as its position, heading and pose, quantised to small integers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Channels(pub(super) [i16; 14]);

/// Returns, for a kind of body, how many bits each channel's change in one tick usually takes. The first list has the
/// channels that often change, and the second those that seldom do.
pub(super) fn layout(kind: u32) -> [&'static [u32]; 2] {
    match kind {
        AVATAR => [&[4, 4, 6], &[2, 2, 0]],
        DOG => [&[3, 3, 6, 1, 6, 3, 3, 4, 0], &[4, 0, 5, 4, 0]],
        _ => [&[3, 3, 3], &[]],
    }
}

impl Body {
    pub(super) fn kind_and_id(self) -> (u32, Id) {
        match self {
            Self::Avatar(id) => (AVATAR, id),
            Self::Dog(id) => (DOG, id),
            Self::Thing(thing, id) => (FIRST_THING + thing as u32, id),
        }
    }

    /// Returns the body with this kind and id, or None if the kind is not valid.
    pub(super) fn of(kind: u32, id: Id) -> Option<Self> {
        match kind {
            AVATAR => Some(Self::Avatar(id)),
            DOG => Some(Self::Dog(id)),
            _ => THINGS.get((kind - FIRST_THING) as usize).map(|thing| Self::Thing(*thing, id)),
        }
    }
}

impl Channels {
    pub fn avatar(Footing { centimetres: [x, z], turn }: Footing, bearing: Bearing) -> Self {
        let Bearing { glance: Glance { yaw, pitch }, is_driven_by_agent } = bearing;
        Self::padded([x, z, turn, yaw.into(), pitch.into(), is_driven_by_agent.into()])
    }

    pub fn dog(DogMotion { footing, stance, gaze, ears, carrying }: DogMotion) -> Self {
        let Footing { centimetres: [x, z], turn } = footing;
        let [gaze_x, gaze_y, gaze_z] = gaze.unwrap_or_default().0;
        let [blend, valence, arousal, side] = [stance.blend, stance.valence, stance.arousal, ears.1].map(i16::from);
        let edge = stance.edge.cast_signed();
        let phase = stance.phase.into();
        let height = ears.0.into();
        let flags = i16::from(gaze.is_some()) | i16::from(carrying) << 1;
        Self([x, z, turn, edge, phase, gaze_x, gaze_z, height, arousal, blend, valence, gaze_y, side, flags])
    }

    pub fn thing(place: Centimetres) -> Self {
        Self::padded(place.0)
    }

    fn padded<const N: usize>(first: [i16; N]) -> Self {
        Self(std::array::from_fn(|index| first.get(index).copied().unwrap_or_default()))
    }

    pub(super) fn footing(&self) -> Footing {
        Footing { centimetres: [self.0[0], self.0[1]], turn: self.0[2] }
    }

    pub(super) fn bearing(&self) -> Bearing {
        Bearing { glance: Glance { yaw: self.0[3] as i8, pitch: self.0[4] as i8 }, is_driven_by_agent: self.0[5] != 0 }
    }

    pub(super) fn dog_motion(&self) -> DogMotion {
        let [.., edge, phase, gaze_x, gaze_z, height, arousal, blend, valence, gaze_y, side, flags] = self.0;
        let [blend, valence, arousal] = [blend, valence, arousal].map(|level| level as i8);
        DogMotion {
            footing: self.footing(),
            stance: Stance { edge: edge.cast_unsigned(), phase: phase as u8, blend, valence, arousal },
            gaze: (flags & 1 != 0).then_some(Centimetres([gaze_x, gaze_y, gaze_z])),
            ears: (height as u8, side as i8),
            carrying: flags & 2 != 0,
        }
    }

    pub(super) fn thing_at(&self, kind: Thing, id: Id) -> ToClient {
        ToClient::ThingAt { kind, id, place: Centimetres([self.0[0], self.0[1], self.0[2]]) }
    }
}
