//! Foot planting: keeps a standing dog's paws where it put them. The server turns and nudges a body as a whole, which
//! would drag them over the grass, so each leg bends to hold its place, and steps when it can reach no farther.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

use crate::scene::figure::{Armature, BONES, segment_transform};

/// The joints of each leg, from its top to its sole.
const LEGS: [[&str; 4]; 4] = [
    ["shoulder_left", "elbow_left", "wrist_left", "paw_front_left"],
    ["shoulder_right", "elbow_right", "wrist_right", "paw_front_right"],
    ["thigh_left", "knee_left", "hock_left", "paw_hind_left"],
    ["thigh_right", "knee_right", "hock_right", "paw_hind_right"],
];
/// The height above the ground below which a paw's sole counts as bearing weight, and so is held in place.
const PLANTED_METRES: f32 = 0.012;
/// The height above which the top of a leg must be for its paw to be planted. A leg that is folded under the body is
/// left alone.
const UPRIGHT_METRES: f32 = 0.21;
/// How far a planted paw may be from its animated position, in metres, before it steps there without waiting.
const REACH: f32 = 0.08;
/// How far a planted paw may stay from its animated position, in metres. One that is farther off for `SETTLING_SECONDS`
/// steps there.
const SLACK: f32 = 0.02;
const SETTLING_SECONDS: f32 = 0.5;
const STEP_SECONDS: f32 = 0.14;
const STEP_HEIGHT: f32 = 0.035;
/// The time constant with which a lifted paw returns to where the pose has it.
const CATCHING_UP_SECONDS: f32 = 0.05;

#[derive(Clone, Copy, Default)]
struct Paw {
    /// Where on the ground the paw was last drawn.
    spot: Option<Vec2>,
    /// The horizontal offset from the paw's animated position to where it is drawn.
    lag: Vec2,
    /// For how many seconds the paw has stood more than `SLACK` metres from its animated position.
    strained: f32,
    /// The share of a corrective step that is still to be taken, or 0 if the paw is not stepping.
    step: f32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Paws([Paw; 4]);

impl Paws {
    /// Bends the legs so that planted paws stay put. `seconds` have passed since the last frame.
    pub fn plant(&mut self, armature: &Armature, bones: &mut [Affine3A; BONES], seconds: f32) {
        for (paw, joints) in self.0.iter_mut().zip(LEGS) {
            let indices = joints.map(|joint| usize::from(armature.bone(joint)));
            let [top, knee, ankle, sole] =
                std::array::from_fn(|at| bones[indices[at]].transform_point3(armature.place(joints[at])));
            let shift = paw.follow(sole, top.y > UPRIGHT_METRES, seconds);
            if shift.length() > 1e-4 {
                let bent = bend(top, knee, ankle, ankle + shift);
                let moves = [
                    segment_transform([top, knee], [top, bent]),
                    segment_transform([knee, ankle], [bent, ankle + shift]),
                ];
                for (index, by) in
                    indices.into_iter().zip(moves.into_iter().chain([Affine3A::from_translation(shift); 2]))
                {
                    bones[index] = by * bones[index];
                }
            }
        }
    }
}

impl Paw {
    /// Advances the paw by one frame, holding it in place or stepping it. Returns the offset from its animated
    /// position, `sole`, to where it should be drawn.
    fn follow(&mut self, sole: Vec3, is_upright: bool, seconds: f32) -> Vec3 {
        let bears_weight = is_upright && sole.y < PLANTED_METRES;
        let held = self.spot.map_or(Vec2::ZERO, |spot| spot - sole.xz());
        self.strained = if bears_weight && held.length() > SLACK { self.strained + seconds } else { 0.0 };
        if self.step == 0.0 && bears_weight && (held.length() > REACH || self.strained > SETTLING_SECONDS) {
            self.step = 1.0;
            self.strained = 0.0;
        }
        if self.step > 0.0 {
            let left = (self.step - seconds / STEP_SECONDS).max(0.0);
            self.lag = self.lag * left / self.step;
            self.step = left;
        } else {
            self.lag = if bears_weight { held } else { self.lag * (-seconds / CATCHING_UP_SECONDS).exp() };
        }
        self.spot = Some(sole.xz() + self.lag).filter(|spot| spot.is_finite());
        let lift = (2.0 * STEP_HEIGHT * (self.step * (1.0 - self.step)).sqrt() - sole.y.max(0.0)).max(0.0);
        // The ground is solid, whatever a blend of two poses makes of it.
        Vec3::new(self.lag.x, lift - sole.y.min(0.0), self.lag.y)
    }
}

/// Two-bone inverse kinematics: returns where a knee goes when its ankle moves to `goal`. The knee keeps bending in the
/// same direction, and a leg that is too short stretches.
fn bend(top: Vec3, knee: Vec3, ankle: Vec3, goal: Vec3) -> Vec3 {
    let upper = top.distance(knee);
    let lower = knee.distance(ankle);
    let way = (goal - top).normalize_or(Vec3::NEG_Y);
    let length = top.distance(goal).max(1e-3);
    let along = (length + (upper.powi(2) - lower.powi(2)) / length) / 2.0;
    let outward = (knee - top).reject_from_normalized((ankle - top).normalize_or(way)).reject_from_normalized(way);
    top + way * along + outward.normalize_or_zero() * (upper.powi(2) - along.powi(2)).max(0.0).sqrt()
}

#[cfg(test)]
mod tests {
    use courtyard_link::Link;
    use courtyard_protocol::{Envelope, Pose, ToClient, ToServer, walk};
    use courtyard_world::{Garden, SavedPerson, SavedWorld, World};

    use super::*;

    const FRAMES_PER_TICK: u16 = 3;

    /// A puppy's pose, place and heading in each tick of two minutes of tricks, treats and following its trainer.
    fn lesson() -> Vec<(Pose, Vec2, f32)> {
        let mut world = World::new(Garden::shipped("garden").unwrap(), SavedWorld::new(1));
        world.join(1, "ann", SavedPerson::default()).unwrap();
        let welcome = ToClient::Welcome { you: 1, name: "ann".into(), lockstep: true };
        let mut link = Link::new([welcome.into()].into_iter().chain(world.frame_for(1).unwrap()).collect());
        let lines = ["look", "click", "treat", "walk 2 2", "treat", "walk -1 4", "pet", "treat", "walk 4 -2"];
        let moments = (0..2400).filter_map(|tick| {
            if tick % 100 == 0 {
                let line = if tick == 0 { "adopt Rex" } else { lines[tick / 100 % lines.len()] };
                link.obey(line.parse().unwrap()).unwrap();
            }
            for Envelope { number, message } in link.take_outgoing() {
                if let ToServer::Intent(intent) = message {
                    world.submit(1, number, intent);
                }
            }
            world.tick();
            link.receive(world.frame_for(1).unwrap());
            let motion = link.view().my_dog()?.motion;
            Some((link.view().rig.pose(motion.stance)?, motion.footing.position(), motion.footing.heading()))
        });
        moments.collect()
    }

    /// Returns the total distance that weight-bearing soles slide in a lesson, and the deepest that any sinks.
    fn slip_and_depth(plants: bool) -> (f32, f32) {
        let armature = Armature::new(courtyard_world::puppy_rig());
        let mut paws = Paws::default();
        let mut last = [Vec3::Y; 4];
        let mut slip = 0.0;
        let mut depth = 0.0f32;
        for [from, to] in lesson().array_windows() {
            for share in (0..FRAMES_PER_TICK).map(|frame| f32::from(frame) / f32::from(FRAMES_PER_TICK)) {
                let heading = from.2 + share * walk::turn_between(from.2, to.2);
                let mut bones = armature.bones(&from.0.blend(&to.0, share), from.1.lerp(to.1, share), heading);
                if plants {
                    paws.plant(&armature, &mut bones, 0.05 / f32::from(FRAMES_PER_TICK));
                }
                let place =
                    |joint: &str| bones[usize::from(armature.bone(joint))].transform_point3(armature.place(joint));
                for ([top, .., sole], last) in LEGS.into_iter().zip(&mut last) {
                    let sole = place(sole);
                    let is_upright = place(top).y > UPRIGHT_METRES;
                    if is_upright && sole.y.max(last.y) < 0.005 {
                        slip += sole.xz().distance(last.xz());
                    }
                    depth = depth.max(-sole.y);
                    *last = sole;
                }
            }
        }
        (slip, depth)
    }

    #[test]
    fn paws_that_bear_weight_neither_slide_nor_sink_in_a_real_lesson() {
        let (dragged, sunk) = slip_and_depth(false);
        let (slip, depth) = slip_and_depth(true);
        println!("as posed: {dragged:.2} m of slip, {sunk:.4} m deep; as drawn: {slip:.2} m, {depth:.4} m");
        assert!(dragged > 5.0 && slip < 0.02 * dragged && depth < 0.001);
    }

    #[test]
    fn a_bent_leg_keeps_its_lengths() {
        let [top, knee, ankle] = [Vec3::Y * 0.3, Vec3::new(0.0, 0.17, 0.04), Vec3::Y * 0.05];
        let goal = Vec3::new(0.05, 0.07, -0.03);
        let bent = bend(top, knee, ankle, goal);
        assert!((bent.distance(top) - knee.distance(top)).abs() < 1e-5 && bent.z > 0.0);
        assert!((bent.distance(goal) - knee.distance(ankle)).abs() < 1e-5);
    }
}
