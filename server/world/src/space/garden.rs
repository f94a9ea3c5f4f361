//! Reading a garden file, and laying out its landmarks, its institutions' buildings and its arenas.

use std::path::Path;
use std::sync::LazyLock;

use courtyard_arena::Game;
use courtyard_institution::{Plan, Rules};
use courtyard_protocol::{Landmark, LandmarkKind, Map, Place, name_key};
use glam::Vec2;
use serde::Deserialize;

use crate::senses::senses;
use crate::space::arenas;
use crate::space::building::{self, Blueprint, CorridorPlan, RoomPlan};

/// A garden and its institutions, read from TOML and checked.
#[derive(Clone, Debug)]
pub struct Garden {
    map: Map,
    institutions: Vec<Rules>,
    sources: Vec<String>,
    /// The credit that a newcomer starts with.
    credit: i64,
}

/// What is wrong with a garden file or a rule file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct GardenError(String);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GardenFile {
    size: Vec2,
    spawn: Vec2,
    #[serde(default)]
    landmarks: Vec<LandmarkEntry>,
    #[serde(default)]
    institutions: Vec<String>,
    #[serde(default)]
    games: Vec<String>,
    credit: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LandmarkEntry {
    kind: String,
    at: Vec2,
    radius: f32,
}

/// The landmarks that a garden file can place.
const KINDS: [LandmarkKind; 5] =
    [LandmarkKind::Fountain, LandmarkKind::Pine, LandmarkKind::Shrub, LandmarkKind::Rock, LandmarkKind::Kennel];
const USUAL_CREDIT: u32 = 1000;
const GARDEN: &str = include_str!("../../worlds/garden.toml");
const INSTITUTIONS: [(&str, &str); 2] = [
    ("SimpleInstitution", include_str!("../../worlds/simple-institution.toml")),
    ("DogShow", include_str!("../../worlds/dog-show.toml")),
];

fn no_files(_: &Path) -> Result<Vec<u8>, String> {
    Err("no file can be read here".into())
}

impl Garden {
    /// The largest garden file.
    pub const FILE_BYTES: u64 = 1024 * 1024;

    /// Returns a garden that comes with Courtyard. There is one, called `garden`.
    pub fn shipped(name: &str) -> Option<Self> {
        static SHIPPED: LazyLock<Garden> =
            LazyLock::new(|| Garden::from_bytes(GARDEN.as_bytes()).expect("the shipped garden is sound"));
        (name == "garden").then(|| SHIPPED.clone())
    }

    /// The text of a rule file that comes with Courtyard: `SimpleInstitution` or `DogShow`.
    pub fn shipped_rules(name: &str) -> Option<&'static str> {
        INSTITUTIONS.iter().find(|(shipped, _)| name_key(shipped) == name_key(name)).map(|(_, text)| *text)
    }

    /// Reads the contents of a garden file that names no other file, or of a rule file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, GardenError> {
        Self::from_text("rules", &decoded(bytes)?, no_files)
    }

    /// Loads a garden file or a rule file, by its shipped name or its path. A rule file's institution stands alone in
    /// the shipped garden.
    pub fn load(name: &str, read: impl Fn(&Path) -> Result<Vec<u8>, String>) -> Result<Self, GardenError> {
        Self::shipped(name).map_or_else(|| Self::from_text(name, &text_of(name, Path::new(name), &read)?, read), Ok)
    }

    pub fn map(&self) -> &Map {
        &self.map
    }

    /// Returns each institution's rules, in the order of the map's buildings.
    pub fn institutions(&self) -> &[Rules] {
        &self.institutions
    }

    /// Returns the credit that a newcomer starts with.
    pub(crate) fn starting_credit(&self) -> i64 {
        self.credit
    }

    /// Returns the path or the shipped name of one institution's file.
    pub fn source_of(&self, institution: usize) -> &str {
        self.sources.get(institution).map_or("", String::as_str)
    }

    fn from_text(name: &str, text: &str, read: impl Fn(&Path) -> Result<Vec<u8>, String>) -> Result<Self, GardenError> {
        let is_garden = is_garden(text);
        let spaced = text.replace('\u{a0}', " ");
        let file: GardenFile =
            toml::from_str(if is_garden { &spaced } else { GARDEN }).map_err(|error| GardenError(error.to_string()))?;
        let mut garden = Self::bare(&file)?;
        if !is_garden {
            garden.raise(name, text)?;
        }
        let listed = if is_garden { &file.institutions[..] } else { &[] };
        for entry in listed {
            let entry = entry.trim();
            let folder = Path::new(name).parent().unwrap_or(Path::new(""));
            let path = if Self::shipped_rules(entry).is_some() { entry.into() } else { folder.join(entry) };
            let source = path.display().to_string();
            let text = text_of(entry, &path, &read).map_err(|cause| GardenError(format!("{source}: {cause}")))?;
            garden.raise(&source, &text)?;
        }
        for typed in &file.games {
            let unknown = || format!("{typed:?} is not one of the games: {}", Game::ALL.map(Game::name).join(", "));
            let game = Game::named(typed).ok_or_else(unknown);
            game.and_then(|game| arenas::lay_out(&mut garden.map, game)).map_err(GardenError)?;
        }
        Ok(garden)
    }

    fn bare(file: &GardenFile) -> Result<Self, GardenError> {
        let landmark = |LandmarkEntry { kind: typed, at, radius }: &LandmarkEntry| {
            let kind = typed.trim().to_lowercase();
            if kind.parse().is_ok_and(|kind| KINDS.contains(&kind)) {
                Ok(Landmark { kind, position: *at, radius: *radius })
            } else {
                Err(GardenError(format!(
                    "the landmark at {at} is a {typed:?}, and must be one of: {}",
                    KINDS.map(|kind| kind.to_string()).join(", ")
                )))
            }
        };
        let map = Map {
            half_size: file.size / 2.0,
            spawn: file.spawn,
            places: vec![Place { name: "garden".into(), centre: file.spawn, ..Place::default() }],
            landmarks: file.landmarks.iter().map(landmark).collect::<Result<_, _>>()?,
            ..Map::default()
        };
        let credit = file.credit.unwrap_or(USUAL_CREDIT).into();
        map.fault()
            .map_or(Ok(Self { map, institutions: vec![], sources: vec![], credit }), |fault| Err(GardenError(fault)))
    }

    /// Checks an institution's rules, and adds its building to the map.
    fn raise(&mut self, source: &str, text: &str) -> Result<(), GardenError> {
        let rules = Rules::read(text, &senses()).map_err(|report| {
            let findings =
                report.findings().iter().map(|it| it.to_string().replacen("line ", &format!("{source}:"), 1));
            GardenError(findings.collect::<Vec<_>>().join("\n\n"))
        })?;
        let failed = |cause: String| GardenError(format!("{source}: {} cannot be built: {cause}", rules.name()));
        if self.institutions.iter().any(|other| name_key(other.name()) == name_key(rules.name())) {
            return Err(failed("another institution has that name".into()));
        }
        building::raise(&mut self.map, &blueprint(rules.plan())).map_err(failed)?;
        self.institutions.push(rules);
        self.sources.push(source.into());
        Ok(())
    }
}

fn decoded(bytes: &[u8]) -> Result<String, GardenError> {
    crate::files::text::decode(bytes).ok_or(GardenError("it is not Unicode text; save it as UTF-8".into()))
}

fn text_of(name: &str, path: &Path, read: impl Fn(&Path) -> Result<Vec<u8>, String>) -> Result<String, GardenError> {
    Garden::shipped_rules(name).map_or_else(|| decoded(&read(path).map_err(GardenError)?), |text| Ok(text.into()))
}

/// Whether a text is a garden file, and not a rule file. It goes by the keys and does not parse, so that a broken file
/// is reported as what it was meant to be.
fn is_garden(text: &str) -> bool {
    let keys =
        text.lines().take_while(|line| !line.trim_start().starts_with('[')).filter_map(|line| line.split_once('='));
    keys.into_iter().any(|(key, _)| ["size", "spawn", "landmarks", "institutions", "games"].contains(&key.trim()))
}

fn blueprint(plan: Plan) -> Blueprint {
    let rooms = plan.scenes.into_iter().map(|it| RoomPlan { name: it.name, about: it.about, seats: it.seats });
    let corridors = plan.transitions.into_iter();
    let corridors =
        corridors.map(|it| CorridorPlan { name: it.name, about: it.about, rooms: it.scenes, waiting: it.group });
    Blueprint {
        name: plan.name,
        about: plan.about,
        rooms: rooms.collect(),
        entrance: plan.entrance,
        corridors: corridors.collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SMALL: &str =
        "size = [10, 8]\nspawn = [0, 2]\nlandmarks = [{ kind = \"Pine\", at = [3, -1.5], radius = 0.5 }]\n";

    #[test]
    fn every_usual_encoding_gives_the_same_garden() {
        let clean = Garden::from_bytes(SMALL.as_bytes()).unwrap();
        assert_eq!(
            clean.map().landmarks,
            [Landmark { kind: "pine".into(), position: Vec2::new(3.0, -1.5), radius: 0.5 }]
        );
        let windows = format!("\u{feff}{}", SMALL.replace('\n', "\r\n"));
        let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [windows.as_bytes(), &wide, SMALL.replace('\n', "\r").as_bytes()] {
            assert_eq!(Garden::from_bytes(bytes).unwrap().map(), clean.map());
        }
    }

    #[test]
    fn faults_are_named() {
        for (from, to, cause) in [
            ("Pine", "oak", "must be one of"),
            ("[3, -1.5]", "[30, 0]", "outside the fence"),
            ("[3, -1.5]", "[0, 2]", "covers the spawn"),
            ("0.5 }", "nan }", "radius"),
            ("[10, 8]", "[10, inf]", "each side"),
            ("spawn", "spwan", "line 2"),
            ("spawn", "games = [\"Chess\"]\nspawn", "not one of the games: Submarine"),
            ("spawn", "games = [\"crowd\", \"Crowd\"]\nspawn", "twice"),
        ] {
            let error = Garden::from_bytes(SMALL.replace(from, to).as_bytes()).unwrap_err().to_string();
            assert!(error.contains(cause), "{to} gave {error}");
        }
    }
}
