//! Builds the read-only report of a mind that [`Brain::inspect`] returns.

use super::Brain;
use crate::cue::{Cue, CueId, CueModel, Role, Voice};
use crate::insight::{Happening, Insight, MarkerInsight, PerceptInsight, TrickInsight, TupleInsight};
use crate::journal::{Credited, Entry, MarkKind, Prompting, TimelineEntry, Trial};
use crate::marker::{Association, Marker};
use crate::percept::Percept;
use crate::repertoire::{Form, LearnedKind, MAX_LEARNED, Skill};
use crate::tuple::Tuple;
use crate::{Action, Circumstance, Trick};

/// How long after its activation a percept is shown as active.
const ACTIVE_SECONDS: f64 = 1.0;
/// The number of latest performances that the report looks at to rate a lured path's novelty, which is the share of
/// them that were not lured along that path.
const FAMILIAR_TRIALS: usize = 20;
const TIMELINE_SECONDS: f64 = 60.0;

impl Brain {
    /// Reports the state of the mind, for a panel or for debugging. It changes nothing.
    pub fn inspect(&self) -> Insight {
        let mut percepts = Vec::new();
        self.list_percept(Percept::True, 0, &mut percepts);
        self.list_motor_percepts(&mut percepts);
        for circumstance in Circumstance::ALL.into_iter().filter(|it| it.is_bodily()) {
            self.list_percept(Percept::Present(circumstance), 2, &mut percepts);
        }
        let marker = |(cue, marker): (CueId, &Marker)| {
            let Association { charge, release } = marker.association;
            MarkerInsight { cue, name: self.cue_name(cue), charge, release }
        };
        let skills = &self.knowledge.repertoire.skills;
        let tuples =
            skills.iter().flat_map(|skill| self.knowledge.tuples.0.iter().filter(|it| it.trick == skill.trick));
        let is_recent = |event: &&TimelineEntry| event.ended.is_none_or(|ended| self.now - ended <= TIMELINE_SECONDS);
        let mut timeline: Vec<Happening> =
            self.journal.timeline.iter().filter(is_recent).map(|event| self.happening(event)).collect();
        timeline.sort_by(|a, b| a.began.total_cmp(&b.began));
        Insight {
            why: self.why(),
            clicker_charge: self.clicker.association.charge,
            markers: self.knowledge.markers().map(marker).collect(),
            temper: self.temper(),
            percepts,
            tuples: tuples.map(|tuple| self.tuple(tuple)).collect(),
            tricks: skills.iter().map(|skill| self.trick(skill)).collect(),
            timeline,
            warnings: self.warnings(),
        }
    }

    /// The creature's latest performances, oldest first, with each trick under its present name.
    #[doc(hidden)]
    pub fn trials(&self) -> impl Iterator<Item = Trial> {
        self.journal.trials.iter().map(|trial| {
            let skill = self.knowledge.repertoire.skills.iter().find(|skill| skill.key == trial.trick);
            let name = skill.and_then(|skill| skill.name.as_deref());
            Trial { trick: name.map_or_else(|| trial.trick.clone(), Into::into), ..trial.clone() }
        })
    }

    fn list_percept(&self, percept: Percept, depth: u8, lines: &mut Vec<PerceptInsight>) {
        let tree = &self.knowledge.percepts;
        let latest = tree.last_active(percept);
        let cue = if let Percept::Cue(cue) = percept { Some(cue) } else { None };
        let ignored = self.habituation.ignored(self.now);
        lines.push(PerceptInsight {
            name: self.percept_name(percept),
            depth,
            active: percept == Percept::True || latest.is_some_and(|latest| self.now - latest <= ACTIVE_SECONDS),
            novelty: tree.novelty(percept, self.now),
            detail: match cue.and_then(|id| Some((id, tree.cues.get(&id)?))) {
                Some((id, cue)) => self.cue_detail(id, cue),
                None if percept == Percept::Sound && ignored > 0 => format!("habituated to {ignored}"),
                None => String::new(),
            },
            cue,
        });
        let learned =
            tree.cues.iter().filter(|(_, cue)| cue.model.parent() == percept).map(|(id, _)| Percept::Cue(*id));
        let seen = Circumstance::ALL.into_iter().filter(|it| percept == Percept::Sight && !it.is_bodily());
        for child in percept.inborn_children().iter().copied().chain(seen.map(Percept::Present)).chain(learned) {
            self.list_percept(child, depth + 1, lines);
        }
    }

    fn list_motor_percepts(&self, lines: &mut Vec<PerceptInsight>) {
        let repertoire = &self.knowledge.repertoire;
        let taken = self.motor_memory.taken_by(self.now);
        // A path is as familiar as the share of the latest performances that were lured along it.
        let novelty = |key: Option<&str>| {
            let lured =
                self.journal.trials.iter().rev().take(FAMILIAR_TRIALS).filter(|it| it.prompt == Prompting::Lured);
            1.0 - lured.filter(|it| key.is_none_or(|key| *it.trick == *key)).count() as f32 / FAMILIAR_TRIALS as f32
        };
        let line = |name: &str, depth, active, novelty, detail| PerceptInsight {
            name: name.into(),
            depth,
            active,
            novelty,
            detail,
            cue: None,
        };
        lines.push(line("own movement", 1, self.plan.what == Action::Follow, novelty(None), String::new()));
        let recognised = taken.as_ref().and_then(|taken| repertoire.recognise(taken));
        for skill in &repertoire.skills {
            let detail = match &skill.form {
                Form::Lured(path) => format!("{} rewarded paths", path.examples),
                Form::Inborn(talent) if talent.shape.is_some() || talent.turn != 0.0 => "inborn path".into(),
                _ => continue,
            };
            lines.push(line(skill.name(), 2, recognised == Some(skill.trick), novelty(Some(&skill.key)), detail));
        }
        for watched in &repertoire.watched {
            let active = taken.as_ref().is_some_and(|taken| watched.path.relative_distance(&taken.path) <= 1.0);
            lines.push(line(
                "a new path",
                2,
                active,
                1.0,
                format!("rewarded {} of 3 times needed", watched.path.examples.min(2)),
            ));
        }
    }

    fn percept_name(&self, percept: Percept) -> String {
        match percept {
            Percept::True => "always",
            Percept::Sound => "sound",
            Percept::Click => "click",
            Percept::Scolding => "scolding",
            Percept::Spoken => "spoken word",
            Percept::Typed => "typed word",
            Percept::Touch => "touch",
            Percept::Sight => "sight",
            Percept::Food => "food",
            Percept::Present(circumstance) => circumstance.name(),
            Percept::Bang => "short sound",
            Percept::Lure => "lure",

            Percept::Gesture => "gesture",
            Percept::Throw => "throw",
            Percept::Cue(cue) => return self.cue_name(cue),
        }
        .into()
    }

    fn cue_detail(&self, id: CueId, cue: &Cue) -> String {
        let tuples = &self.knowledge.tuples;
        let trick = self.cue_trick(id).map_or("", |trick| self.trick_name(trick));
        let state = match &cue.role {
            Role::Marker(marker) => marker.description().into(),
            Role::Pair(_) if tuples.is_obeyed(id) => format!("cues {trick}, as a pair of words"),
            _ if tuples.is_obeyed(id) => format!("cues {trick}"),
            _ if tuples.is_specialised(id) => format!("once cued {trick}"),
            _ => format!("may come to cue {trick}"),
        };
        let voice =
            |Voice { trainer, model, .. }: &Voice| match (model.examples().count(), model.counterexamples().count()) {
                (examples, 0) => format!("; {examples} from {trainer}"),
                (examples, against) => format!("; {examples} from {trainer}, and {against} against"),
            };
        let detail = match &cue.model {
            CueModel::Gesture(model) => format!("{state}; {} seen", model.0.len()),
            model => state + &model.voices().iter().map(voice).collect::<String>(),
        };
        // A label takes the number's place in the name, and commands still need the number.
        if cue.label.is_some() { format!("number {id}; {detail}") } else { detail }
    }

    fn tuple(&self, tuple: &Tuple) -> TupleInsight {
        let plan = tuple.plan();

        TupleInsight {
            trick: self.trick_name(tuple.trick).into(),
            when: self.percept_name(plan.when),
            cue: tuple.cue,
            target: self.knowledge.repertoire.target(tuple.trick).name(),
            conditions: tuple.scope.conditions.iter().map(|condition| condition.clause()).collect(),
            duration: tuple.record.duration.description(),
            value: if tuple.cue.is_some() { tuple.value() } else { self.knowledge.offer_value(tuple) },
            reliability: tuple.reliability(),
            novelty: self.knowledge.percepts.novelty(plan.when, self.now),
            specialised: tuple.specialised,
            active: (plan.what, plan.when) == (self.plan.what, self.plan.when),
        }
    }

    fn trick(&self, skill: &Skill) -> TrickInsight {
        let (kind, links, track) = match &skill.form {
            Form::Inborn(_) => ("inborn", &[][..], Vec::new()),
            Form::Lured(path) => ("lured", &[][..], path.track.clone()),
            Form::Chain(links) => ("chain", &links[..], Vec::new()),
            Form::Aimed(..) => ("aimed", &[][..], Vec::new()),
        };
        let shaping = skill.shaping;
        let parameters = [
            skill.amount().map(|amount| (amount.name.clone(), shaping.amount.middle)),
            skill.talent().filter(|talent| talent.holds).map(|_| ("hold".into(), shaping.hold.middle)),
        ];
        TrickInsight {
            name: skill.name().into(),
            kind,
            links: links.iter().map(|link| self.trick_name(*link).into()).collect(),
            track,
            parameters: parameters.into_iter().flatten().collect(),
        }
    }

    fn happening(&self, &TimelineEntry { entry, began, ended }: &TimelineEntry) -> Happening {
        let name = |trick: Option<Trick>, otherwise: &str| trick.map_or(otherwise, |it| self.trick_name(it)).to_owned();
        let (kind, label, credited) = match entry {
            Entry::Signal(kind, cue) => (kind.name(), cue.map(|cue| self.cue_name(cue)).unwrap_or_default(), None),
            Entry::Trick(trick) => ("trick", name(trick, "follow"), None),
            Entry::Mark(kind, to) => {
                let label = if let MarkKind::Marker(cue) = kind { self.cue_name(cue) } else { String::new() };
                let credited =
                    if let Credited::To(trick, at) = to { Some((name(trick, "a new path"), at)) } else { None };
                (kind.name(), label, credited)
            }
        };
        let is_wasted = matches!(entry, Entry::Mark(_, Credited::Nothing));
        Happening { kind, label, began, ended: ended.unwrap_or(self.now), credited, is_wasted }
    }

    fn warnings(&self) -> Vec<String> {
        let tuples = &self.knowledge.tuples;
        let is_plain = |cue: CueId| !self.knowledge.has_conditions(cue) && !self.knowledge.is_pair(cue);
        let meaning =
            |cue: CueId| tuples.of_cue(cue).filter(|it| it.obedience() > 0.0 && is_plain(cue)).map(|it| it.trick);
        let alike = self.knowledge.percepts.alike.iter().filter_map(|&(a, b)| {
            let first = meaning(a)?;
            let second = meaning(b)?;
            let is_gesture = matches!(self.knowledge.percepts.cues.get(&a)?.model, CueModel::Gesture(_));
            let [a, b] =
                [(a, first), (b, second)].map(|(cue, it)| format!("{} ({})", self.cue_name(cue), self.trick_name(it)));
            let seem = if is_gesture { "look" } else { "sound" };
            (first != second).then(|| format!("The cues {a} and {b} {seem} alike. Forget one, and teach another."))
        });
        let kinds = [
            (LearnedKind::Lured, "lured tricks"),
            (LearnedKind::Chain, "chains"),
            (LearnedKind::Aimed, "tricks with a target"),
        ];
        let full = kinds.into_iter().filter(|(kind, _)| self.knowledge.is_full(*kind));
        let full =
            full.map(|(_, plural)| format!("It knows {MAX_LEARNED} {plural}, and must forget one to learn another."));
        alike.chain(full).collect()
    }
}
