//! Finds a part's surface by surface nets: one point in each cell of a grid that the surface
//! crosses, and one quad round each crossed edge.

use std::collections::HashMap;

use glam::{USizeVec3, Vec3};

use super::Part;

#[derive(Default)]
pub(super) struct Surface {
    pub cell: f32,
    pub points: Vec<Vec3>,
    /// The triangles, as indices of points, anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
}

struct Grid {
    origin: Vec3,
    cell: f32,
    size: USizeVec3,
    inside: Vec<bool>,
}

pub(super) fn extract(part: &Part, cell: f32) -> Surface {
    let grid = Grid::sample(part, cell);
    let strides = [1, grid.size.x, grid.size.x * grid.size.y];
    let mut surface = Surface { cell, ..Surface::default() };
    let mut point_of_cell = HashMap::new();
    // The grid's border is all outside, so a crossed edge always has four cells round it.
    for index in 0..grid.inside.len() - strides[2] {
        for axis in 0..3 {
            if grid.inside[index] == grid.inside[index + strides[axis]] {
                continue;
            }
            let across = strides[(axis + 1) % 3];
            let up = strides[(axis + 2) % 3];
            let [a, b, c, d] = [index, index - across, index - across - up, index - up].map(|cell| {
                *point_of_cell.entry(cell).or_insert_with(|| {
                    surface.points.push(project_to_surface(part, grid.corner(cell) + grid.cell / 2.0, grid.cell));
                    surface.points.len() as u32 - 1
                })
            });
            surface.triangles.extend(if grid.inside[index] { [[a, b, c], [a, c, d]] } else { [[a, c, b], [a, d, c]] });
        }
    }
    surface
}

/// Moves a point onto the surface.
fn project_to_surface(part: &Part, point: Vec3, cell: f32) -> Vec3 {
    (0..2).fold(point, |point, _| point - part.normal(point) * part.distance(point).clamp(-cell, cell))
}

impl Grid {
    fn sample(part: &Part, cell: f32) -> Self {
        let bounds = part.shapes.iter().map(|shape| shape.bounds());
        let (low, high) = bounds.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let size = ((high - low) / cell).ceil().as_usizevec3() + 3;
        let origin = (low + high - (size - 1).as_vec3() * cell) / 2.0;
        let mut grid = Self { origin, cell, size, inside: vec![false; size.element_product()] };
        for z in 1..size.z - 1 {
            for y in 1..size.y - 1 {
                let row = (z * size.y + y) * size.x;
                let mut index = row + 1;
                let end = row + size.x - 1;
                while index < end {
                    let distance = part.distance(grid.corner(index));
                    // Corners well within that distance are on the same side, which skips most of the grid.
                    let next = (index + 1 + (0.6 * distance.abs() / cell) as usize).min(end);
                    grid.inside[index..next].fill(distance < 0.0);
                    index = next;
                }
            }
        }
        grid
    }

    fn corner(&self, index: usize) -> Vec3 {
        let USizeVec3 { x: width, y: height, .. } = self.size;
        let steps = USizeVec3::new(index % width, index / width % height, index / width / height);
        self.origin + steps.as_vec3() * self.cell
    }
}
