//! The names and signs that float over dogs and people.

use courtyard::scene::Camera;
use courtyard_protocol::limits::NAME_CHARS;
use courtyard_protocol::walk::on_ground;
use eframe::egui::{Align2, Color32, FontId, Painter, Rect, vec2};
use glam::Vec3;

use crate::theme::{BODY, CREAM, HONEY, INK, LARGE, MINT, SAND, SKY, SMALL};
use crate::visit::{Live, Moment};

const OVER_DOG: f32 = 0.82;
const OVER_PERSON: f32 = 1.85;
/// The last part of that height is taken up the screen, so that from above no sign covers its owner.
const CLEARANCE: f32 = 0.4;
const LEGIBLE_METRES: f32 = 24.0;
const MOST_STACKS: usize = 40;
const SPACING: f32 = 3.0;
/// What a dog does between tricks. Anything else is a trick, so that one that it has learned shows too.
const NOT_TRICKS: [&str; 9] = ["", "stand", "walk", "run", "rest", "eat", "look_for_food", "nuzzle", "cower"];

struct Sign {
    text: String,
    font: FontId,
    fill: Color32,
    ink: Color32,
}

/// The signs over one head, lowest first.
pub struct Stack {
    over: Vec3,
    signs: Vec<Sign>,
}

fn sign(text: &str, font: FontId, fill: Color32, ink: Color32) -> Sign {
    Sign { text: text.chars().take(2 * NAME_CHARS).collect(), font, fill, ink }
}

fn name_tag(name: &str) -> Sign {
    sign(name, SMALL, INK.gamma_multiply(0.6), Color32::WHITE)
}

/// The addressed dog's stack comes first, and so keeps its place when others would cover it.
pub fn gather(live: &Live, moment: &Moment, is_speaking: bool) -> Vec<Stack> {
    let (view, news) = (live.link.view(), &live.news);
    let mut dogs: Vec<_> = moment.dogs.iter().collect();
    dogs.sort_by_key(|dog| Some(dog.id) != view.me.dog);
    let dogs = dogs.into_iter().map(|dog| {
        let is_addressed = Some(dog.id) == view.me.dog;
        let (trick_font, font) = if is_addressed { (LARGE, BODY) } else { (SMALL, SMALL) };
        let mut signs = vec![if dog.owner == view.my_name {
            name_tag(&dog.name)
        } else {
            name_tag(&format!("{}'s {}", dog.owner, dog.name))
        }];
        if !NOT_TRICKS.contains(&dog.doing.as_str()) {
            let fill = if is_addressed { HONEY } else { SAND };
            signs.push(sign(&dog.doing.replace('_', " "), trick_font, fill, INK));
        }
        signs.extend(match news.heard.get(&dog.id) {
            _ if is_addressed && is_speaking => Some(sign("listening…", font.clone(), SKY, INK)),
            Some((true, _)) => Some(sign("I know that word!", font.clone(), MINT, INK)),
            Some((false, _)) => Some(sign("What's that word?", font.clone(), CREAM, INK)),
            None => None,
        });
        signs.extend(news.feelings.get(&dog.id).map(|(name, _)| sign(feeling(name), font, CREAM, INK)));
        Stack { over: on_ground(dog.position) + Vec3::Y * OVER_DOG, signs }
    });
    let people = moment.avatars.iter().map(|avatar| Stack {
        over: on_ground(avatar.position) + Vec3::Y * OVER_PERSON,
        signs: vec![name_tag(&avatar.name)],
    });
    dogs.chain(people).collect()
}

fn feeling(name: &str) -> &str {
    match name {
        "expectant" => "A treat is coming!",
        "surprised" => "Oh! For that?",
        "disappointed" => "No treat?",
        "pleased" => "♥",
        "sorry" => "Sorry…",
        other => other,
    }
}

/// Signs step aside from the two columns of cards, and up from each other.
pub fn paint(painter: &Painter, rect: Rect, [left, right]: [Rect; 2], camera: &Camera, stacks: Vec<Stack>) {
    let lift = CLEARANCE * (Vec3::Y.reject_from(camera.target - camera.eye).normalize_or(Vec3::Y) - Vec3::Y);
    let legible = stacks.into_iter().filter(|stack| stack.over.distance(camera.eye) < LEGIBLE_METRES);
    let placed = legible.filter_map(|stack| Some((camera.project(rect, stack.over + lift)?, stack.signs)));
    let mut taken: Vec<Rect> = Vec::new();
    for (mut foot, signs) in placed.filter(|(foot, _)| rect.contains(*foot)).take(MOST_STACKS) {
        for Sign { text, font, fill, ink } in signs {
            let padding = vec2(0.6, 0.18) * font.size;
            let text = painter.layout_no_wrap(text, font, ink);
            let mut pill = Align2::CENTER_BOTTOM.anchor_size(foot, text.size() + 2.0 * padding);
            if pill.intersects(left) {
                pill = pill.translate(vec2(left.right() + SPACING - pill.left(), 0.0));
            } else if pill.intersects(right) {
                pill = pill.translate(vec2(right.left() - SPACING - pill.right(), 0.0));
            }
            while let Some(other) = taken.iter().find(|other| other.intersects(pill)) {
                pill = pill.translate(vec2(0.0, other.top() - SPACING - pill.bottom()));
            }
            painter.rect_filled(pill, pill.height() / 2.0, fill);
            painter.galley(pill.min + padding, text, ink);
            foot.y = pill.top() - SPACING;
            taken.push(pill);
        }
    }
}
