use courtyard_protocol::limits::CLIENT_FRAME_BYTES;
use courtyard_protocol::*;
use glam::{Quat, Vec2, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn intent(intent: Intent) -> Envelope<ToServer> {
    Envelope { number: 7, message: ToServer::Intent(intent) }
}

fn one_of_each_to_server() -> Vec<Envelope<ToServer>> {
    let cepstrum = Cepstrum(std::array::from_fn(|index| 300 - 50 * index as i16));
    let controls = [
        ToServer::Hello { version: 1 },
        ToServer::SignIn { name: "ann".into(), password: "pw".into() },
        ToServer::SignInAsOwner { name: "ann".into(), key: "k".into() },
        ToServer::Wait { until: 70_000 },
        ToServer::Ask { ticket: 3, question: Question::Export },
        ToServer::Ask { ticket: 3, question: Question::Desk },
    ];
    let intents = [
        Intent::Step { direction: Vec2::X, run: true },
        Intent::WalkTo { point: Vec2::new(1.5, -2.0) },
        Intent::GoTo { place: "garden".into() },
        Intent::Stop,
        Intent::Adopt { name: "Rex".into() },
        Intent::Address { dog: "Rex".into(), owner: Some("bo".into()) },
        Intent::Click { seen: 9 },
        Intent::Treat { seen: 9 },
        Intent::Pet { seen: 9 },
        Intent::Scold { seen: 9 },
        Intent::TypeWord { word: "sit".into(), seen: 9 },
        Intent::WordBegins { noise: cepstrum, seen: 9 },
        Intent::WordContinues { cepstra: vec![cepstrum] },
        Intent::WordEnds,
        Intent::WordAbandoned,
        Intent::WordPitch { hertz: 300 },
        Intent::Lure { point: Vec3::Y },
        Intent::Signal { point: Vec3::Y },
        Intent::LowerHand,
        Intent::Throw { point: Some(Vec2::X) },
        Intent::Wear { avatar: "fridge".into() },
        Intent::Allow { person: "bo".into(), allowed: true },
        Intent::NameTrick { trick: "trick-1".into(), name: "S".into() },
        Intent::ForgetTrick { trick: "S".into() },
        Intent::ForgetCue { cue: 4 },
        Intent::ImportPart { first: true, bytes: vec![1, 2] },
        Intent::Import { name: Some("Rex".into()) },
        Intent::Say { text: "Bid(40)".into() },
        Intent::Chat { text: "hi".into() },
        Intent::Feed { good: Some("cod".into()), seen: 9 },
        Intent::Host(HostOrder::Open { scene: "Trade".into() }),
        Intent::Host(HostOrder::Pause { scene: "Trade".into() }),
        Intent::Host(HostOrder::Reset { scene: "Trade".into() }),
        Intent::Host(HostOrder::Set { setting: "step".into(), value: "2".into() }),
        Intent::Host(HostOrder::Credit { person: Some("bo".into()), amount: 50 }),
        Intent::Host(HostOrder::Appoint { person: "bo".into(), role: "judge".into() }),
        Intent::Host(HostOrder::Dismiss { person: "bo".into() }),
        Intent::Host(HostOrder::Watch { scene: Some("Trade".into()) }),
        Intent::Jump,
        Intent::Glance(Glance::new(1.0, -0.2)),
        Intent::Agent(AgentOrder::Do { goal: "Buy(cod, 40)".into() }),
        Intent::Agent(AgentOrder::Cancel { number: 2 }),
        Intent::Agent(AgentOrder::Pause { is_paused: true }),
        Intent::Agent(AgentOrder::Forget { recording: 300 }),
        Intent::Agent(AgentOrder::ForgetAll),
        Intent::Agent(AgentOrder::Import),
    ];
    let questions = [Question::Graph, Question::GraphFile].map(|question| ToServer::Ask { ticket: 3, question }.into());
    let games = [
        GameOrder::Play { game: "Crowd".into(), side: Some("red".into()), records: true },
        GameOrder::Leave,
        GameOrder::Use,
        GameOrder::EndTake { keeps: true },
        GameOrder::Trim { take: 2, from: 20, to: 400 },
        GameOrder::Delete { take: 2 },
        GameOrder::Import,
    ];
    let games = games.map(|order| intent(Intent::Game(order)));
    let handshake = [
        ToServer::Invited { code: "K7".into() },
        ToServer::SignInWithToken { token: "t".into() },
        ToServer::Resume { session: "s".into(), last_event: 9 },
    ];
    let accounts = [
        AccountOrder::ChangePassword { old: "a".into(), new: "b".into() },
        AccountOrder::SignOutElsewhere,
        AccountOrder::Export,
        AccountOrder::Delete { password: "a".into() },
    ];
    let moderation = [
        Moderation::List,
        Moderation::Invite { people: 30, days: 7, name: Some("bo".into()) },
        Moderation::Uninvite { number: Some(2) },
        Moderation::Kick { person: "bo".into() },
        Moderation::Mute { person: "bo".into(), is_muted: true },
        Moderation::Ban { person: "bo".into(), is_banned: true },
        Moderation::ResetPassword { person: "bo".into() },
        Moderation::Revoke { person: "bo".into() },
        Moderation::Announce { text: "hi".into() },
    ];
    let accounts = accounts.map(|order| ToServer::Account { ticket: 3, order });
    let hosting =
        handshake.into_iter().chain(accounts).chain(moderation.map(|order| ToServer::Moderate { ticket: 3, order }));
    let world = controls.into_iter().map(Envelope::from).chain(intents.map(intent)).chain(questions).chain(games);
    let cues = [
        Intent::LabelCue { cue: 4, label: Some("sit".into()) },
        Intent::WordClipped,
        Intent::WordIntonation { hertz: vec![0, 120] },
    ];
    let props = [
        Intent::Put { thing: Thing::Mat, point: Some(Vec2::X) },
        Intent::Put { thing: Thing::Bait, point: None },
        Intent::PutAway { thing: Thing::Rope },
    ];
    world.chain(hosting.map(Envelope::from)).chain(cues.map(intent)).chain(props.map(intent)).collect()
}

fn one_of_each_to_client() -> Vec<Envelope<ToClient>> {
    let footing = Footing::new(Vec2::new(1.0, -3.0), 1.0);
    let place = Centimetres::new(Vec3::new(0.01, 0.0, -2.0));
    let stance = Stance { edge: 400, phase: 128, blend: -5, valence: 60, arousal: -70 };
    let gauges = vec![Gauge { name: "hunger".into(), level: 0.5 }];
    let mind = Mind {
        drives: gauges.clone(),
        percepts: vec![PerceptLine { cue: Some(4), ..PerceptLine::default() }],
        tuples: vec![TupleLine { value: 0.25, ..TupleLine::default() }],
        tricks: vec![TrickLine { track: vec![Vec2::X], parameters: gauges, ..TrickLine::default() }],
        timeline: vec![Happening { credited: Some(("sit".into(), 2.0)), ..Happening::default() }],
        ..Mind::default()
    };
    let trained = Mind {
        markers: vec![MarkerLine { cue: 7, name: "word 7".into(), charge: 0.75, release: 0.5 }],
        tuples: vec![TupleLine { conditions: vec!["c".into()], duration: "d".into(), ..TupleLine::default() }],
        timeline: vec![Happening { is_wasted: true, ..Happening::default() }],
        ..Mind::default()
    };
    let area = Area { min: Vec2::ZERO, max: Vec2::ONE };
    let kinds = [
        FieldKind::Text,
        FieldKind::Number,
        FieldKind::Truth,
        FieldKind::Password,
        FieldKind::Choice(vec!["cod".into()]),
    ];
    let fields = kinds.map(|kind| Field { name: "f".into(), kind, suggestion: Some("1".into()) }).to_vec();
    let institution = InstitutionDesk {
        name: "Shop".into(),
        scenes: vec![SceneDesk { name: "Trade".into(), is_paused: true, instances: vec![("idle".into(), 2)] }],
        settings: vec![Setting { columns: fields.clone(), rows: vec![vec!["1".into()]], ..Setting::default() }],
        staff_roles: vec!["judge".into()],
    };
    let reply = |reply| ToClient::Reply { ticket: 3, reply };
    let messages = [
        ToClient::Closing { reason: "bye".into() },
        ToClient::Welcome { you: 1, name: "ann".into(), lockstep: true },
        ToClient::Map(Map {
            half_size: Vec2::splat(8.0),
            spawn: Vec2::Y,
            places: vec![Place {
                name: "garden".into(),
                centre: Vec2::Y,
                kind: PlaceKind::Corridor,
                about: "a".into(),
                building: Some(0),
                floor: vec![area],
            }],
            landmarks: vec![Landmark { kind: "pine".into(), position: Vec2::splat(4.0), radius: 0.5 }],
            buildings: vec![Building { name: "Shop".into(), about: "b".into(), bounds: area }],
            walls: vec![Wall { ends: [Vec2::ZERO, Vec2::X] }],
            doors: vec![Door { ends: [Vec2::X, Vec2::ONE], between: [0, 1], through: Vec2::X }],
            arenas: vec![Arena { name: "Crowd".into(), sides: vec!["red".into()], radius: 2.0, ..Arena::default() }],
        }),
        ToClient::Rig(std::sync::Arc::new(Rig {
            joints: vec![Joint { name: "hip".into(), parent: None, offset: Vec3::Y }],
            nodes: vec![PoseNode {
                pose: Pose { shift: Vec3::Z, rotations: vec![Quat::IDENTITY] },
                posture: "sit".into(),
                examples: Some([Vec3::X, Vec3::Y].map(|shift| Pose { shift, rotations: vec![Quat::IDENTITY] })),
                leeway: vec![[0, 1, 128, 255]],
            }],
            edges: vec![[0, 0]],
            adverbs: vec![[Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::Z]],
        })),
        ToClient::Tick { tick: 300, applied: 7 },
        ToClient::You(You { position: Vec2::X, heading: 0.5, moving: true, dog: Some(2), place: 1 }),
        ToClient::AvatarEnters { id: 3, name: "bo".into() },
        ToClient::AvatarsMove(vec![(3, footing)]),
        ToClient::AvatarLeaves { id: 3 },
        ToClient::DogEnters { id: 2, name: "Rex".into(), owner: "ann".into(), coat: 5 },
        ToClient::DogsMove(vec![(
            2,
            DogMotion { footing, stance, gaze: Some(place), ears: (200, -9), carrying: true },
        )]),
        ToClient::DogDoes { id: 2, action: "sit".into(), since: 299 },
        ToClient::DogLeaves { id: 2 },
        ToClient::ThingAt { kind: Thing::Butterfly, id: 4, place },
        ToClient::ThingGoes { kind: Thing::Treat, id: 4 },
        ToClient::Event(Event::Refused { message: "pet".into(), reason: "far".into() }),
        ToClient::Event(Event::Heard { dog: 2, known: true }),
        ToClient::Event(Event::Hand { by: 1, hand: Hand::Scold, dog: Some(2) }),
        ToClient::Event(Event::Sound { dog: 2, sound: "bark".into() }),
        ToClient::Event(Event::Shows { dog: 2, feeling: "sorry".into() }),
        ToClient::Event(Event::Saw { dog: 2, known: true }),
        ToClient::Event(Event::Thrown { by: 1 }),
        ToClient::AvatarWears { id: 3, avatar: "fridge".into() },
        ToClient::DogAttends { id: 2, trainer: Some(1) },
        reply(Reply::Refusal("no".into())),
        reply(Reply::Mind(mind.into())),
        reply(Reply::Record(Record { dog: 2, trials: vec![Trial { number: 5, ..Trial::default() }] })),
        reply(Reply::Export("{}".into())),
        reply(Reply::Desk(Desk {
            institutions: vec![institution],
            people: vec![("bo".into(), 5, vec![])],
            faults: vec!["x".into()],
        })),
        ToClient::ThingGoes { kind: Thing::Delicacy, id: 4 },
        ToClient::AvatarStands { id: 3, place: 2, role: Some("buyer".into()), scripted: true },
        ToClient::Standing(Standing {
            credit: 960,
            goods: vec![Holding { good: "cod".into(), count: 2, is_treat: true }],
            obligations: vec![Owed { norm: "payment".into(), due: Some(900), ..Owed::default() }],
            role: Some("buyer".into()),
            is_host: true,
            has_password: false,
        }),
        ToClient::Board(Some(Board {
            place: 4,
            instance: 1,
            timer: Some((10, 50)),
            lines: vec![("Lot".into(), "1".into())],
            ..Board::default()
        })),
        ToClient::Sayables(vec![Sayable { message: "Bid".into(), fields, is_quick: true, ..Sayable::default() }]),
        ToClient::Doors(vec![(0, [Passage::NoWay, Passage::Open]), (1, [Passage::Shut("full".into()), Passage::Open])]),
        ToClient::Watching(Some(4)),
        ToClient::Event(Event::Accepted { by: "bo".into(), message: "Bid(40)".into(), text: "t".into() }),
        ToClient::Event(Event::Notice { text: "fined".into() }),
        ToClient::Event(Event::Chat { by: "bo".into(), text: "hi".into() }),
        ToClient::Event(Event::Jumped { by: 3 }),
        ToClient::Bearings(vec![(3, Bearing { glance: Glance::new(1.0, -0.2), is_driven_by_agent: true })]),
        ToClient::Agent(Box::new(Agent {
            revision: 5,
            orders: vec![OpenOrder {
                number: 2,
                is_errand: true,
                expires: Some(900),
                lines: vec!["l".into()],
                ..OpenOrder::default()
            }],
            doing: "d".into(),
            is_improvising: true,
            plan: vec![("Login".into(), Some(7))],
            path: vec![Vec2::X],
            reports: vec![OrderReport::default()],
            ..Agent::default()
        })),
        ToClient::Goals(vec![GoalForm {
            text: "Buy(fish)".into(),
            about: "a".into(),
            is_errand: true,
            blanks: vec![vec!["cod".into()]],
        }]),
        ToClient::Event(Event::OrderEnded(OrderReport {
            order: "o".into(),
            failure: Some("f".into()),
            lines: vec!["l".into()],
        })),
        ToClient::Event(Event::Improvised { order: "o".into(), text: "t".into() }),
        reply(Reply::Graph(LearningGraph {
            nodes: vec![GraphNode { id: 1, message: "Login".into(), taken: 2, possible: 3, ..GraphNode::default() }],
            arcs: vec![(0, 1)],
            recordings: vec![GraphRecording {
                id: 4,
                arc: (0, 1),
                ticks: 60,
                times: 2,
                is_imported: true,
                in_view: vec![("pine".into(), 2.5)],
                outline: vec![Vec2::Y],
            }],
        })),
        ToClient::Round {
            arena: 1,
            round: Round {
                is_on: true,
                until: 900,
                players: vec![Player {
                    id: 3,
                    side: 1,
                    score: -2,
                    par: Some(6),
                    goal: Some(place),
                    is_out: true,
                    recording: Some((9, false)),
                }],
            },
        },
        ToClient::Pieces {
            arena: 1,
            count: 9,
            changed: Vec::from_iter(
                (0..).zip(
                    [PieceKind::Rock, PieceKind::Flag, PieceKind::Base, PieceKind::Box, PieceKind::Slot]
                        .map(|kind| Piece { kind, place, radius_centimetres: 22, colour: 2, holder: Some(3) }),
                ),
            ),
        },
        ToClient::Futures(vec![Future { points: vec![place], merit: 255 }]),
        ToClient::Takes(vec![TakeLine {
            number: 2,
            source: "played".into(),
            ticks: 400,
            trace: vec![(4, place, true)],
            ..TakeLine::default()
        }]),
        ToClient::Event(Event::RoundEnded { game: "Crowd".into(), score: 7, text: "t".into(), by_agent: true }),
        ToClient::Interrupted { reason: "full".into() },
        ToClient::Token { token: "t".into() },
        ToClient::Session { id: "s".into(), received: Some(7) },
        reply(Reply::Done("d".into())),
        reply(Reply::File { name: "a.json".into(), text: "{}".into() }),
        reply(Reply::Roll(Roll {
            people: vec![RollLine {
                name: "bo".into(),
                is_here: true,
                last_seen: Some("d".into()),
                ..RollLine::default()
            }],
            invitations: vec![InvitationLine { number: 2, name: None, places_left: 9, expires: "e".into() }],
        })),
        reply(Reply::Invitation(Invitation {
            code: "K7".into(),
            addresses: vec!["a".into()],
            reach: "r".into(),
            terms: "t".into(),
            number: 2,
        })),
        ToClient::SignedOut { reason: "r".into() },
        ToClient::Paces { avatars: vec![(1, 2)], dogs: vec![(3, 16)] },
        ToClient::Motion(vec![7, 255]),
        ToClient::Event(Event::Missed { dog: 2, why: Miss::TooQuiet }),
        ToClient::Event(Event::Missed {
            dog: 2,
            why: Miss::Close { cue: 4, name: "word 4".into(), trick: "sit".into() },
        }),
        ToClient::Alone(true),
        ToClient::Event(Event::Confided { by: "bo".into(), message: "Bid(40)".into(), text: "t".into() }),
        reply(Reply::Mind(trained.into())),
    ];
    let props = [Thing::Mat, Thing::Bone, Thing::Rope, Thing::Frisbee, Thing::Bait];
    let props = props.map(|kind| ToClient::ThingAt { kind, id: 1, place });
    messages.into_iter().chain(props).map(Envelope::from).collect()
}

/// If this fails, the binary form has changed: raise `VERSION`, and give both numbers here anew.
#[test]
fn the_binary_form_changes_only_with_its_version() {
    let bytes = [encode_frame(&one_of_each_to_server()), encode_frame(&one_of_each_to_client())].concat();
    assert_eq!((VERSION, &trust::fingerprint(&bytes)[..8]), (3, "3668acb3"));
}

#[test]
fn every_kind_survives_the_binary_form() {
    assert_eq!(decode_frame(&encode_frame(&one_of_each_to_server()[1..])).unwrap(), one_of_each_to_server()[1..]);
    assert_eq!(decode_frame(&encode_frame(&one_of_each_to_client())), Ok(one_of_each_to_client()));
}

#[test]
fn any_version_can_say_hello_and_be_told_to_update() {
    let hello_then_unreadable = [3, 0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 200];
    assert_eq!(decode_frame(&hello_then_unreadable), Ok(vec![ToServer::Hello { version: 1 }.into()]));
    assert_eq!(encode_frame(&[ToClient::Closing { reason: "a".into() }.into()]), [4, 0, 0, 0, 0, 0, 1, b'a']);
}

/// Each line of a golden file is one frame. Lines may be added, and gain optional fields, but never otherwise change.
fn assert_golden_json<M: Message + PartialEq + std::fmt::Debug>(messages: Vec<Envelope<M>>, golden: &str) {
    assert_eq!(messages.len(), golden.lines().count());
    for (message, line) in messages.into_iter().zip(golden.lines()) {
        let message = [message];
        assert_eq!(encode_json(&message), line);
        assert_eq!(decode_json(line), Ok(message.into()));
    }
}

#[test]
fn every_kind_keeps_its_json() {
    assert_golden_json(one_of_each_to_server(), include_str!("to_server.jsonl"));
    assert_golden_json(one_of_each_to_client(), include_str!("to_client.jsonl"));
}

#[test]
fn a_mind_from_before_markers_and_conditions_is_still_read() {
    let line = include_str!("to_client.jsonl").lines().find(|line| line.contains(r#""Mind""#)).unwrap();
    let added = [r#""markers":[],"#, r#""conditions":[],"duration":"","#, r#","is_wasted":false"#];
    let older = added.iter().fold(line.to_owned(), |line, field| line.replace(field, ""));
    assert_eq!(older.len() + added.concat().len(), line.len());
    assert_eq!(decode_json::<ToClient>(&older).unwrap(), decode_json(line).unwrap());
}

#[test]
fn bad_json_says_what_is_wrong_and_repeats_no_password() {
    assert_eq!(decode_json(r#"[{"message": {"Intent": "Stop"}}]"#), Ok(vec![ToServer::Intent(Intent::Stop).into()]));
    for (text, cause) in [
        ("hello", "a JSON list"),
        (r#""hunter2""#, "a JSON list"),
        (r#"[{"message": {"Intent": "Stopp"}}]"#, r#""Intent.Stopp": unknown variant"#),
        (r#"[{"message": {"Intent": {"Clik": {"seen": 1}}}}]"#, r#""Intent.Clik": unknown variant"#),
        (r#"[{"message": {"Intent": {"Click": {}}}}]"#, "missing field `seen`"),
        (r#"[{"message": {"SignIn": "hunter2"}}]"#, "SignIn"),
        (r#"[{"message": {"Intent": {"Jump": {}}}}]"#, r#"takes no fields; write it as {"Intent":"Jump"}"#),
        (r#"["hunter2"]"#, "expected struct Envelope"),
        (r#"[{"message": {"Intent": {"Click": {"seen": "hunter2\", expected"}}}}]"#, "expected u64"),
        (r#"[{"message": {"Intent": {"WalkTo": {"point": [1e300, 0]}}}}]"#, "not finite"),
    ] {
        let error = decode_json::<ToServer>(text).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("hunter2"), "{error}");
    }
}

#[test]
fn bad_frames_say_what_is_wrong() {
    let decode = |bytes: &[u8]| decode_frame::<ToServer>(bytes).unwrap_err();
    for number in [f32::NAN, f32::INFINITY] {
        let point = Vec2::new(0.0, number);
        assert_eq!(decode(&encode_frame(&[intent(Intent::WalkTo { point })])), FrameError::NotFinite);
        for holding in [
            Intent::Step { direction: point, run: false },
            Intent::Throw { point: Some(point) },
            Intent::Put { thing: Thing::Mat, point: Some(point) },
            Intent::Lure { point: point.extend(0.0) },
            Intent::Signal { point: point.extend(0.0) },
        ] {
            assert_eq!(decode(&encode_frame(&[intent(holding)])), FrameError::NotFinite);
        }
    }
    assert!(matches!(decode(&vec![0; CLIENT_FRAME_BYTES + 1]), FrameError::Oversized { .. }));
    let name_of_many_gigabytes = [11, 0, 0, 0, 0, 1, 253, 0, 0, 0, 0, 0, 0, 0, 64];
    let stop_with_a_byte_over = [4, 0, 0, 0, 1, 3, 3, 9];
    for bytes in [&[1, 2][..], &[9, 0, 0, 0, 1], &[0; 4], &name_of_many_gigabytes, &stop_with_a_byte_over] {
        assert!(matches!(decode(bytes), FrameError::Malformed(_)), "{bytes:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Default::default() })]

    #[test]
    fn a_damaged_frame_is_refused_or_sound(damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        fn check<M: Message + PartialEq>(messages: &[Envelope<M>], damage: &[(prop::sample::Index, u8)]) -> bool {
            let mut bytes = encode_frame(messages);
            for (index, byte) in damage { *index.get_mut(&mut bytes) = *byte; }
            // A NaN that slipped through would differ from itself.
            decode_frame::<M>(&bytes).ok().is_none_or(|read| decode_frame(&encode_frame(&read)) == Ok(read))
        }
        prop_assert!(check(&one_of_each_to_server()[1..], &damage));
        prop_assert!(check(&one_of_each_to_client(), &damage));
    }

    #[test]
    fn no_step_is_too_long_or_ends_inside_anything(steps in prop::collection::vec((any::<[f32; 2]>(), 1..30), 1..8)) {
        let pine = |x: f32| Landmark { kind: "pine".into(), position: Vec2::new(x, 2.0), radius: 0.8 };
        let map = Map { half_size: Vec2::splat(3.0), landmarks: vec![pine(-0.9), pine(0.9)], ..Map::default() };
        let mut position = Vec2::ZERO;
        for direction in steps.into_iter().flat_map(|(direction, ticks)| std::iter::repeat_n(Vec2::from(direction), ticks as usize)) {
            let next = walk::step(&map, |_| true, position, direction, true);
            prop_assert!(walk::is_clear(&map, next, walk::AVATAR_RADIUS));
            prop_assert!(next.distance(position) <= 1.5 * walk::RUN_SPEED * TICK_SECONDS);
            position = next;
        }
    }
}
