//! A walker in the Colyseus room of `tests/peer`.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, ensure};
use courtyard_protocol::walk::stride;
use glam::Vec2;

use super::WALKERS_RANGE;
use super::connection::{Actor, Connection};
use super::wander::Wander;
use crate::process::{Server, http};

/// The first byte of a Colyseus message.
const JOIN_ROOM: u8 = 10;
const ROOM_DATA: u8 = 13;

pub(super) struct Walker {
    wander: Wander,
    /// It does not read the state, so it reckons where it is.
    position: Vec2,
}

pub(super) fn start(folder: &Path) -> anyhow::Result<Server> {
    let room = folder.join("build/room.js");
    ensure!(room.is_file(), "there is no {}; tests/peer/run builds it", room.display());
    let mut command = Command::new("node");
    command.arg(room).env("NODE_ENV", "production");
    Server::start(command)
}

pub(super) async fn join(url: String, number: usize) -> anyhow::Result<(Connection, Walker)> {
    let answer = http(&url, "POST /matchmake/joinOrCreate/walkers", "{}").await?;
    let seat: serde_json::Value = serde_json::from_str(&answer).with_context(|| format!("the peer said {answer:?}"))?;
    let [process, room, session] =
        ["processId", "roomId", "sessionId"].map(|key| seat[key].as_str().unwrap_or_default());
    let mut connection = Connection::open(&format!("{url}/{process}/{room}?sessionId={session}")).await?;
    ensure!(connection.receive().await?.first() == Some(&JOIN_ROOM), "the peer let nobody in");
    connection.send(vec![JOIN_ROOM]).await?;
    Ok((connection, Walker { wander: Wander::new(number, Vec2::ZERO, WALKERS_RANGE), position: Vec2::ZERO }))
}

impl Actor for Walker {
    fn receive(&mut self, _: &[u8], _: bool) -> anyhow::Result<()> {
        Ok(())
    }

    /// In MessagePack: the text "step", and a list of two floats.
    fn beat(&mut self, _: bool) -> Vec<Vec<u8>> {
        let direction = self.wander.step(self.position);
        self.position += stride(direction, false);
        let [x, z] = direction.to_array().map(f32::to_be_bytes);
        vec![[&[ROOM_DATA, 0xa4][..], b"step", &[0x92, 0xca], &x, &[0xca], &z].concat()]
    }

    fn is_ready(&self) -> bool {
        true
    }
}
