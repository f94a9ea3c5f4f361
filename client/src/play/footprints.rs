//! Draws recorded routes, and the part of a route that the agent is walking, as dotted lines on the ground.

use courtyard::scene::View as Figures;
use courtyard::theme::{BRICK, HONEY, INK, SKY};
use courtyard_link::View;
use courtyard_protocol::LandmarkKind;
use courtyard_protocol::walk::on_ground;
use eframe::egui::{Color32, Shape, Stroke, epaint::EllipseShape, vec2};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::overlay::Overlay;

const SPACING_METRES: f32 = 0.4;
const FARTHEST_METRES: f32 = 45.0;
const MAX_DOTS: usize = 4000;
/// The radius of a route's dot, as a share of the picture's height, when it is seen from a metre away.
const SIZE: f32 = 0.045;
const MIN_RADIUS: f32 = 2.6;

pub struct Line {
    dots: Vec<Vec2>,
    colour: Color32,
    size: f32,
}

/// An upright cylinder, standing for a body or a landmark, that hides the dots behind it: its position, radius and
/// height, in metres.
pub type Pillar = (Vec2, f32, f32);

/// Returns the dotted routes to draw, in painting order: the recorded routes, and then what is left of the agent's
/// path. `picked` lists the ids of the recordings to highlight. If it is `None`, no recordings are drawn.
pub fn gather(view: &View, picked: Option<&[u32]>, me: Vec2) -> Vec<Line> {
    let recordings = picked.into_iter().flat_map(|picked| {
        view.graph.iter().flat_map(|graph| &graph.recordings).map(|it| match picked.contains(&it.id) {
            true => Line { dots: dots(&it.outline), colour: BRICK, size: 1.6 },
            false => Line { dots: dots(&it.outline), colour: SKY, size: 1.0 },
        })
    });
    let mut lines = Vec::from_iter(recordings);
    lines.sort_by(|a, b| a.size.total_cmp(&b.size));
    let mut ahead = dots(&view.agent.path);
    let reached = (0..ahead.len()).min_by(|a, b| ahead[*a].distance(me).total_cmp(&ahead[*b].distance(me)));
    lines.push(Line { dots: ahead.split_off(reached.unwrap_or_default()), colour: HONEY, size: 1.3 });
    // Walls are cut away for the camera, so they cannot be trusted to hide the floor of another place.
    let place = view.watching.unwrap_or(view.me.place);
    for line in &mut lines {
        line.dots.retain(|dot| view.map.is_within(place, *dot));
    }
    lines.retain(|line| !line.dots.is_empty());
    lines
}

pub fn pillars(view: &View, figures: &Figures) -> Vec<Pillar> {
    let landmarks = view.map.landmarks.iter().filter(|it| it.kind() != Some(LandmarkKind::Pond)).map(|it| {
        (it.position, it.radius, if it.kind() == Some(LandmarkKind::Pine) { 4.0 } else { it.radius.min(1.0) })
    });
    let people = figures.avatars.iter().map(|it| (it.position, 0.28, 1.7));
    let bodies = people.chain(figures.dogs.iter().map(|it| (it.position, 0.28, 0.55)));
    bodies.chain(landmarks).filter(|(at, ..)| at.distance(figures.camera.eye.xz()) < FARTHEST_METRES).collect()
}

pub fn paint(overlay: &Overlay, lines: &[Line], pillars: &[Pillar]) {
    let eye = overlay.camera.eye;
    let dots = lines.iter().rev().flat_map(|line| line.dots.iter().map(move |dot| (line, on_ground(*dot))));
    let shapes = dots.filter(|(_, dot)| dot.distance(eye) < FARTHEST_METRES).filter_map(|(line, dot)| {
        let centre = overlay.camera.project(overlay.rect, dot).filter(|it| overlay.rect.contains(*it))?;
        Some((line, dot, centre))
    });
    let shapes = shapes
        .take(MAX_DOTS)
        .filter(|(_, dot, _)| !overlay.hides(dot.with_y(0.05)) && !pillars.iter().any(|it| hides(*it, eye, *dot)));
    let mut shapes = Vec::from_iter(shapes.map(|(line, dot, center)| {
        let radius = (line.size * SIZE * overlay.rect.height() / dot.distance(eye)).max(MIN_RADIUS);
        let radius = radius * vec2(1.0, (eye.y / dot.distance(eye)).max(0.55));
        let stroke = Stroke::new(0.5, INK.gamma_multiply(0.35));
        Shape::Ellipse(EllipseShape { stroke, ..EllipseShape::filled(center, radius, line.colour) })
    }));
    shapes.reverse();
    overlay.painter.extend(shapes);
}

fn dots(outline: &[Vec2]) -> Vec<Vec2> {
    let stretches = outline.windows(2).flat_map(|pair| {
        let count = (pair[0].distance(pair[1]) / SPACING_METRES).round().clamp(1.0, 1000.0);
        (0..count as usize).map(move |index| pair[0].lerp(pair[1], index as f32 / count))
    });
    stretches.collect()
}

fn hides((centre, radius, height): Pillar, eye: Vec3, dot: Vec3) -> bool {
    let (way, length) = (eye - dot).xz().normalize_and_length();
    let along = (centre - dot.xz()).dot(way);
    let aside = (centre - dot.xz()).perp_dot(way);
    aside.abs() < radius && (-radius / 2.0..length).contains(&along) && eye.y * (along - radius) < height * length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_person_hides_the_ground_just_behind_them_and_no_other() {
        let is_hidden = |x: f32, z: f32| hides((Vec2::ZERO, 0.3, 1.7), Vec3::new(0.0, 4.0, 5.0), Vec3::new(x, 0.0, z));
        assert!(is_hidden(0.0, -1.0) && is_hidden(0.0, -3.0));
        assert!(!is_hidden(0.0, 1.0) && !is_hidden(1.5, -1.0) && !is_hidden(0.0, -8.0));
    }
}
