//! Adds the animation that the server does not send: strides, wing beats, and easing from one state to the next.

use std::collections::BTreeMap;
use std::mem::discriminant;

use courtyard::scene::{Act, AvatarFigure, ButterflyFigure, DogFigure, Held, View};
use courtyard_link::client::{Moment, ShownDog};
use courtyard_protocol::walk::{RUN_SPEED, heading_of, on_ground, turn_between};
use courtyard_protocol::{Glance, Hand, Id, Thing};
use glam::{FloatExt, Vec2, Vec3, Vec3Swizzles};

use super::props::{self, Props};
use super::{easing, toys};
use crate::shell::ClientHandle;

/// How long this person's hand is still drawn from the local controls after it is lowered. It allows for the longest
/// time by which the server's copy of the hand lags behind.
const ECHO_SECONDS: f32 = 1.0;
/// The speed below which a person counts as standing still, in metres a second.
const STANDING_SPEED: f32 = 0.3;
/// The speed below which a butterfly counts as perched, in metres a second.
const PERCHED_SPEED: f32 = 0.05;
const NOTICING_METRES: f32 = 4.5;
const EYE_HEIGHT: f32 = 1.5;
const BEATS_PER_SECOND: [f32; 2] = [0.35, 6.5];

/// The animation state of every figure, as of the last frame.
#[derive(Default)]
pub struct Animator {
    avatars: BTreeMap<Id, AvatarFigure>,
    /// Each dog's ears in the last frame: X is how far they were pricked, from 0 to 1, and Y is the side that they
    /// turned toward, from -1 to 1.
    ears: BTreeMap<Id, Vec2>,
    butterflies: BTreeMap<Id, ButterflyFigure>,
    props: Props,
    /// The seconds since the animation began.
    clock: f32,
    /// For how much longer this person's hand is drawn from the local controls, while the server's copy catches up.
    echo_seconds: f32,
}

impl Animator {
    /// Advances the animation by `seconds`, and returns the scene's view of every person, dog and thing. The caller
    /// fills in the view's camera, time, subject and doors.
    pub fn view(&mut self, client: &ClientHandle, moment: &Moment, me: Vec2, seconds: f32) -> View {
        self.echo_seconds = if client.held().hand.is_some() { ECHO_SECONDS } else { self.echo_seconds - seconds };
        self.avatars = self.people(client, moment, me, seconds);
        self.props.follow(client.view(), &self.avatars, seconds);
        self.clock += seconds;
        for (&id, avatar) in &mut self.avatars {
            avatar.load = ease_in_and_out(avatar.load, self.props.load_of(id), seconds);
        }
        let mut dogs: Vec<DogFigure> = moment.dogs.iter().map(|dog| self.dog(dog, seconds)).collect();
        let mut lying = toys::gather(moment);
        toys::put_in_mouths(&mut lying, &mut dogs);
        self.ears = dogs.iter().map(|dog| (dog.id, Vec2::new(dog.alert, dog.ear_side))).collect();
        let butterflies = moment.things_of(Thing::Butterfly).map(|(id, place)| {
            let arriving = ButterflyFigure { place, ..ButterflyFigure::default() };
            (id, flutter(self.butterflies.get(&id).unwrap_or(&arriving), place, seconds))
        });
        self.butterflies = butterflies.collect();
        let places = |kind| moment.things_of(kind).map(|(_, place)| place).collect();
        View {
            dogs,
            avatars: self.avatars.values().cloned().collect(),
            treats: places(Thing::Treat),
            fish: places(Thing::Delicacy),
            balls: places(Thing::Ball),
            props: lying,
            butterflies: self.butterflies.values().copied().collect(),
            pieces: self.props.figures(),
            rings: props::rings(client.view(), &self.avatars, self.clock),
            ..View::default()
        }
    }

    fn people(&self, client: &ClientHandle, moment: &Moment, me: Vec2, seconds: f32) -> BTreeMap<Id, AvatarFigure> {
        let view = client.view();
        // In a game, the rules say how fast a body turns.
        let my_step = if view.game_of(view.my_id).is_none() { client.held().step } else { None };
        let my_heading = my_step.map_or(view.me.heading, |step| heading_of(step.direction));
        let others = moment.avatars.iter().map(|it| (it.id, it.position, it.heading));
        let figures = others.chain([(view.my_id, me, my_heading)]).map(|(id, position, heading)| {
            let thing = |kind| moment.things.get(&(kind, id)).copied();
            let held = if id == view.my_id && self.echo_seconds > 0.0 {
                client.held().hand
            } else {
                thing(Thing::Lure).map(Held::Lure).or(thing(Thing::Hand).map(Held::Signal))
            };
            let gesture = client.state().activity.acts.get(&id).and_then(|&(act, began)| {
                let share = began.elapsed().as_secs_f32() / gesture_seconds(act);
                (share < 1.0).then_some((act, share))
            });
            let last = self.avatars.get(&id);
            let faced = match (held, gesture) {
                (_, Some((Act::Throw, _))) => thing(Thing::Ball),
                (Some(Held::Lure(point)), _) => Some(point),
                _ => None,
            };
            let is_standing = last.is_none_or(|last| last.speed < STANDING_SPEED);
            let way = faced.map(|point| point.xz() - position).filter(|way| is_standing && way.length() > 0.3);
            let heading = way.map_or(heading, heading_of);
            let glance = view.bearing_of(id).glance;
            let figure = AvatarFigure {
                id,
                is_fridge: view.avatar_of(id) == "fridge",
                is_staff: view.avatars.get(&id).is_some_and(|avatar| avatar.is_staff()),
                position,
                heading,
                glance: match interest(id, position, moment, (view.my_id, me)) {
                    Some(point) if glance == Glance::default() => glance_at(point, position, heading),
                    _ => Vec2::new(glance.yaw(), glance.pitch()),
                },
                gesture,
                held: reach(last.and_then(|last| last.held), held, seconds),
                load: last.and_then(|last| last.load),
                is_afloat: view.map.floats(position),
                ..AvatarFigure::default()
            };
            (id, last.map_or(figure.clone(), |last| stride(last, figure, seconds)))
        });
        figures.collect()
    }

    fn dog(&self, dog: &ShownDog, seconds: f32) -> DogFigure {
        let (pricked, side) = dog.state.motion.ears;
        let wanted = Vec2::new(f32::from(pricked) / 255.0, f32::from(side) / 127.0);
        let was = self.ears.get(&dog.id).copied().unwrap_or(wanted);
        let ears = was.lerp(wanted, easing(if wanted.x > was.x { 16.0 } else { 6.0 }, seconds));
        DogFigure {
            id: dog.id,
            coat: dog.state.coat,
            position: dog.position,
            heading: dog.heading,
            pose: dog.pose.clone(),
            look_at: dog.state.motion.gaze.map(|gaze| gaze.point()),
            alert: ears.x,
            ear_side: ears.y,
            carried: dog.state.motion.carrying.then_some(Thing::Ball),
        }
    }
}

/// Returns the point that an idle person looks at: the nearest dog that attends to them, or else the nearest person.
fn interest(id: Id, position: Vec2, moment: &Moment, me: (Id, Vec2)) -> Option<Vec3> {
    let nearest = |spots: &mut dyn Iterator<Item = Vec2>| {
        let spots = spots.filter(|spot| spot.distance(position) < NOTICING_METRES);
        spots.min_by(|a, b| a.distance(position).total_cmp(&b.distance(position))).map(on_ground)
    };
    let dogs = &mut moment.dogs.iter().filter(|dog| dog.state.attends == Some(id)).map(|dog| dog.position);
    let people = moment.avatars.iter().map(|it| (it.id, it.position)).chain([me]).filter(|(other, _)| *other != id);
    nearest(dogs).or_else(|| Some(nearest(&mut people.map(|(_, spot)| spot))?.with_y(EYE_HEIGHT)))
}

/// Returns the yaw and pitch, in radians, that turn a person's head toward a point. The head does not turn to what is
/// behind, and pitches only halfway.
fn glance_at(point: Vec3, position: Vec2, heading: f32) -> Vec2 {
    let way = point - on_ground(position).with_y(EYE_HEIGHT);
    let glance = Vec2::new(turn_between(heading, heading_of(way.xz())), 0.5 * way.y.atan2(way.xz().length()));
    if glance.x.abs() < std::f32::consts::FRAC_PI_2 { glance } else { Vec2::ZERO }
}

/// Returns the figure `next`, with its walk cycle and its turn continued smoothly from `last`.
fn stride(last: &AvatarFigure, next: AvatarFigure, seconds: f32) -> AvatarFigure {
    let metres = last.position.distance(next.position);
    let speed = if next.is_afloat { 0.0 } else { (metres / seconds.max(0.001)).min(RUN_SPEED) };
    AvatarFigure {
        heading: last.heading + turn_between(last.heading, next.heading) * easing(14.0, seconds),
        glance: last.glance.lerp(next.glance, easing(9.0, seconds)),
        walked: last.walked + metres,
        speed: last.speed.lerp(speed, easing(12.0, seconds)),
        ..next
    }
}

fn reach(last: Option<(Held, f32)>, wanted: Option<Held>, seconds: f32) -> Option<(Held, f32)> {
    let is_same = |(last, _): &(Held, f32)| wanted.is_none_or(|held| discriminant(last) == discriminant(&held));
    ease_in_and_out(last.filter(is_same), wanted, seconds)
}

/// Advances an arm's reach by one frame, and returns its goal with how far it is extended, from 0 to 1. The arm extends
/// while there is a `wanted` goal, and otherwise draws back until the result is `None`. The goal itself is not eased,
/// and so has no lag.
fn ease_in_and_out<T>(last: Option<(T, f32)>, wanted: Option<T>, seconds: f32) -> Option<(T, f32)> {
    let step = easing(12.0, seconds);
    match wanted {
        Some(held) => Some((held, last.map_or(0.0, |(_, share)| share).lerp(1.0, step))),
        None => last.map(|(held, share)| (held, share * (1.0 - step))).filter(|(_, share)| *share > 0.03),
    }
}

fn flutter(last: &ButterflyFigure, place: Vec3, seconds: f32) -> ButterflyFigure {
    let velocity = (place - last.place) / seconds.max(0.001);
    let turn = if velocity.xz().length() > PERCHED_SPEED {
        turn_between(last.heading, heading_of(velocity.xz()))
    } else {
        0.0
    };
    let effort = last.effort.lerp(f32::from(velocity.length() > PERCHED_SPEED), easing(7.0, seconds));
    let [slow, fast] = BEATS_PER_SECOND;
    // A third of a beat at most, or slow frames would show the wings standing still.
    let beats = (last.beats + (slow.lerp(fast, effort) * seconds).min(0.33)).fract();
    ButterflyFigure { place, heading: last.heading + turn * easing(8.0, seconds), beats, effort }
}

fn gesture_seconds(act: Act) -> f32 {
    match act {
        Act::Hand(Hand::Click) => 0.45,
        Act::Hand(Hand::Treat) => 0.7,
        Act::Hand(Hand::Pet) => 1.4,
        Act::Hand(Hand::Scold) => 1.0,
        Act::Throw => 0.6,
        Act::Jump => courtyard_protocol::walk::JUMP_SECONDS,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_head_turns_down_and_aside_to_a_dog_but_not_round_to_one_behind() {
        let glance = glance_at(Vec3::new(1.0, 0.0, 1.0), Vec2::ZERO, 0.0);
        assert!(glance.abs_diff_eq(Vec2::new(0.785, -0.407), 0.01), "{glance}");
        assert_eq!(glance_at(Vec3::NEG_Z, Vec2::ZERO, 0.0), Vec2::ZERO);
    }

    #[test]
    fn a_butterfly_faces_its_flight_and_rests_its_wings_when_perched() {
        let mut butterfly = ButterflyFigure::default();
        let mut fly = |step: Vec3| {
            for _ in 0..100 {
                butterfly = flutter(&butterfly, butterfly.place + step, 0.02);
            }
            butterfly
        };
        let flying = fly(Vec3::X * 0.02);
        let perched = fly(Vec3::ZERO);
        assert!((flying.heading - heading_of(Vec2::X)).abs() < 0.01 && flying.effort > 0.99);
        assert!(perched.heading == flying.heading && perched.effort < 0.01);
    }
}
