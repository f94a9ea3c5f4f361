//! Tests of inspecting and editing a mind, and of its drives.

use super::{Pup, TRICKS, spoken, typed};
use crate::kernel::Drive;
use crate::memory::{CueMemory, Signal, TupleMemory};
use crate::{Action, Brain, EditError, Stimulus};

#[test]
fn the_timeline_shows_what_a_click_was_credited_to() {
    let mut pup = Pup::charged(1);
    pup.teach("bow", "merci");
    pup.give(typed("merci"));
    let began = pup.now();
    pup.reward();
    let insight = pup.brain.inspect();
    let click = insight.timeline.iter().rfind(|happening| happening.kind == "click").unwrap();
    assert_eq!(click.credited, Some(("bow".into(), began)));
    assert_eq!(insight.why, "It took “merci” as the cue for bow, which then pays about 8 times in 10.");
}

#[test]
fn two_cues_that_sound_alike_are_warned_of() {
    let mut pup = Pup::charged(1);
    for take in 0..4 {
        pup.pair("sit", spoken([3, 12, 20], take));
    }
    for take in 0..4 {
        pup.pair("bow", spoken([22, 7, 16], take));
    }
    assert_eq!(pup.brain.inspect().warnings, [""; 0]);

    // The same word again, as if it had been too unlike the first to replace it.
    let mut memory = pup.brain.memory();
    let Signal::Spoken(examples) = &memory.cues[0].signal else { panic!("it was spoken") };
    let mut examples = examples.to_vec();
    for example in &mut examples {
        example.id += 100;
    }
    let record = memory.tuples.last().unwrap().record.clone();
    memory.cues.push(CueMemory {
        id: 200,
        trick: "spin".into(),
        is_pair: false,
        marker: None,
        signal: Signal::Spoken(examples.into()),
        label: None,
    });
    memory.tuples.push(TupleMemory {
        trick: "spin".into(),
        cue: Some(200),
        specialised: true,
        conditions: vec![],
        record,
    });
    memory.next_id = 201;
    let warnings = Brain::new(TRICKS, 1).recalling(memory).unwrap().inspect().warnings;
    assert!(
        matches!(&warnings[..], [only] if only.contains("word 1 (sit) and word 200 (spin) sound alike")),
        "{warnings:?}"
    );
}

#[test]
fn only_learned_tricks_are_named_and_never_twice_alike() {
    let mut pup = Pup::with_chain();
    assert_eq!(pup.brain.name_trick("sit", "park"), Err(EditError::Inborn("sit".into())));
    assert_eq!(pup.brain.name_trick("chain-1", "bow"), Err(EditError::NameTaken("bow".into())));
    assert_eq!(pup.brain.name_trick("chain-1", "waltz"), Ok(()));
    assert_eq!(&*pup.brain.trials().filter(|trial| !TRICKS.contains(&&*trial.trick)).last().unwrap().trick, "waltz");
}

#[test]
fn a_gap_between_ticks_raises_no_drive() {
    let mut pup = Pup::charged(1);
    let before = pup.brain.temper().drives[Drive::Hunger as usize];
    pup.ticks += 20 * 24 * 3600;
    pup.tick(None);
    assert!(pup.brain.temper().drives[Drive::Hunger as usize] < before + 0.01);
}

#[test]
fn a_call_ends_its_leisure_and_a_noise_does_not() {
    let mut pup = Pup::new(1);
    pup.wait(260.0);
    pup.give(|_| Stimulus::Noise);
    assert!(matches!(pup.brain.activity().action, Action::Explore | Action::Rest));
    pup.give(|_| Stimulus::Call);
    assert_eq!(pup.brain.activity().action, Action::Wait);
}

/// Returns a pup that knows two spoken cues and then a typed one, and the ids of the three.
fn pup_with_three_cues() -> (Pup, [u32; 3]) {
    let mut pup = Pup::charged(1);
    for take in 0..4 {
        pup.pair("sit", spoken([3, 12, 20], take));
    }
    for take in 0..4 {
        pup.pair("bow", spoken([20, 12, 3], take));
    }
    pup.teach("spin", "round");
    let cues = Vec::from_iter(pup.brain.memory().cues.iter().map(|cue| cue.id));
    (pup, cues.try_into().unwrap())
}

#[test]
fn a_label_is_shown_in_place_of_the_number_and_is_remembered() {
    let (mut pup, [sit, bow, round]) = pup_with_three_cues();
    let revision = pup.brain.revision();
    assert_eq!(pup.brain.label_cue(sit, Some("おすわり")), Ok(()));
    assert_ne!(pup.brain.revision(), revision);
    assert_eq!(pup.brain.label_cue(sit, Some("おすわり")), Ok(()));
    assert_eq!(pup.brain.label_cue(bow, Some("おすわり")), Err(EditError::LabelTaken(sit)));
    assert_eq!(pup.brain.label_cue(bow, Some(" ")), Err(EditError::EmptyLabel));
    assert_eq!(pup.brain.label_cue(round, Some("turn")), Err(EditError::TakesNoLabel(round)));
    assert_eq!(pup.brain.label_cue(999, None), Err(EditError::NoSuchCue(999)));

    pup.give(spoken([3, 12, 20], 5));
    let insight = pup.brain.inspect();
    assert!(insight.why.contains("word “おすわり”"), "{}", insight.why);
    assert!(!format!("{insight:?}").contains(&format!("\"word {sit}\"")));
    let percept = insight.percepts.iter().find(|percept| percept.cue == Some(sit)).unwrap();
    assert!(percept.detail.starts_with(&format!("number {sit}; cues sit")), "{}", percept.detail);

    let saved = serde_json::to_string(&pup.brain.memory()).unwrap();
    let mut woken = Brain::new(TRICKS, 1).recalling(serde_json::from_str(&saved).unwrap()).unwrap();
    assert_eq!(Vec::from_iter(woken.cue_labels()), [(sit, "おすわり")]);
    assert_eq!(woken.label_cue(sit, None), Ok(()));
    assert_eq!(woken.cue_name(sit), format!("word {sit}"));
}

#[test]
fn a_label_changes_nothing_that_it_does_or_learns() {
    let life = |label: Option<&str>| {
        let (mut pup, [sit, ..]) = pup_with_three_cues();
        pup.brain.label_cue(sit, label).unwrap();
        assert_eq!(pup.give(typed("sitz")), None);
        pup.teach("down", "sitz");
        assert_eq!(pup.give(spoken([3, 12, 20], 5)).as_deref(), Some("sit"));
        pup.reward();
        pup.brain.label_cue(sit, None).unwrap();
        (pup.brain.memory(), pup.reactions)
    };
    assert!(life(Some("sitz")) == life(None));
}
