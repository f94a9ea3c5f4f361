use glam::{Vec2, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{Centimetres, Glance, Stance, Thing};

fn unpacked(unpacker: &mut Unpacker, packer: Packer) -> Vec<ToClient> {
    let frame = Vec::from_iter(packer.finish().map(Envelope::from));
    unpacker.unpack(frame).into_iter().map(|envelope| envelope.message).collect()
}

#[test]
fn a_released_stream_keeps_its_bytes_and_its_meaning() {
    let bearing = Bearing { glance: Glance::new(0.5, -0.2), is_driven_by_agent: true };
    let [start, step] = [1.0, 1.1].map(|x| Footing::new(Vec2::new(x, -2.0), 0.5));
    let stance = Stance { edge: 700, phase: 9, blend: -3, valence: 20, arousal: -100 };
    let place = Centimetres::new(Vec3::new(1.0, 1.45, -3.0));
    let motion = DogMotion { footing: start, stance, gaze: Some(place), ears: (255, -127), carrying: true };
    let mut unpacker = Unpacker::default();
    let mut packer = Packer::default();
    packer.restate(0, Body::Avatar(1 << 40), true, &Channels::avatar(start, bearing), 0);
    packer.restate(1, Body::Dog(3), true, &Channels::dog(motion), 2);
    packer.restate(7, Body::Thing(Thing::Delicacy, 0), true, &Channels::thing(place), 0);
    let first = packer.finish().unwrap();
    assert_eq!(first, ToClient::Motion(GOLDEN.into()));
    assert_eq!(
        unpacker.unpack(vec![first.into()]),
        [
            ToClient::Paces { avatars: vec![], dogs: vec![(3, 4)] },
            ToClient::AvatarsMove(vec![(1 << 40, start)]),
            ToClient::DogsMove(vec![(3, motion)]),
            ToClient::Bearings(vec![(1 << 40, bearing)]),
            ToClient::ThingAt { kind: Thing::Delicacy, id: 0, place },
        ]
        .map(Envelope::from)
    );

    let mut packer = Packer::default();
    let mut change = Vec::new();
    Channels::avatar(step, bearing).encode_change(&Channels::avatar(start, bearing), Body::Avatar(0), 0, &mut change);
    packer.change(0, &change, None);
    let second = packer.finish().unwrap();
    assert_eq!(second, ToClient::Motion(vec![85, 0]));
    assert_eq!(unpacker.unpack(vec![second.into()]), [ToClient::AvatarsMove(vec![(1 << 40, step)]).into()]);
}

const GOLDEN: [u8; 50] = [
    67, 0, 5, 0, 0, 0, 0, 24, 173, 225, 103, 84, 54, 210, 188, 151, 65, 112, 232, 12, 94, 70, 101, 1, 196, 107, 40,
    116, 6, 126, 9, 50, 8, 136, 124, 5, 79, 4, 10, 27, 50, 26, 30, 128, 208, 25, 68, 9, 252, 2,
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_run_of_changes_arrives_exactly(id: Id, slot in 0..5000usize, steps: Vec<([i16; 14], [bool; 14], u8)>) {
let mut told = None;
let mut channels = Channels::default();
let mut unpacker = Unpacker::default();
        let mut known = None;
        for (values, changes, roll) in steps {
            for index in (0..14).filter(|index| changes[*index]) { channels.0[index] = values[index]; }
let motion = channels.dog_motion();
let tier = roll % 8;
let mut packer = Packer::default();
            match told.replace((Channels::dog(motion), tier)) {
                Some((before, old)) if roll >= 32 => {
                    let mut change = Vec::new();
                    Channels::dog(motion).encode_change(&before, Body::Dog(id), old, &mut change);
                    packer.change(slot, &change, (old != tier).then_some(tier));
                }
                before => packer.restate(slot, Body::Dog(id), before.is_none(), &Channels::dog(motion), tier),
            }
            if let Some(ToClient::DogsMove(moves)) = unpacked(&mut unpacker, packer).pop() {
                known = Some(moves);
            }
            prop_assert_eq!(&known, &Some(vec![(id, motion)]));
        }
    }

    #[test]
    fn short_changes_give_the_same_bytes_as_any_others(first in 0..5000usize, chosen: u64, gap in 0..63u32, x: i16) {
let chosen = chosen >> gap << gap | 1;
let mut change = Vec::new();
let mut moved = Channels::default();
        moved.0[0] = x;
        moved.encode_change(&Channels::default(), Body::Avatar(0), 0, &mut change);
let mut plain = Packer::default();
let mut quick = Packer::default();
        for bit in (0..64).filter(|bit| chosen >> bit & 1 == 1) { plain.change(first + bit, &change, None); }
        quick.short_changes(first, chosen, |_| ShortChange::of(&change).unwrap());
        prop_assert_eq!(quick.finish(), plain.finish());
    }

    #[test]
    fn any_bytes_give_messages_that_can_be_sent(frames: Vec<Vec<u8>>) {
        let mut unpacker = Unpacker::default();
        for bytes in frames {
            let plain = unpacker.unpack(vec![ToClient::Motion(bytes).into()]);
            prop_assert_eq!(crate::decode_frame(&crate::encode_frame(&plain)), Ok(plain));
        }
    }
}
