//! The names and signs that float over dogs.

use courtyard::scene::{Camera, Held};
use courtyard_link::View;
use courtyard_link::client::{Cue, Moment, ShownDog};
use courtyard_protocol::Feeling;
use courtyard_protocol::limits::NAME_CHARS;
use courtyard_protocol::walk::on_ground;
use eframe::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, pos2, vec2};
use glam::{Vec2, Vec3};

use super::overlay::{Overlay, SPACING};
use crate::shell::ClientHandle;
use courtyard::theme::{BODY, CREAM, HONEY, INK, LARGE, LEAF, MINT, SAND, SKY, SMALL, trick_name};

const OVER_DOG: f32 = 0.82;
/// How many metres of a sign's height over its dog (`OVER_DOG`) are measured up the screen, instead of straight up in
/// the world. This keeps a sign from covering its dog when it is seen from above.
const CLEARANCE: f32 = 0.4;
/// How many metres to the right the signs over a dog are moved while it is being lured, so that they do not hide the
/// treat.
const ASIDE: f32 = 0.5;
const LEGIBLE_METRES: f32 = 24.0;
/// The most dogs, besides this person's selected dog, that have signs over them at once. In a crowd the nearest are
/// chosen.
const MAX_STACKS: usize = 8;
const MAX_RISE: f32 = 30.0;
/// The names of a dog's actions that get no sign. Any other action, unless it is in `PURSUITS`, gets a trick's sign
/// over the dog, so that learned tricks show too.
const NOT_TRICKS: [&str; 8] = ["", "stand", "walk", "run", "eat", "look_for_food", "nuzzle", "cower"];
/// A dog's actions that are not tricks but still get a small sign over it, as pairs of the action's name and the sign's
/// text.
const PURSUITS: [(&str, &str); 4] =
    [("follow", "following"), ("sniff", "sniffing"), ("chase", "chasing Nabee"), ("rest", "resting")];
/// The distance within which a trainer counts as near a dog. If more than one is near, a sign shows whom the dog is
/// watching.
const COMPANY_METRES: f32 = 7.0;

struct Sign {
    text: String,
    font: FontId,
    fill: Color32,
    ink: Color32,
}

/// The signs over one dog's head, lowest first.
pub struct Stack {
    over: Vec3,
    signs: Vec<Sign>,
    /// Whether the signs stay at the edge of the picture while their dog is outside it.
    is_always_shown: bool,
}

fn sign(text: &str, font: FontId, fill: Color32, ink: Color32) -> Sign {
    Sign { text: text.chars().take(2 * NAME_CHARS).collect(), font, fill, ink }
}

fn name_tag(name: &str) -> Sign {
    sign(name, SMALL, INK.gamma_multiply(0.6), Color32::WHITE)
}

/// Returns the signs over dogs in two lists: those of this person's selected dog, and those of the other dogs, nearest
/// first. They are separate because people's name tags get room before the second list does.
pub fn gather(
    client: &ClientHandle,
    moment: &Moment,
    me: Vec2,
    camera: &Camera,
    is_speaking: bool,
) -> (Vec<Stack>, Vec<Stack>) {
    let view = client.view();
    let activity = &client.state().activity;
    let is_indoors = view.institution(view.watching.unwrap_or(view.me.place)).is_some();
    let dogs = moment.dogs.iter().map(|dog| {
        let is_addressed = Some(dog.id) == view.me.dog && view.watching.is_none();
        let (trick_font, font) = if is_addressed { (LARGE, BODY) } else { (SMALL, SMALL) };
        let is_trainer = |id| view.avatars.get(id).is_some_and(|avatar| !avatar.scripted);
        let people =
            moment.avatars.iter().filter(|avatar| is_trainer(&avatar.id)).map(|avatar| avatar.position).chain([me]);
        let has_company = people.filter(|person| person.distance(dog.position) < COMPANY_METRES).count() > 1;
        let mut signs = Vec::new();
        // A room of thirty has no space for two more signs a dog.
        if is_addressed || !is_indoors {
            signs.push(dog_tag(dog, view));
            if has_company {
                signs.extend(attention(dog, view));
            }
        }
        let doing = dog.state.doing.as_str();
        if let Some((_, pursuit)) = PURSUITS.iter().find(|(name, _)| *name == doing) {
            signs.push(sign(pursuit, SMALL, CREAM.gamma_multiply(0.85), INK));
        } else if !NOT_TRICKS.contains(&doing) {
            signs.push(sign(&trick_name(doing), trick_font, if is_addressed { HONEY } else { SAND }, INK));
        }
        let is_expectant = activity.feelings.get(&dog.id).is_some_and(|(name, _)| name == "expectant");
        signs.extend(match activity.cues.get(&dog.id) {
            _ if is_addressed && is_speaking => Some(sign("listening…", font.clone(), SKY, INK)),
            Some((Cue { kind, is_known: true }, _)) => {
                Some(sign(&format!("I know that {kind}!"), font.clone(), MINT, INK))
            }
            // A marker is no cue, but the dog knows well what it means.
            Some(_) if is_expectant => None,
            Some((Cue { kind, .. }, _)) => Some(sign(&format!("What's that {kind}?"), font.clone(), CREAM, INK)),
            None => None,
        });
        signs.extend(activity.feelings.get(&dog.id).map(|(name, _)| sign(feeling(name), font, CREAM, INK)));
        signs.extend(activity.new_tricks.get(&dog.id).map(|_| sign("A new trick!", LARGE, LEAF, CREAM)));
        let aside = if is_addressed && matches!(client.held().hand, Some(Held::Lure(_))) { ASIDE } else { 0.0 };
        Stack {
            over: on_ground(dog.position) + Vec3::Y * OVER_DOG + camera.right() * aside,
            signs,
            is_always_shown: is_addressed,
        }
    });
    let (mine, mut others): (_, Vec<Stack>) = dogs.partition(|stack| stack.is_always_shown);
    others.sort_by_key(|stack| stack.over.distance(on_ground(me)) as u32);
    (mine, others)
}

fn dog_tag(ShownDog { state: dog, .. }: &ShownDog, view: &View) -> Sign {
    if dog.owner == view.my_name { name_tag(&dog.name) } else { name_tag(&format!("{}'s {}", dog.owner, dog.name)) }
}

fn attention(dog: &ShownDog, view: &View) -> Option<Sign> {
    Some(match dog.state.attends? {
        trainer if trainer == view.my_id => sign("watching you", SMALL, MINT, INK),
        trainer => sign(&format!("watching {}", view.person(trainer)?), SMALL, SKY, INK),
    })
}

/// Returns the text of the sign that shows a dog's feeling. A feeling that has no text of its own is shown by its name.
fn feeling(name: &str) -> &str {
    match name.parse() {
        Ok(Feeling::Expectant) => "A treat is coming!",
        Ok(Feeling::Surprised) => "Oh! For that?",
        Ok(Feeling::Disappointed) => "No treat?",
        Ok(Feeling::Pleased) => "♥",
        Ok(Feeling::Sorry) => "Sorry…",
        _ => name,
    }
}

/// Draws the signs over dogs, moving them clear of each other and of the HUD's two columns of cards.
pub fn paint(overlay: &mut Overlay, stacks: Vec<Stack>) {
    let Overlay { painter, rect, camera, .. } = *overlay;
    let lift = CLEARANCE * (Vec3::Y.reject_from(camera.target - camera.eye).normalize_or(Vec3::Y) - Vec3::Y);
    let placed = stacks.into_iter().filter_map(|Stack { over, signs, is_always_shown }| {
        let is_legible = is_always_shown || over.distance(camera.eye) < LEGIBLE_METRES;
        match camera.project(rect, over + lift).filter(|foot| is_legible && rect.contains(*foot)) {
            Some(foot) => (!overlay.hides(over)).then_some((foot, signs, is_always_shown)),
            None => is_always_shown.then(|| (point_from_edge(painter, rect, camera, over), signs, true)),
        }
    });
    let placed = Vec::from_iter(placed.take(MAX_STACKS));
    for (mut foot, signs, is_always_shown) in placed {
        for Sign { text, font, fill, ink } in signs {
            let padding = vec2(0.6, 0.18) * font.size;
            let text = painter.layout_no_wrap(text, font, ink);
            let mut pill = overlay.clear_of_edges(Align2::CENTER_BOTTOM.anchor_size(foot, text.size() + 2.0 * padding));
            while let Some(other) = overlay.obstacle(pill) {
                pill = pill.translate(vec2(0.0, other.top() - SPACING - pill.bottom()));
            }
            if foot.y - pill.bottom() > MAX_RISE && !is_always_shown {
                break;
            }
            painter.rect_filled(pill, pill.height() / 2.0, fill);
            painter.galley(pill.min + padding, text, ink);
            foot.y = pill.top() - SPACING;
            overlay.take(pill);
        }
    }
}

/// Draws an arrow at the left or right edge of the picture, toward a dog at `point` that is out of view. Returns the
/// screen position for that dog's signs.
fn point_from_edge(painter: &Painter, rect: Rect, camera: &Camera, point: Vec3) -> Pos2 {
    let side = camera.right().dot(point - camera.eye).signum();
    let tip = pos2(rect.center().x + side * (rect.width() / 2.0 - 12.0), rect.lerp_inside(vec2(0.0, 0.68)).y);
    let corners = vec![tip, tip + vec2(-14.0 * side, -9.0 * side), tip + vec2(-14.0 * side, 9.0 * side)];
    painter.add(Shape::convex_polygon(corners, INK.gamma_multiply(0.6), Stroke::new(1.5, CREAM)));
    tip + vec2(-44.0 * side, -14.0)
}
