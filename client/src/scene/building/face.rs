//! Builds geometry on one side of a wall, in that side's own coordinates.

use courtyard_protocol::WALL_THICKNESS;
use courtyard_protocol::walk::on_ground;
use glam::{Vec2, Vec3, vec2};

use super::plan::WallSegment;
use crate::scene::flat_mesh::FlatMesh;

/// A coordinate frame on one side of a wall. A point is given by its distance right of the middle, its height, and how
/// far it stands out from the plaster (`proud`).
pub(super) struct Face<'a> {
    pub facets: &'a mut FlatMesh,
    middle: Vec3,
    right: Vec3,
    outward: Vec3,
}

impl<'a> Face<'a> {
    pub fn new(facets: &'a mut FlatMesh, run: WallSegment) -> Self {
        let right = on_ground(run.along());
        let outward = on_ground(run.outward());
        let middle = on_ground(run.ends[0].midpoint(run.ends[1])) + outward * WALL_THICKNESS / 2.0;
        Self { facets, middle, right, outward }
    }

    /// Returns this side of the wall with its origin moved `right` metres to the right.
    pub fn shifted(&mut self, right: f32) -> Face<'_> {
        Face { facets: self.facets, middle: self.middle + self.right * right, ..*self }
    }

    pub fn at(&self, point: Vec2, proud: f32) -> Vec3 {
        self.middle + self.right * point.x + Vec3::Y * point.y + self.outward * proud
    }

    /// Adds a flat, convex polygon parallel to the wall, `proud` metres out from its surface. The outline goes
    /// anticlockwise.
    pub fn shape(&mut self, outline: &[Vec2], proud: f32, colour: Vec3) {
        let corners: Vec<Vec3> = outline.iter().map(|&point| self.at(point, proud)).collect();
        self.facets.polygon(&corners, colour);
    }

    pub fn patch(&mut self, across: [f32; 2], heights: [f32; 2], proud: f32, colour: Vec3) {
        self.shape(&rectangle(across, heights), proud, colour);
    }

    /// Adds a solid that stands `proud` metres out from the wall: the polygon `outline`, extruded back to the wall's
    /// centre line. There it meets whatever is built on the wall's other side.
    pub fn relief(&mut self, outline: &[Vec2], proud: f32, colour: Vec3) {
        self.shape(outline, proud, colour);
        for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            if from.y.max(to.y) > 0.0 {
                let back = -WALL_THICKNESS / 2.0;
                let side = [self.at(to, proud), self.at(from, proud), self.at(from, back), self.at(to, back)];
                self.facets.polygon(&side, colour);
            }
        }
    }

    pub fn block(&mut self, across: [f32; 2], heights: [f32; 2], proud: f32, colour: Vec3) {
        self.relief(&rectangle(across, heights), proud, colour);
    }

    /// Adds a rectangle that lies on the floor in front of the wall.
    pub fn mat(&mut self, [left, right]: [f32; 2], [near, far]: [f32; 2], lift: f32, colour: Vec3) {
        let corners = [(left, near), (left, far), (right, far), (right, near)];
        self.facets.polygon(&corners.map(|(x, proud)| self.at(vec2(x, lift), proud)), colour);
    }
}

/// Returns the span `[-half, half]`, which is centred on the middle of a wall.
pub(super) fn either_side(half: f32) -> [f32; 2] {
    [-half, half]
}

fn rectangle([left, right]: [f32; 2], [low, high]: [f32; 2]) -> [Vec2; 4] {
    [vec2(left, low), vec2(right, low), vec2(right, high), vec2(left, high)]
}
