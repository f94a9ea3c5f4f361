//! Works out which toy each dog has in its mouth. The server says only that a dog carries something, and shows a
//! carried toy off the ground at its mouth.

use courtyard::scene::DogFigure;
use courtyard_link::client::{Moment, is_off_the_ground};
use courtyard_protocol::Thing;
use glam::{Vec3, Vec3Swizzles};

/// The farthest that a carried toy can be from the middle of its dog, in metres. It allows for the dog being drawn a
/// little late.
const MAX_CARRY_METRES: f32 = 1.2;

/// Lists every prop in view but the balls, which are drawn rolling.
pub fn gather(moment: &Moment) -> Vec<(Thing, Vec3)> {
    let kinds = Thing::PROPS.into_iter().map(|(kind, _)| kind).filter(|kind| *kind != Thing::Ball);
    kinds.flat_map(|kind| moment.things_of(kind).map(move |(_, place)| (kind, place))).collect()
}

/// Moves each carried toy out of `props`, and into its dog's mouth in place of the ball.
pub fn put_in_mouths(props: &mut Vec<(Thing, Vec3)>, dogs: &mut [DogFigure]) {
    for dog in dogs.iter_mut().filter(|dog| dog.carried.is_some()) {
        let lifted = props.iter().enumerate().filter(|(_, (_, place))| is_off_the_ground(*place));
        let gaps = lifted.map(|(index, (_, place))| (index, place.xz().distance(dog.position)));
        let nearest = gaps.filter(|(_, gap)| *gap <= MAX_CARRY_METRES).min_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((index, _)) = nearest {
            let (toy, _) = props.swap_remove(index);
            dog.carried = Some(toy);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, vec3};

    use super::*;

    #[test]
    fn a_dog_carries_the_toy_that_is_lifted_beside_it_and_otherwise_the_ball() {
        let dog = |x, carried| DogFigure { position: Vec2::X * x, carried, ..DogFigure::default() };
        let mut dogs = [dog(0.5, None), dog(5.0, Some(Thing::Ball)), dog(0.0, Some(Thing::Ball))];
        let lying = [(Thing::Bone, vec3(0.1, 0.05, 0.0)), (Thing::Frisbee, vec3(5.0, 0.05, 0.0))];
        let mut props = [&lying[..], &[(Thing::Rope, vec3(0.4, 0.5, 0.0))]].concat();
        put_in_mouths(&mut props, &mut dogs);
        assert_eq!(dogs.map(|dog| dog.carried), [None, Some(Thing::Ball), Some(Thing::Rope)]);
        assert_eq!(props, lying);
    }
}
