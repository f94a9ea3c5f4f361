//! Lines drawn in an arena: the paths that the agent has just compared, and the path of a take.

use courtyard::games::Drawn;
use courtyard::theme::{BRICK, CREAM, HONEY, INK, LAKE};
use courtyard_link::View;
use eframe::egui::{Color32, Pos2, Shape, Stroke};
use glam::Vec3;

use super::overlay::Overlay;

const MAX_FUTURES: usize = 64;
const MAX_POINTS: usize = 2000;
const MIN_FIT: Color32 = courtyard::theme::PLUM;

pub struct Course {
    points: Vec<Vec3>,
    stroke: Stroke,
    is_pointed: bool,
}

/// Returns the lines to draw in an arena, in painting order: the path of the take that `drawn` names, and then the
/// paths that the agent has just compared.
pub fn gather(view: &View, drawn: Option<Drawn>) -> Vec<Course> {
    let mut courses = Vec::new();
    if let Some((drawn, take)) = drawn.and_then(|it| Some((it, view.takes.iter().find(|take| take.number == it.take)?)))
    {
        let trace = &take.trace[..take.trace.len().min(MAX_POINTS)];
        courses.extend(trace.windows(2).filter(|pair| !pair[1].2).map(|pair| {
            let is_kept = (drawn.from..drawn.to).contains(&pair[0].0);
            let stroke = if is_kept { Stroke::new(3.0, LAKE) } else { Stroke::new(1.5, BRICK.gamma_multiply(0.6)) };
            Course { points: pair.iter().map(|it| it.1.point()).collect(), stroke, is_pointed: false }
        }));
    }
    let futures = &view.futures[view.futures.len().saturating_sub(MAX_FUTURES)..];
    courses.extend(futures.iter().map(|future| {
        let stroke = match future.merit {
            u8::MAX => Stroke::new(4.5, HONEY),
            merit => Stroke::new(2.0, MIN_FIT.lerp_to_gamma(CREAM, f32::from(merit) / 255.0)),
        };
        let points = future.points.iter().take(MAX_POINTS).map(|point| point.point()).collect();
        Course { points, stroke, is_pointed: true }
    }));
    courses
}

pub fn paint(overlay: &Overlay, courses: Vec<Course>) {
    for Course { points, stroke, is_pointed } in courses {
        let points: Vec<Pos2> = points.into_iter().map_while(|it| overlay.camera.project(overlay.rect, it)).collect();
        // One segment at a time, since a line that doubles back would otherwise get long spikes.
        overlay.painter.extend(points.windows(2).map(|pair| Shape::line_segment([pair[0], pair[1]], stroke)));
        if is_pointed && let Some(&end) = points.last() {
            overlay.painter.circle(end, 1.5 * stroke.width, stroke.color, Stroke::new(0.7, INK.gamma_multiply(0.5)));
        }
    }
}
