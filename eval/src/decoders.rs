//! Fuzz targets: each parser of untrusted bytes, together with the code that consumes its output. The fuzzer and the
//! property tests both call them.
//!
//! None may panic, whatever it is given.

use std::cell::RefCell;

use courtyard_link::{Answer, COMMANDS, Command, CommandSpec, Link, Response};
use courtyard_protocol::{
    AgentOrder, Envelope, GameOrder, Id, Intent, Message, Question, Reply, ToClient, ToServer, decode_frame,
    decode_json, encode_frame,
};
use courtyard_world::{Garden, SavedDog, SavedPerson, SavedWorld, World};

const ANN: Id = 1;
/// How many fuzz inputs are run against one world before it is rebuilt. Building a world takes far longer than handling
/// an input.
const INPUTS_PER_WORLD: u32 = 500;
const BARE_GARDEN: &[u8] = b"size = [30, 30]\nspawn = [0, 0]";

/// One fuzz target: a function that decodes and uses untrusted bytes, with its name and its sample inputs.
pub struct Decoder {
    pub name: &'static str,
    pub read: fn(&[u8]),
    /// Returns valid inputs for the fuzzer to mutate.
    pub samples: fn() -> Vec<Vec<u8>>,
}

pub const ALL: [Decoder; 4] = [
    Decoder { name: "wire", read: wire, samples: frames },
    Decoder { name: "commands", read: command, samples: lines },
    Decoder { name: "rules", read: rules, samples: rule_files },
    Decoder { name: "imports", read: import, samples: files },
];

/// A world and one client, connected directly with no socket, to which fuzz inputs are fed.
struct Session {
    world: World,
    link: Link,
    inputs: u32,
}

impl Session {
    fn begin(garden: Garden, saved: SavedPerson) -> Self {
        let mut world = World::new(garden, SavedWorld { next_dog_id: 2, ..SavedWorld::new(1) });
        world.join(ANN, "ann", saved).expect("only a damaged graph keeps somebody out");
        let mut first_frame = vec![ToClient::Welcome { you: ANN, name: "ann".into(), lockstep: true }.into()];
        first_frame.extend(world.frame_for(ANN).into_iter().flatten());
        Self { world, link: Link::new(first_frame), inputs: 0 }
    }

    /// Builds a world in which a host with a dog has walked to the fish market's auction.
    fn in_the_market() -> Self {
        let garden = Garden::shipped("garden").expect("it is shipped");
        let mut session = Self::begin(garden, SavedPerson { is_host: true, ..SavedPerson::default() });
        session.link.intend(Intent::Adopt { name: "Rex".into() });
        session.link.intend(Intent::Agent(AgentOrder::Do { goal: "EnterScene(Trade)".into() }));
        session.run(900);
        session
    }

    fn take(&mut self, messages: Vec<Envelope<ToServer>>) {
        for envelope in messages {
            match envelope.message {
                ToServer::Intent(intent) => self.world.submit(ANN, 0, intent),
                ToServer::Ask { ticket, question } => self.world.ask(ANN, ticket, question),
                _ => {}
            }
        }
    }

    /// Runs some ticks, and checks that the client can still decode what the world sends.
    fn run(&mut self, ticks: usize) {
        let outgoing = self.link.take_outgoing();
        self.take(outgoing);
        for _ in 0..ticks {
            self.world.tick();
            let changes = self.world.take_changes();
            if let Some(last) = changes.institutions.records.last() {
                self.world.committed(last.number);
            }
        }
        let frame = encode_frame(&self.world.frame_for(ANN).unwrap_or_default());
        self.link.receive(decode_frame(&frame).expect("the server's frames are sound"));
        self.link.take_events();
    }
}

fn in_the_market(act: impl FnOnce(&mut Session)) {
    thread_local!(static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) });
    SESSION.with_borrow_mut(|kept| {
        kept.take_if(|session| session.inputs == INPUTS_PER_WORLD);
        let session = kept.get_or_insert_with(Session::in_the_market);
        session.inputs += 1;
        act(session);
        session.run(2);
    });
}

/// Decodes a binary or JSON frame, and checks that its messages survive a round trip through the binary form.
fn read_frame<M: Message + PartialEq + std::fmt::Debug>(bytes: &[u8]) -> Option<Vec<Envelope<M>>> {
    let read = decode_frame(bytes).ok().or_else(|| decode_json(str::from_utf8(bytes).ok()?).ok())?;
    let written = encode_frame(&read);
    assert!(decode_frame::<M>(&written).ok().is_none_or(|again| encode_frame(&again) == written));
    Some(read)
}

fn wire(bytes: &[u8]) {
    if let Some(messages) = read_frame::<ToServer>(bytes) {
        in_the_market(|session| session.take(messages));
    }
    if let Some(frame) = read_frame::<ToClient>(bytes) {
        let mut link = Link::new(frame);
        let events = link.take_events();
        for response in &[Response::Map, Response::Takes] {
            Answer { link: &link, events: &events, response }.to_json();
        }
    }
}

fn command(bytes: &[u8]) {
    // A command can name a file to read, so skip any that could reach outside the current folder.
    let Some(line) = str::from_utf8(bytes).ok().filter(|line| !line.contains(['/', '\\']) || line.contains('(')) else {
        return;
    };
    let names_a_file = ["say", "ambience", "import"].iter().any(|verb| line.to_lowercase().contains(verb));
    in_the_market(|session| {
        let sayables = session.link.view().sayables.clone();
        Command::redact(line, &sayables);
        if !(names_a_file && line.contains(['/', '\\'])) {
            Command::parse(line, &sayables).and_then(|command| session.link.obey(command)).ok();
        }
    });
}

fn rules(bytes: &[u8]) {
    if let Ok(garden) = Garden::from_bytes(bytes) {
        Session::begin(garden, SavedPerson::default()).run(10);
    }
}

fn import(bytes: &[u8]) {
    let bare = || Garden::from_bytes(BARE_GARDEN).expect("it is sound");
    let mut session = Session::begin(bare(), SavedPerson::default());
    for then in [Intent::Import { name: None }, Intent::Agent(AgentOrder::Import), Intent::Game(GameOrder::Import)] {
        session.world.submit(ANN, 0, Intent::ImportPart { first: true, bytes: bytes.into() });
        session.world.submit(ANN, 0, then);
    }
    session.world.ask(ANN, 1, Question::Graph);
    session.run(2);
    // Also load the memory directly. The checksum would stop every mutation, but a file's author can recompute it.
    let file = serde_json::from_slice::<serde_json::Value>(bytes);
    if let Some(memory) = file.ok().and_then(|file| serde_json::from_value(file.get("memory")?.clone()).ok()) {
        let dog = SavedDog { owner: ANN, name: "Rex".into(), position: [1.0, 1.0].into(), ..SavedDog::default() };
        let mut session =
            Session::begin(bare(), SavedPerson { dogs: vec![(1, dog, memory)], ..SavedPerson::default() });
        session.link.intend(Intent::TypeWord { word: "sit".into(), seen: 0 });
        session.link.intend(Intent::Treat { seen: 0 });
        session.link.ask(Question::Mind);
        session.run(60);
    }
}

/// Reads a sample file from another crate. It is read at run time, because a package may include only its own files.
fn sample(path: &str) -> String {
    std::fs::read_to_string(format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"))).expect("this is run from a checkout")
}

fn frames() -> Vec<Vec<u8>> {
    fn both<M: Message>(lines: &str) -> impl Iterator<Item = Vec<u8>> {
        lines.lines().flat_map(|line| [line.into(), encode_frame(&decode_json::<M>(line).expect("it is a sample"))])
    }
    let [to_server, to_client] = ["server", "client"].map(|side| sample(&format!("protocol/tests/to_{side}.jsonl")));
    both::<ToServer>(&to_server).chain(both::<ToClient>(&to_client)).collect()
}

fn lines() -> Vec<Vec<u8>> {
    let filled = [
        "Bid(40)",
        "Login(ann, \"a \\\" b\")",
        "Do:Buy(cod, 40, quantity = 2)",
        "do: exitscene ( Trade )",
        "Do:Play(PredatorPrey, prey)",
        "lure 1 0.5 -2",
        "host set step 2",
        "host invite 30 7",
        "take trim 1 0.5 9",
    ];
    COMMANDS.iter().map(CommandSpec::usage).chain(filled.map(String::from)).map(Into::into).collect()
}

fn rule_files() -> Vec<Vec<u8>> {
    let shipped = ["SimpleInstitution", "DogShow"].into_iter().filter_map(Garden::shipped_rules);
    let others = ["server/institution/tests/run/club.toml", "server/world/worlds/garden.toml"].map(sample);
    shipped.map(String::from).chain(others).map(Into::into).collect()
}

fn files() -> Vec<Vec<u8>> {
    let mut session = Session::begin(Garden::shipped("garden").expect("it is shipped"), SavedPerson::default());
    session.link.intend(Intent::GoTo { place: "Registration".into() });
    session.run(600);
    session.world.ask(ANN, 1, Question::GraphFile);
    let graph = session.world.frame_for(ANN).into_iter().flatten().find_map(|envelope| match envelope.message {
        ToClient::Reply { reply: Reply::Export(text), .. } => Some(text),
        _ => None,
    });
    let pedestrians = (0..60).map(|row| format!("{} {} {} 0 {}\n", row / 2 * 10, row % 2, row as f32 / 4.0, row % 2));
    [sample("server/world/tests/world/version-1.json"), graph.expect("everybody has a graph"), pedestrians.collect()]
        .map(String::into_bytes)
        .into()
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;

    const ODD: [&[u8]; 9] =
        [b"-1", b"1e39", b"99999999999999999999", b"\"", b"(", b"\n", b"[", b"\xff", "ß\u{301}".as_bytes()];

    #[test]
    fn no_damaged_sample_makes_a_decoder_panic() {
        for (Decoder { name, read, samples }, cases) in ALL.into_iter().zip([4000, 4000, 150, 300]) {
            let samples = samples();
            let mut rng = ChaCha8Rng::seed_from_u64(1);
            for _ in 0..cases {
                let mut input = samples.choose(&mut rng).unwrap().clone();
                for _ in 0..rng.random_range(1..4) {
                    let from = rng.random_range(0..=input.len());
                    let to = input.len().min(from + rng.random_range(0..4));
                    let byte = [if rng.random() { rng.random() } else { rng.random_range(b'0'..=b'9') }];
                    let odd = ODD.choose(&mut rng).unwrap();
                    let inserted: &[u8] = if rng.random_ratio(1, 3) { odd } else { &byte };
                    input.splice(from..to, inserted.iter().copied());
                }
                let outcome = std::panic::catch_unwind(|| read(&input));
                assert!(outcome.is_ok(), "{name}: {}", input.escape_ascii());
            }
        }
    }
}
