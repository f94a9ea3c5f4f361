//! The training stick: a telescopic rod from which the lure hangs on a short line. A ring on the ground and a column of
//! beads show the spot below the lure.

use std::f32::consts::TAU;

use courtyard_protocol::walk::{facing, on_ground};
use glam::{Affine3A, Quat, Vec3, Vec3Swizzles, vec3};

use super::colour::rgb;
use super::figure::{BONES, Figure, GLOSSY, GLOWING, MATT, ModelId, Palette, segment_transform};
use super::sculpt::{Part, Shape};

/// The number of sections in the stick's telescopic rod. They use the first bone indices, and each other piece of the
/// stick has a bone after them.
const SECTIONS: u8 = 7;
const HANDLE: u8 = SECTIONS;
const LINE: u8 = HANDLE + 1;
const TIP: u8 = LINE + 1;
const RING: u8 = TIP + 1;
const FIRST_BEAD: u8 = RING + 1;

/// The radius, in metres, at which the stick's rods and beads are modelled. Their bones then scale them thinner, since
/// a mesh made as thin as a thread would have holes.
const SCULPTED_RADIUS: f32 = 0.03;
const SCULPTED_ROD: [Vec3; 2] = [Vec3::ZERO, vec3(0.0, 0.0, 0.6)];
const RING_RADIUS: f32 = 0.12;
const BEAD_SPACING: f32 = 0.07;

/// The stick's materials, as indices into its palette.
enum Paint {
    Cane,
    Band,
    Tip,
    Mark,
}

pub(super) struct Stick {
    pub grip: Vec3,
    /// The position of the stick's tip while the rod is retracted, with no lure out.
    pub idle_tip: Vec3,
    /// The lure's position, and how far the rod has extended toward it, from 0 to 1.
    pub lure: Option<(Vec3, f32)>,
}

/// Returns the position of the stick's tip, from which `lure` hangs. A lure far from `holder` hangs on a longer line,
/// so that the rod passes over the dog.
pub(super) fn tip_over(lure: Vec3, holder: Vec3) -> Vec3 {
    lure + Vec3::Y * (0.13 + 0.16 * lure.xz().distance(holder.xz())).min(0.9)
}

pub(super) fn sculpture() -> Vec<Part> {
    let [start, end] = SCULPTED_ROD.map(|place| (place, SCULPTED_RADIUS));
    let rod = |bone, paint: Paint| Part::new(paint as u8, 0.02, [Shape::capsule(bone, start, end)]);
    let ball =
        |bone, paint: Paint, grain| Part::new(paint as u8, grain, [Shape::sphere(bone, start.0, SCULPTED_RADIUS)]);
    let on_ring = |step: u8| (on_ground(facing(TAU * f32::from(step) / 20.0)) * RING_RADIUS, 0.014);
    let ring = (0..20).map(|step| Shape::capsule(RING, on_ring(step), on_ring(step + 1)));
    let bullseye = ring.chain([Shape::sphere(RING, Vec3::ZERO, 0.026)]);

    let mut parts = vec![rod(HANDLE, Paint::Band), rod(LINE, Paint::Mark), ball(TIP, Paint::Tip, 0.01)];
    parts.push(Part::new(Paint::Mark as u8, 0.009, bullseye));
    parts.extend((0..SECTIONS).map(|bone| rod(bone, if bone % 2 == 0 { Paint::Cane } else { Paint::Band })));
    parts.extend((FIRST_BEAD..BONES as u8).map(|bone| ball(bone, Paint::Mark, 0.018)));
    parts
}

impl Stick {
    /// Returns the position of the treat that hangs from the stick, or `None` if no lure is out.
    pub fn bait(&self) -> Option<Vec3> {
        self.lure.map(|(place, share)| self.idle_tip.lerp(place, share))
    }

    pub fn figure(&self, model: ModelId) -> Figure {
        let thinned = |radius: f32| radius / SCULPTED_RADIUS;
        let rod = |ends: [Vec3; 2], radius: f32| {
            segment_transform(SCULPTED_ROD, ends) * Affine3A::from_scale(vec3(thinned(radius), thinned(radius), 1.0))
        };
        let sized = |place, scale| Affine3A::from_scale_rotation_translation(scale, Quat::IDENTITY, place);
        let (place, share) = self.lure.unwrap_or((self.idle_tip, 0.0));
        let tip = self.idle_tip.lerp(tip_over(place, self.grip), share);
        let length = self.grip.distance(tip);
        let along = |part: f32| self.grip.lerp(tip, part) + Vec3::Y * (0.3 * share * length * part * (1.0 - part));

        // A piece that is not wanted shrinks to nothing.
        let mut bones = [sized(self.grip, Vec3::ZERO); BONES];
        for section in 0..SECTIONS {
            let [from, to] = [section, section + 1].map(|end| f32::from(end) / f32::from(SECTIONS));
            bones[usize::from(section)] = rod([along(from), along(to)], 0.014 - 0.008 * from);
        }
        let way = (along(0.1) - self.grip).normalize_or(Vec3::Y) * length.min(0.3);
        bones[usize::from(HANDLE)] = rod([self.grip - 0.3 * way, self.grip + 0.4 * way], 0.019);
        bones[usize::from(TIP)] = sized(tip, Vec3::splat(thinned(0.022)));
        if let Some(bait) = self.bait() {
            bones[usize::from(LINE)] = rod([tip, bait + Vec3::Y * 0.02], 0.003);
            bones[usize::from(RING)] = sized(place.with_y(0.01), vec3(share, 0.3, share));
            let beads = &mut bones[usize::from(FIRST_BEAD)..];
            let spacing = BEAD_SPACING.max(place.y / beads.len() as f32);
            for (bead, count) in beads.iter_mut().zip(1..=((place.y - 0.03) / spacing) as u8) {
                *bead = sized(place.with_y(spacing * f32::from(count)), Vec3::splat(thinned(0.009) * share));
            }
        }
        let paints = [(0xf7ecd2, GLOSSY), (0x3a78b8, MATT), (0xe2483a, GLOSSY), (0xfffbe8, GLOWING)];
        let palette = Palette::of(&paints.map(|(colour, finish)| rgb(colour).extend(finish)));
        Figure { model, centre: along(0.5), radius: length / 2.0 + tip.y + 0.3, bones, palette }
    }
}
