//! Laying out the games' arenas in the garden, and finding one again.

use courtyard_arena::Game;
use courtyard_protocol::limits::WORLD_HALF_WIDTH;
use courtyard_protocol::{Arena, Landmark, LandmarkKind, Map, name_key};
use glam::{IVec2, Vec2};

use crate::refusal::Refusal;

/// The radius in metres round the spawn point that is kept free of arenas, for training dogs.
const LAWN: f32 = 12.0;
/// The metres of open ground between an arena and anything else.
const GAP: f32 = 3.5;
/// How far outside its rim an arena's gate is.
const GATE_METRES: f32 = 0.7;
/// The metres that are kept free of arenas on each side of the way from the spawn point to a building's front door.
const APPROACH: f32 = 2.0;

/// Adds a game's arena at the nearest free spot to the spawn point. The fence moves out to enclose it.
pub(super) fn lay_out(map: &mut Map, game: Game) -> Result<(), String> {
    let arena = game.arena();
    if map.arenas.iter().any(|other| other.name == arena.name) {
        return Err(format!("{} is among the games twice", arena.name));
    }
    let radius = arena.radius;
    let reach = arena.radius + GAP;
    let front_doors = map.doors.iter().filter(|door| door.between[0] == 0);
    let approaches =
        front_doors.flat_map(|door| (0..=16).map(|step| map.spawn.lerp(door.centre(), step as f32 / 16.0)));
    let mut taken = vec![(map.spawn, LAWN)];
    taken.extend(map.arenas.iter().map(|it| (it.centre, it.radius)));
    taken.extend(approaches.map(|point| (point, APPROACH)));
    taken.extend(map.landmarks.iter().map(|it| (it.position, it.radius)));
    let is_free = |centre: &Vec2| {
        centre.abs().max_element() + reach <= WORLD_HALF_WIDTH
            && taken.iter().all(|(at, radius)| at.distance(*centre) >= radius + reach)
            && map.buildings.iter().all(|it| it.bounds.nearest(*centre).distance(*centre) >= reach)
    };
    let distance = |centre: &Vec2| centre.distance_squared(map.spawn).to_bits();
    let square = |side: i32| (-side..=side).flat_map(move |x| (-side..=side).map(move |z| IVec2::new(x, z)));
    let nearest_within = |side: i32| {
        let spots = square(side).map(|cell| map.spawn.round() + 2.0 * cell.as_vec2());
        spots.filter(is_free).min_by_key(distance)
    };
    let centre = [30, WORLD_HALF_WIDTH as i32].into_iter().find_map(nearest_within);
    let centre = centre.ok_or(format!("the garden has no space left for {}", arena.name))?;

    let arena = Arena { centre, gate: centre + (map.spawn - centre).normalize() * (radius + GATE_METRES), ..arena };
    map.half_size = map.half_size.max(centre.abs() + reach);
    if arena.floats(centre) {
        map.landmarks.push(Landmark { kind: LandmarkKind::Pond.to_string(), position: centre, radius });
    }
    map.arenas.push(arena);
    map.fault().map_or(Ok(()), Err)
}

/// Finds the game that somebody typed, by its whole name or by a part that no other game's name has.
pub(crate) fn game_called(map: &Map, typed: &str) -> Result<Game, Refusal> {
    if map.arenas.is_empty() {
        return Err(Refusal::NoGames);
    }
    let alike = Vec::from_iter(map.arenas.iter().filter(|arena| name_key(&arena.name).contains(&name_key(typed))));
    let only_alike = if let [only] = alike[..] { Some(only) } else { None };
    let arena = map.arenas.iter().find(|arena| arena.is_called(typed)).or(only_alike);
    let game = arena.and_then(|arena| Game::named(&arena.name));
    game.ok_or_else(|| Refusal::NoSuchGame { games: map.arenas.iter().map(|arena| arena.name.clone()).collect() })
}

pub(crate) fn arena_of(map: &Map, game: Game) -> Option<&Arena> {
    map.arenas.iter().find(|arena| arena.name == game.name())
}
