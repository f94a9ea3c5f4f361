//! A load-test client for the Colyseus room in `tests/peer`, the server that Courtyard is compared with.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use anyhow::{Context, bail, ensure};
use courtyard_protocol::Id;
use courtyard_protocol::walk::stride;
use glam::Vec2;

use super::WALKERS_RANGE;
use super::connection::{Actor, Connection};
use super::smoothness::{Seen, Sighting};
use super::wander::Wander;
use crate::process::{Server, http};

/// The type of the Colyseus message that confirms joining a room. A message's first byte gives its type.
const JOIN_ROOM: u8 = 10;
const ROOM_DATA: u8 = 13;
const ROOM_STATE_PATCH: u8 = 15;
/// The marker byte in a Colyseus state patch that comes before the id of the walker whose changes follow.
const SWITCH_TO_STRUCTURE: u8 = 255;
/// How many ticks pass between the Colyseus room's updates of one walker's position. It must match `room.ts`.
const STEPS_TO_AN_UPDATE: u8 = 4;

/// The true position of each walker in the Colyseus room, shared by all the clients. Each computes its own from the
/// steps that it sends, since the room applies a step as soon as it arrives.
pub(super) type Positions = Arc<Mutex<BTreeMap<Id, Vec2>>>;

pub(super) struct Walker {
    id: Option<Id>,
    wander: Wander,
    position: Vec2,
    everybody: Positions,
    /// The other walkers' positions as this client would draw them. It is `None` except for the few clients that
    /// measure the smoothness of movement.
    others: Option<BTreeMap<Id, Glide>>,
    pub sightings: Vec<Sighting>,
}

/// Another walker's interpolated position, which moves evenly to the latest update, as in Courtyard's own client.
struct Glide {
    shown: Vec2,
    told: Vec2,
    frames_left: u8,
}

pub(super) fn start(folder: &Path) -> anyhow::Result<Server> {
    let room = folder.join("build/room.js");
    ensure!(room.is_file(), "there is no {}; tests/peer/run builds it", room.display());
    let mut command = Command::new("node");
    command.arg(room).env("NODE_ENV", "production");
    Server::start(command)
}

pub(super) async fn join(
    url: String,
    number: usize,
    is_onlooker: bool,
    everybody: Positions,
) -> anyhow::Result<(Connection, Walker)> {
    let answer = http(&url, "POST /matchmake/joinOrCreate/walkers", "{}").await?;
    let seat: serde_json::Value = serde_json::from_str(&answer).with_context(|| format!("the peer said {answer:?}"))?;
    let [process, room, session] =
        ["processId", "roomId", "sessionId"].map(|key| seat[key].as_str().unwrap_or_default());
    let mut connection = Connection::open(&format!("{url}/{process}/{room}?sessionId={session}")).await?;
    ensure!(connection.receive().await?.first() == Some(&JOIN_ROOM), "the peer let nobody in");
    connection.send(vec![JOIN_ROOM]).await?;
    let wander = Wander::new(number, Vec2::ZERO, WALKERS_RANGE);
    let others = is_onlooker.then(BTreeMap::new);
    Ok((connection, Walker { id: None, wander, position: Vec2::ZERO, everybody, others, sightings: Vec::new() }))
}

/// Decodes a state patch in which nobody joins or leaves. Each change is a walker's id, an axis, and a position in
/// metres.
fn changes(mut patch: &[u8]) -> anyhow::Result<Vec<(Id, usize, f32)>> {
    let mut walker = 0;
    let mut changes = Vec::new();
    loop {
        match *patch {
            [] => return Ok(changes),
            [SWITCH_TO_STRUCTURE, 0xcd, low, high, ..] => {
                walker = u16::from_le_bytes([low, high]);
                patch = &patch[4..];
            }
            [SWITCH_TO_STRUCTURE, 0xcc, number, ..] => {
                walker = number.into();
                patch = &patch[3..];
            }
            [SWITCH_TO_STRUCTURE, number @ ..0x80, ..] => {
                walker = number.into();
                patch = &patch[2..];
            }
            // The low six bits are the field: x, z, and then the heading.
            [field, low, high, ..] if field & 63 < 2 => {
                changes.push((walker.into(), (field & 63).into(), f32::from(i16::from_le_bytes([low, high])) / 100.0));
                patch = &patch[3..];
            }
            [field, _, ..] if field & 63 == 2 => patch = &patch[2..],
            _ => bail!("a patch holds something besides moves"),
        }
    }
}

impl Walker {
    fn look(&mut self, patch: &[u8]) -> anyhow::Result<()> {
        let Some(others) = &mut self.others else { return Ok(()) };
        let everybody = self.everybody.lock().ok().context("another walker has failed")?;
        for (id, axis, metres) in changes(patch)?.into_iter().filter(|(id, ..)| Some(*id) != self.id) {
            let truly = *everybody.get(&id).context("a patch names a walker who is not there")?;
            let other = others.entry(id).or_insert(Glide { shown: truly, told: truly, frames_left: 0 });
            other.told[axis] = metres;
            other.frames_left = STEPS_TO_AN_UPDATE;
        }
        for other in others.values_mut().filter(|other| other.frames_left > 0) {
            other.shown += (other.told - other.shown) / f32::from(other.frames_left);
            other.frames_left -= 1;
        }
        let people =
            others.iter().map(|(&id, other)| Seen { id, shown: other.shown, truly: everybody.get(&id).copied() });
        let tick = self.sightings.len() as u64;
        let eye = Some(self.position);
        self.sightings.push(Sighting { tick, eye, people: people.collect() });
        Ok(())
    }
}

impl Actor for Walker {
    fn receive(&mut self, message: &[u8], is_measuring: bool) -> anyhow::Result<()> {
        match message {
            [ROOM_DATA, _, text @ ..] => self.id = str::from_utf8(text)?.trim_start_matches("you are ").parse().ok(),
            [ROOM_STATE_PATCH, patch @ ..] if is_measuring => self.look(patch)?,
            _ => {}
        }
        Ok(())
    }

    /// Takes a step, and encodes it in MessagePack as the text "step" and a list of two floats.
    fn tick(&mut self, _: bool) -> Vec<Vec<u8>> {
        let direction = self.wander.step(self.position);
        self.position += stride(direction, false);
        if let (Some(id), Ok(mut everybody)) = (self.id, self.everybody.lock()) {
            everybody.insert(id, self.position);
        }
        let [x, z] = direction.to_array().map(f32::to_be_bytes);
        vec![[&[ROOM_DATA, 0xa4][..], b"step", &[0x92, 0xca], &x, &[0xca], &z].concat()]
    }

    fn is_ready(&self) -> bool {
        self.id.is_some()
    }
}
