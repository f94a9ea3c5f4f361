//! The name, role and speech bubble over each person.

use std::time::Instant;

use courtyard::institution::spaced;
use courtyard::theme::{BODY, CREAM, HONEY, INK, LAKE, NAVY, SMALL};
use courtyard_link::client::Moment;
use courtyard_protocol::name_key;
use courtyard_protocol::walk::on_ground;
use eframe::egui::{Align2, Color32, Rect, Shape, Stroke, StrokeKind, Vec2, pos2, vec2};

use super::overlay::{Overlay, SPACING};
use crate::shell::ClientHandle;

const OVER_PERSON: f32 = 1.8;
const LEGIBLE_METRES: f32 = 32.0;
const MAX_TAGS: usize = 40;
const TAG_PADDING: Vec2 = vec2(8.0, 2.0);
const TAG_WIDTH: f32 = 200.0;
/// The farthest that a name tag is moved up to clear other signs, in screen points. Beyond that it is left out, since
/// its owner would be unclear, unless they are speaking.
const MAX_RISE: f32 = 36.0;
const BUBBLE_PADDING: Vec2 = vec2(10.0, 6.0);
const BUBBLE_WIDTH: f32 = 240.0;
const TAIL: f32 = 8.0;

pub struct Tag {
    spot: glam::Vec2,
    /// The name to show over the person. It is `None` over this client's own avatar, unless its person is watching a
    /// room as a spectator or their agent is driving.
    name: Option<String>,
    role: Option<String>,
    words: Option<String>,
    is_staff: bool,
    is_driven: bool,
}

/// Returns the name tags over people, most important first: speakers, then staff, then the nearest. The order matters
/// because a crowd has no room for every tag.
pub fn gather(client: &ClientHandle, moment: &Moment, me: glam::Vec2, now: Instant) -> Vec<Tag> {
    let view = client.view();
    let words = |name: &str| client.state().activity.speech.of(name, now).map(String::from);
    // A crowd's passers-by have no names worth reading.
    let is_named =
        |id| view.avatars.get(&id).is_none_or(|it| !it.scripted || it.is_staff()) || view.game_of(id).is_some();
    let others = moment.avatars.iter().filter(|shown| is_named(shown.id)).map(|shown| {
        let avatar = view.avatars.get(&shown.id);
        Tag {
            spot: shown.position,
            name: Some(shown.name.clone()),
            role: avatar
                .and_then(|avatar| avatar.role.as_deref())
                .filter(|role| name_key(role) != name_key(&shown.name))
                .map(spaced),
            words: words(&shown.name),
            is_staff: avatar.is_some_and(|avatar| avatar.is_staff()),
            is_driven: view.bearing_of(shown.id).is_driven_by_agent,
        }
    });
    let is_driven = view.bearing_of(view.my_id).is_driven_by_agent;
    let name = (is_driven || view.watching.is_some()).then(|| view.my_name.clone());
    let mine = Tag { spot: me, name, role: None, words: words(&view.my_name), is_staff: false, is_driven };
    let mut tags: Vec<Tag> = others.chain([mine]).collect();
    tags.sort_by_key(|tag| (tag.words.is_none(), !tag.is_staff, tag.spot.distance(me) as u32));
    tags
}

pub fn paint(overlay: &mut Overlay, tags: Vec<Tag>) {
    let camera = overlay.camera;
    let legible = LEGIBLE_METRES.max(2.0 * camera.eye.distance(camera.target));
    let placed = tags.into_iter().filter_map(|tag| {
        let over = on_ground(tag.spot).with_y(OVER_PERSON);
        let foot = camera.project(overlay.rect, over).filter(|foot| overlay.rect.contains(*foot))?;
        (over.distance(camera.eye) < legible && !overlay.hides(over)).then_some((tag, foot))
    });
    let placed = Vec::from_iter(placed.take(MAX_TAGS));
    for (tag, foot) in placed {
        let below = name_plate(overlay, &tag, Rect::from_pos(foot));
        if let Some(words) = &tag.words {
            bubble(overlay, words, below);
        }
    }
}

/// Draws a person's name and role. Returns the rectangle on which their speech bubble stands.
fn name_plate(overlay: &mut Overlay, tag: &Tag, head: Rect) -> Rect {
    let Some(name) = &tag.name else { return head };
    let name = overlay.wrapped(name, SMALL, Color32::WHITE, TAG_WIDTH, 1);
    let marks = Vec::from_iter(tag.role.as_deref().into_iter().chain(tag.is_driven.then_some("agent driving")));
    let ink = if tag.is_driven { CREAM } else { HONEY };
    let role = (!marks.is_empty()).then(|| overlay.wrapped(&marks.join(", "), SMALL, ink, TAG_WIDTH, 1));
    let under = role.as_ref().map_or(Vec2::ZERO, |role| role.size());
    let size = vec2(name.size().x.max(under.x), name.size().y + under.y) + 2.0 * TAG_PADDING;
    let plate = find_room(overlay, Align2::CENTER_BOTTOM.anchor_size(head.center_top(), size));
    if head.top() - plate.bottom() > MAX_RISE && tag.words.is_none() {
        return head;
    }
    let fill = match tag {
        Tag { is_driven: true, .. } => LAKE,
        Tag { is_staff: true, .. } => NAVY.gamma_multiply(0.9),
        _ => INK.gamma_multiply(0.65),
    };
    let top = plate.center_top() + Vec2::Y * TAG_PADDING.y;
    overlay.painter.rect_filled(plate, 9, fill);
    if let Some(role) = role {
        overlay.painter.galley(top + Vec2::Y * name.size().y, role, ink);
    }
    overlay.painter.galley(top, name, Color32::WHITE);
    overlay.take(plate);
    plate
}

fn bubble(overlay: &mut Overlay, words: &str, below: Rect) {
    let text = overlay.wrapped(words, BODY, INK, BUBBLE_WIDTH, 4);
    let foot = below.center_top() - Vec2::Y * (TAIL + 1.0);
    let size = (text.size() + 2.0 * BUBBLE_PADDING).max(Vec2::X * 5.0 * TAIL);
    let body = find_room(overlay, Align2::CENTER_BOTTOM.anchor_size(foot, size));
    let edge = Stroke::new(1.0, INK.gamma_multiply(0.45));
    overlay.painter.rect(body, 10, CREAM, edge, StrokeKind::Inside);
    if body.bottom() < below.top() {
        let root = pos2(body.x_range().shrink(2.0 * TAIL).clamp(foot.x), body.bottom() - 1.5);
        let tail = vec![root + Vec2::X * TAIL * 0.7, root + Vec2::Y * (TAIL + 1.5), root - Vec2::X * TAIL * 0.7];
        overlay.painter.add(Shape::convex_polygon(tail.clone(), CREAM, Stroke::NONE));
        overlay.painter.add(Shape::line(tail, edge));
    }
    overlay.painter.galley(body.center_top() + Vec2::Y * BUBBLE_PADDING.y, text, INK);
    overlay.take(body);
}

/// Moves a rectangle up until it is clear of other signs, or down if it would leave the picture.
fn find_room(overlay: &Overlay, wanted: Rect) -> Rect {
    let wanted = overlay.clear_of_edges(wanted);
    let mut above = wanted;
    let mut below = wanted;
    while let Some(other) = overlay.obstacle(above) {
        above = above.translate(Vec2::Y * (other.top() - SPACING - above.bottom()));
    }
    if above.top() >= overlay.rect.top() {
        return above;
    }
    while let Some(other) = overlay.obstacle(below) {
        below = below.translate(Vec2::Y * (other.bottom() + SPACING - below.top()));
    }
    below
}
