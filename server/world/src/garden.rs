use courtyard_protocol::{Landmark, Map, Place};
use glam::Vec2;
use serde::Deserialize;

/// A garden, read from TOML and checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Garden(Map);

/// What is wrong with a garden file.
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
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LandmarkEntry {
    kind: String,
    at: Vec2,
    radius: f32,
}

const KINDS: [&str; 5] = ["fountain", "pine", "shrub", "rock", "kennel"];

impl Garden {
    /// The largest garden file.
    pub const FILE_BYTES: u64 = 1024 * 1024;

    /// A garden that comes with Courtyard. There is one, called `garden`.
    pub fn shipped(name: &str) -> Option<Self> {
        let file = (name == "garden").then_some(include_bytes!("../worlds/garden.toml"))?;
        Some(Self::from_bytes(file).expect("the shipped garden is sound"))
    }

    /// Reads the contents of a garden file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, GardenError> {
        let text = crate::text::decode(bytes).ok_or(GardenError("it is not Unicode text; save it as UTF-8".into()))?;
        let file: GardenFile = toml::from_str(&text).map_err(|error| GardenError(error.to_string()))?;
        let landmark = |LandmarkEntry { kind: typed, at, radius }| {
            let kind = typed.trim().to_lowercase();
            if KINDS.contains(&kind.as_str()) {
                Ok(Landmark { kind, position: at, radius })
            } else {
                Err(GardenError(format!(
                    "the landmark at {at} is a {typed:?}, and must be one of: {}",
                    KINDS.join(", ")
                )))
            }
        };
        let map = Map {
            half_size: file.size / 2.0,
            spawn: file.spawn,
            places: vec![Place { name: "garden".into(), centre: file.spawn, ..Place::default() }],
            landmarks: file.landmarks.into_iter().map(landmark).collect::<Result<_, _>>()?,
            ..Map::default()
        };
        map.fault().map_or(Ok(Self(map)), |fault| Err(GardenError(fault)))
    }

    pub fn map(&self) -> &Map {
        &self.0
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
            assert_eq!(Garden::from_bytes(bytes).as_ref(), Ok(&clean));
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
        ] {
            let error = Garden::from_bytes(SMALL.replace(from, to).as_bytes()).unwrap_err().to_string();
            assert!(error.contains(cause), "{to} gave {error}");
        }
    }
}
