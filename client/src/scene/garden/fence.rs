//! The picket fence round the garden.

use glam::{Vec2, Vec3, vec3};

use super::FlatMesh;
use crate::scene::colour::rgb;

const PAINT: Vec3 = rgb(0xf7f2e6);
const PICKETS_PER_METRE: f32 = 3.0;
/// The most pickets on one side of the fence. A longer side spaces them out.
const MAX_PICKETS: usize = 400;
const PICKETS_PER_POST: usize = 9;

pub(super) fn add(facets: &mut FlatMesh, half_size: Vec2) {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)]
        .map(|(x, z)| vec3(x * half_size.x, 0.0, z * half_size.y));
    for pair in corners.windows(2) {
        side(facets, pair[0], pair[1]);
    }
}

fn side(facets: &mut FlatMesh, start: Vec3, end: Vec3) {
    let along = (end - start).normalize_or(Vec3::X);
    let outward = Vec3::Y.cross(along);
    for height in [0.25, 0.62] {
        let face = [(start, height), (end, height), (end, height + 0.08), (start, height + 0.08)];
        facets.prism(&face.map(|(at, y)| at + Vec3::Y * y + outward * 0.03), outward * 0.04, PAINT * 0.92);
    }
    let pickets = ((start.distance(end) * PICKETS_PER_METRE) as usize).min(MAX_PICKETS);
    for picket in 0..pickets {
        let base = start.lerp(end, picket as f32 / pickets as f32);
        if picket % PICKETS_PER_POST == 0 {
            let profile = [(0.1, 0.0), (0.1, 1.0), (0.14, 1.02), (0.0, 1.16)];
            facets.lathe(base + outward * 0.04, &profile, 4, std::f32::consts::FRAC_PI_4, PAINT);
        } else {
            let outline = [(-0.07, 0.0), (0.07, 0.0), (0.07, 0.82), (0.0, 0.92), (-0.07, 0.82)];
            facets.prism(&outline.map(|(x, y)| base + along * x + Vec3::Y * y), outward * 0.03, PAINT);
        }
    }
}
