//! A learning graph as a file, which is JSON. It leaves out the values of whatever was said.

use base64::prelude::{BASE64_STANDARD, Engine};
use courtyard_imitation::{Act, Graph, Kept, Memory, Node, Recording, View};
use courtyard_protocol::clean_text;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::files::json_file::Format;

const FORMAT: Format = Format { name: "courtyard-graph", kind: "graph file", version: 1 };
/// The most recordings in a file. A graph holds fewer, and a larger file would only be slow to refuse.
const MAX_RECORDINGS: usize = 1000;

#[derive(Serialize, Deserialize)]
struct File {
    format: String,
    version: u64,
    nodes: Vec<FileNode>,
    arcs: Vec<(u32, u32)>,
    recordings: Vec<FileRecording>,
}

#[derive(Serialize, Deserialize)]
struct FileNode {
    id: u32,
    institution: String,
    role: String,
    message: String,
    from: String,
    to: String,
    taken: u32,
    possible: u32,
}

#[derive(Serialize, Deserialize)]
struct FileRecording {
    arc: (u32, u32),
    times: u32,
    partner: Option<Vec2>,
    views: Vec<(usize, View)>,
    /// [`Recording::sample_bytes`], in base64.
    samples: String,
}

pub(crate) fn write(memory: &Memory) -> String {
    let nodes = memory.nodes.iter().map(|(&id, it)| {
        let Act { institution, role, message, from, to, .. } = it.act.clone();
        FileNode { id, institution, role, message, from, to, taken: it.taken, possible: it.possible }
    });
    let recordings = memory.recordings.values().map(|Kept { arc, times, recording, .. }| FileRecording {
        arc: *arc,
        times: *times,
        partner: recording.partner(),
        views: recording.views().into(),
        samples: BASE64_STANDARD.encode(recording.sample_bytes()),
    });
    let format = FORMAT.name.into();
    let version = FORMAT.version;
    let arcs = memory.arcs.iter().copied().collect();
    let file = File { format, version, nodes: nodes.collect(), arcs, recordings: recordings.collect() };
    serde_json::to_string(&file).expect("a graph is plain data") + "\n"
}

pub(crate) fn read(bytes: &[u8]) -> Result<Graph, String> {
    let file: File = crate::files::json_file::parse(&FORMAT.open(bytes)?)?;
    let damaged = |cause: String| format!("it is damaged: {cause}");
    if file.recordings.len() > MAX_RECORDINGS {
        return Err(format!("it has more than {MAX_RECORDINGS} recordings"));
    }
    let mut memory = Memory::default();
    memory.arcs.extend(file.arcs);
    for FileNode { id, institution, role, message, from, to, taken, possible } in file.nodes {
        let institution = tidy(institution)?;
        let role = tidy(role)?;
        let act = Act::new(tidy(message)?, tidy(from)?, tidy(to)?).within(institution, role);
        if memory.nodes.insert(id, Node::new(act, taken, possible, String::new())).is_some() {
            return Err(damaged(format!("node {id} is there twice")));
        }
    }
    for (id, FileRecording { arc, times, partner, mut views, samples }) in (1..).zip(file.recordings) {
        for (_, View { objects, avatars, .. }) in &mut views {
            let names = objects
                .iter_mut()
                .map(|(name, _)| name)
                .chain(avatars.iter_mut().flat_map(|it| [&mut it.name, &mut it.role]));
            for name in names {
                *name = tidy(std::mem::take(name))?;
            }
        }
        let bytes = BASE64_STANDARD.decode(samples).map_err(|_| "its samples are not base64".to_owned());
        let recording =
            bytes.and_then(|bytes| Recording::restore(&bytes, views, partner).map_err(|error| error.to_string()));
        let recording = recording
            .and_then(|it| if it.is_too_fast() { Err("it is faster than anybody can run".into()) } else { Ok(it) });
        let recording = recording.map_err(|cause| damaged(format!("in recording {id}, {cause}")))?.into();
        memory.recordings.insert(id, Kept::new(arc, times, true, recording));
    }
    Graph::restore(memory).map_err(|error| damaged(error.to_string()))
}

/// Cleans a name from a file. Names are shown to people, so they get the checks that typed ones do.
fn tidy(name: String) -> Result<String, String> {
    if name.is_empty() {
        return Ok(name);
    }
    clean_text(&name, usize::MAX).map_err(|error| format!("it holds a name that cannot be used: {error}"))
}
