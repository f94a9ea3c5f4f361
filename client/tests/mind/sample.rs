//! A made-up mind, as it might be after a few lessons or at its most crowded.

use courtyard::mind::{Findings, Subject};
use courtyard_protocol::{Gauge, Happening, MarkerLine, Mind, PerceptLine, Record, Trial, TrickLine, TupleLine};
use glam::Vec2;

pub fn subject() -> Subject {
    let people = vec!["bo".into(), "cy".into()];
    Subject { dog: Some(1), name: "Biscuit".into(), owner: "ann".into(), is_mine: true, people }
}

/// Returns a made-up mind with `extra` more cues and tricks, each with the longest and widest name allowed.
pub fn findings(extra: u32) -> Findings {
    let mut mind = mind();
    for number in 10..10 + extra {
        let name = format!("{}{number}", ["W", "Щ", "Ψ"][number as usize % 3].repeat(30));
        mind.percepts.push(percept(&name, 3, Some(number)));
        mind.tuples.extend([tuple(&name, &name, Some(number), -12.5), tuple("sit", &name, Some(number), 140.0)]);
        mind.markers.push(MarkerLine { cue: number, name: name.clone(), charge: 0.3, release: 0.6 });
        mind.tricks.push(TrickLine { name: name.clone(), ..mind.tricks[number as usize % 2].clone() });
        mind.timeline.extend(lesson(&name, &name, 99.0));
        mind.warnings.push(format!("The cues {name} and {name} sound alike."));
        mind.trainers.push(name);
    }
    let trial = |number: u64| {
        let trick =
            &mind.tricks[if number * number % 97 < number / 3 { 2 } else { number as usize % mind.tricks.len() }].name;
        let outcome = if trick == "sit" || number.is_multiple_of(7) { "rewarded" } else { "unrewarded" }.into();
        let age = 4.0 * number as f64;
        let rewards = number * number / 400;
        Trial { number, age, trick: trick.clone(), prompt: "unasked".into(), outcome, rewards }
    };
    let record = Record { dog: 1, trials: (1..200).map(trial).collect() };
    Findings { curves: Some(Ok((&record).into())), mind: Some(Ok(mind)) }
}

fn mind() -> Mind {
    let gauge = |name: &str, level| Gauge { name: name.into(), level };
    let trick = |name: &str, kind: &str| TrickLine { name: name.into(), kind: kind.into(), ..TrickLine::default() };
    let track = (0..30_u8).map(|step| Vec2::new(0.6 * (0.21 * f32::from(step)).sin(), 0.1 * f32::from(step))).collect();
    let cues = [percept("word 1", 2, Some(1)), percept("word 7", 2, Some(7)), percept("sight", 1, None)];
    let circumstances = ["trainer far off", "trainer walking", "mat", "hand held out", "treat on the ground"];
    let percepts = [percept("anything", 0, None), percept("sound", 1, None)].into_iter().chain(cues);
    let fetch = TupleLine {
        target: "rope".into(),
        conditions: vec!["you are walking".into()],
        duration: "until released".into(),
        ..tuple("fetch rope", "word 2", Some(2), 0.8)
    };
    let mark = |kind: &str, label: &str, began| Happening {
        kind: kind.into(),
        label: label.into(),
        began,
        ended: began,
        ..Happening::default()
    };
    let marks = [
        Happening { credited: Some(("sit".into(), 92.5)), ..mark("marker", "word 7", 95.5) },
        Happening { is_wasted: true, ..mark("click", "", 98.0) },
    ];
    Mind {
        dog: 1,
        time: 100.0,
        trainers: vec!["bo".into()],
        why: "It sat because it heard cue 1, and sitting then has been rewarded 9 times in 10.".into(),
        clicker_charge: 0.8,
        markers: vec![MarkerLine { cue: 7, name: "word 7".into(), charge: 0.7, release: 0.2 }],
        drives: vec![gauge("hunger", 0.6), gauge("curiosity", 0.25), gauge("fatigue", 0.1)],
        temperament: "bouncy".into(),
        mood: "eager".into(),
        valence: 0.5,
        arousal: 0.4,
        percepts: percepts.chain(circumstances.map(|name| percept(name, 2, None))).collect(),
        tuples: vec![tuple("sit", "any time", None, 0.3), tuple("sit", "word 1", Some(1), 0.9), fetch],
        tricks: vec![
            TrickLine { track, ..trick("trick-1", "lured") },
            TrickLine { links: vec!["bow".into(), "roll_over".into()], ..trick("trick-2", "chain") },
            TrickLine { parameters: vec![gauge("hold", 0.7)], ..trick("sit", "inborn") },
            trick("fetch rope", "aimed"),
        ],
        timeline: [&lesson("", "trick-1", 78.0)[..], &lesson("word 1", "sit", 92.0), &marks].concat(),
        warnings: vec!["Cue 1 and cue 2 sound alike.".into()],
    }
}

fn percept(name: &str, depth: u8, cue: Option<u32>) -> PerceptLine {
    let detail = if cue.is_some() { "6 examples in 2 voices" } else { "" }.into();
    PerceptLine { name: name.into(), depth, active: depth < 2, novelty: 0.1 * f32::from(depth), detail, cue }
}

fn tuple(trick: &str, when: &str, cue: Option<u32>, value: f32) -> TupleLine {
    let trick = trick.into();
    let when = when.into();
    let specialised = value > 0.0;
    let active = cue == Some(1);
    TupleLine {
        trick,
        when,
        cue,
        value,
        reliability: value.abs(),
        novelty: 0.2,
        specialised,
        active,
        ..TupleLine::default()
    }
}

fn lesson(cue: &str, trick: &str, at: f64) -> [Happening; 4] {
    let happening = |kind: &str, label: &str, after: f64, lasting: f64| {
        let credited = (kind == "click").then(|| (trick.into(), at + 0.5));
        Happening {
            kind: kind.into(),
            label: label.into(),
            began: at + after,
            ended: at + after + lasting,
            credited,
            is_wasted: false,
        }
    };
    [
        happening("word", cue, 0.0, 0.5),
        happening("trick", trick, 0.5, 2.5),
        happening("click", "", 2.0, 0.0),
        happening("treat", "", 3.0, 0.0),
    ]
}
