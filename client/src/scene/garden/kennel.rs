//! A boarded kennel with a pitched roof, and a bowl of water by its door.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, vec2};

use super::FlatMesh;
use crate::scene::colour::rgb;

const BOARDS: Vec3 = rgb(0xd9604a);
const ROOF: Vec3 = rgb(0x4f7396);
const TRIM: Vec3 = rgb(0xf7f2e6);

/// Half the kennel's width, as a multiple of its landmark's radius, which is the unit of all the kennel's sizes. The
/// walls just fit inside that radius.
const HALF_WIDTH: f32 = 0.64;
const HALF_DEPTH: f32 = 0.72;
const EAVES: f32 = 0.9;
const RIDGE: f32 = 1.5;
const COURSES: u8 = 5;

pub(super) fn add(facets: &mut FlatMesh, base: Vec3, radius: f32, door_way: Vec3) {
    let across = Vec3::Y.cross(door_way);
    let at = |point: Vec2, out: f32| base + (across * point.x + Vec3::Y * point.y + door_way * out) * radius;
    // An outline, anticlockwise as seen from before the door, swept back from `front`.
    let mut slab = |outline: &[Vec2], front: f32, depth: f32, colour: Vec3| {
        let face: Vec<Vec3> = outline.iter().map(|&point| at(point, front)).collect();
        facets.prism(&face, -door_way * depth * radius, colour);
    };
    let oblong = |low: Vec2, high: Vec2| [low, vec2(high.x, low.y), high, vec2(low.x, high.y)];

    for course in 0..COURSES {
        let [low, high] = [course, course + 1].map(|edge| EAVES * f32::from(edge) / f32::from(COURSES));
        let shade = if course % 2 == 0 { 1.0 } else { 0.92 };
        slab(&oblong(vec2(-HALF_WIDTH, low), vec2(HALF_WIDTH, high)), HALF_DEPTH, 2.0 * HALF_DEPTH, BOARDS * shade);
    }
    let gable = [vec2(-HALF_WIDTH, EAVES), vec2(HALF_WIDTH, EAVES), vec2(0.0, RIDGE)];
    slab(&gable, HALF_DEPTH, 2.0 * HALF_DEPTH, BOARDS * 0.92);

    for sign in [1.0, -1.0] {
        let slope = |share: f32, lift: f32| gable[2].lerp(vec2(HALF_WIDTH * sign, EAVES), share) + Vec2::Y * lift;
        let strip = |from: f32, to: f32, low: f32, high: f32| {
            let mut outline = [slope(from, low), slope(to, low), slope(to, high + 0.025), slope(from, high)];
            if sign < 0.0 {
                outline.reverse();
            }
            outline
        };
        for row in 0..4_u8 {
            let [from, to] = [row, row + 1].map(|edge| 0.32 * f32::from(edge));
            let shade = 1.0 - 0.05 * f32::from(row % 2);
            slab(&strip(from, to, 0.0, 0.08), HALF_DEPTH + 0.12, 2.0 * HALF_DEPTH + 0.24, ROOF * shade);
        }
        slab(&strip(0.0, 1.3, -0.05, 0.09), HALF_DEPTH + 0.16, 0.04, TRIM);
        let post = oblong(vec2(HALF_WIDTH * sign - 0.05, 0.0), vec2(HALF_WIDTH * sign + 0.05, EAVES - 0.03));
        for front in [HALF_DEPTH + 0.02, 0.08 - HALF_DEPTH] {
            slab(&post, front, 0.1, TRIM);
        }
    }

    let arch = |half_width: f32| {
        let curve = (0..=8_u8).map(|step| Vec2::Y * 0.52 + Vec2::from_angle(PI * f32::from(step) / 8.0) * half_width);
        Vec::from_iter([vec2(-half_width, 0.0), vec2(half_width, 0.0)].into_iter().chain(curve))
    };
    slab(&arch(0.41), HALF_DEPTH + 0.02, 0.02, TRIM);
    slab(&arch(0.34), HALF_DEPTH + 0.03, 0.01, rgb(0x2e201c));
    slab(&oblong(vec2(-0.17, 1.03), vec2(0.17, 1.15)), HALF_DEPTH + 0.02, 0.02, rgb(0xf0c07a));

    let bowl = at(vec2(HALF_WIDTH + 0.24, 0.0), 0.4);
    let turned = |profile: &[(f32, f32)]| Vec::from_iter(profile.iter().map(|(out, up)| (out * radius, up * radius)));
    facets.lathe(bowl, &turned(&[(0.18, 0.0), (0.15, 0.11), (0.125, 0.11), (0.12, 0.08)]), 10, 0.0, rgb(0xf0b73e));
    facets.lathe(bowl, &turned(&[(0.12, 0.08), (0.0, 0.08)]), 10, 0.0, rgb(0x6cc0e8));
}
