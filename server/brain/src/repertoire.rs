//! Every trick that a creature has: those it was born with, those it was lured into, and chains of them.

use std::sync::Arc;

use crate::chain::History;
use crate::memory::Rate;
use crate::motion::{Hold, Path, Shape, TakenPath};
use crate::shaping::Shaping;
use crate::{Circumstance, Circumstances, Target, Trick};

/// The most lured tricks that a creature can have, and also the most chains, and the most tricks with a learned target.
pub(crate) const MAX_LEARNED: usize = 16;
pub(crate) const MAX_LINKS: usize = 8;
pub(crate) const MAX_WATCHED_PATHS: usize = 6;
/// The chance that an untrained creature runs after a thrown ball.
const BALL_APPEAL: f32 = 0.8;

/// A trick that a creature is born with. Converting from a name gives one with no pose, turn or size to shape.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Talent {
    /// The trick's name. No two of a creature's talents may share it, since a [`Memory`](crate::Memory) knows the trick
    /// by it.
    pub name: String,
    /// The pose that the trick ends in. A lured path that ends in this pose is recognised as the trick.
    pub shape: Option<Shape>,
    /// How far the trick turns left, in radians. A lured turn of this size is recognised as the trick.
    pub turn: f32,
    /// What [`crate::Activity::amount`] means for the trick, if anything.
    pub amount: Option<Amount>,
    /// Whether the trick's pose can be held for longer.
    pub holds: bool,
    /// Whether the trick is done to a ball, and so only when there is one. It is short for `targets` of only the ball,
    /// with a strong `appeal`.
    pub needs_ball: bool,
    /// The things that the trick is done to, of which one must be in view. The first is its usual target, and it learns
    /// the others. With none, it is done where the creature stands, unless it learns to do it beside a toy or the mat.
    pub targets: Vec<Target>,
    /// What must hold for the creature to offer the trick, such as that its trainer is walking.
    pub occasion: Option<Circumstance>,
    /// The chance that an untrained creature tries the trick as soon as its target or its occasion appears.
    pub appeal: f32,
    /// What the trick brings about, such as being on the mat. A reward for getting there by chance, or behind a lure,
    /// goes to the trick.
    pub outcome: Option<Circumstance>,
}

/// A trick's size, from 0 to 1, which is drawn at random for each performance and can be shaped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Amount {
    /// What is varied, such as `height`.
    pub name: String,
    /// The mean size that an untrained creature draws.
    pub usual: f32,
    /// The standard deviation of the sizes that an untrained creature draws.
    pub spread: f32,
}

impl Amount {
    /// Describes a size that an untrained creature draws round `usual`.
    pub fn new(name: impl Into<String>, usual: f32, spread: f32) -> Self {
        Self { name: name.into(), usual, spread }
    }
}

impl From<&str> for Talent {
    fn from(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

impl Talent {
    fn path(&self) -> Option<Path> {
        let holds = self.shape.map(|shape| Hold { along: 1.0, shape, seconds: 0.0 }).into_iter().collect();
        (self.shape.is_some() || self.turn != 0.0).then(|| Path { turn: self.turn, holds, ..Path::default() })
    }
}

/// The kinds of trick that can be learned. Each has its own limit, `MAX_LEARNED`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LearnedKind {
    Lured,
    Chain,
    Aimed,
}

/// Where a trick came from, and what it consists of.
pub(crate) enum Form {
    Inborn(Talent),
    Lured(Path),
    /// A sequence of other tricks, none of which is itself a chain.
    Chain(Vec<Trick>),
    /// An inborn or a lured trick, done to something other than its usual target.
    Aimed(Trick, Target),
}

/// One trick in a repertoire, with what has been learned about how to do it.
pub(crate) struct Skill {
    pub trick: Trick,
    /// The key that the trick is stored under: an inborn name, `trick-N`, `chain-N`, or one of those with a target.
    pub key: Arc<str>,
    pub name: Option<String>,
    pub form: Form,
    pub shaping: Shaping,
    pub history: History,
    /// How many other tricks have been performed since this one last was.
    pub staleness: f32,
    /// The share of its appeal that the trick still has. It wears off as its occasion keeps coming to nothing.
    pub interest: f32,
}

impl Skill {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.key)
    }

    pub fn talent(&self) -> Option<&Talent> {
        if let Form::Inborn(talent) = &self.form { Some(talent) } else { None }
    }

    pub fn amount(&self) -> Option<&Amount> {
        self.talent()?.amount.as_ref()
    }

    pub fn unlearn(&mut self) {
        self.shaping = Shaping::new(self.amount().map_or(0.5, |amount| amount.usual));
        self.history = History::default();
    }
}

/// A candidate trick: a lured path that has been rewarded, but not yet reliably enough.
pub(crate) struct CandidatePath {
    pub path: Path,
    pub rewards: Rate,
}

pub(crate) struct Repertoire {
    pub skills: Vec<Skill>,
    pub watched: Vec<CandidatePath>,
    /// The number of lured tricks ever learned, which gives the next one the N of its key `trick-N`.
    pub lured_ever: u32,
    /// The number of chains ever learned, which gives the next one the N of its key `chain-N`.
    pub chains_ever: u32,
    next_trick: u32,
}

impl Repertoire {
    pub fn new(talents: Vec<Talent>) -> Self {
        let mut repertoire = Self { skills: vec![], watched: vec![], lured_ever: 0, chains_ever: 0, next_trick: 0 };
        for mut talent in talents {
            if talent.needs_ball && talent.targets.is_empty() {
                talent.targets = vec![Target::Ball];
                talent.appeal = BALL_APPEAL;
            }
            repertoire.insert(talent.name.as_str().into(), Form::Inborn(talent));
        }
        repertoire
    }

    pub fn insert(&mut self, key: Arc<str>, form: Form) -> Trick {
        let trick = Trick(self.next_trick);
        self.next_trick += 1;
        let shaping = Shaping::new(0.5);
        let history = History::default();
        let mut skill = Skill { trick, key, name: None, form, shaping, history, staleness: 10.0, interest: 1.0 };
        skill.unlearn();
        self.skills.push(skill);
        trick
    }

    /// Adds a lured trick or a chain, under the next number that is free.
    pub fn learn(&mut self, form: Form) -> Trick {
        let (kind, ever) = match form {
            Form::Chain(_) => ("chain", &mut self.chains_ever),
            _ => ("trick", &mut self.lured_ever),
        };
        let key = loop {
            *ever = ever.wrapping_add(1);
            let key = format!("{kind}-{ever}");
            if !self.skills.iter().any(|skill| *skill.key == key || skill.name() == key) {
                break key;
            }
        };
        self.insert(key.into(), form)
    }

    pub fn get(&self, trick: Trick) -> Option<&Skill> {
        self.skills.iter().find(|skill| skill.trick == trick)
    }

    pub fn get_mut(&mut self, trick: Trick) -> Option<&mut Skill> {
        self.skills.iter_mut().find(|skill| skill.trick == trick)
    }

    pub fn name(&self, trick: Trick) -> &str {
        self.get(trick).map_or("", Skill::name)
    }

    /// The tricks that make up a chain, in order. For any other trick it is that trick alone, and for a forgotten one
    /// it is empty.
    pub fn links(&self, trick: Trick) -> &[Trick] {
        match self.get(trick) {
            Some(Skill { form: Form::Chain(links), .. }) => links,
            Some(skill) => std::slice::from_ref(&skill.trick),
            None => &[],
        }
    }

    /// The chain that is one trick and then another, if it has been learned.
    pub fn chain_of(&self, first: Trick, then: Trick) -> Option<Trick> {
        let links = [self.links(first), self.links(then)].concat();
        self.skills.iter().find(|skill| matches!(&skill.form, Form::Chain(its) if *its == links)).map(|it| it.trick)
    }

    /// Whether `chain` does all of `trick` first, and then more.
    pub fn begins_with(&self, chain: Trick, trick: Trick) -> bool {
        chain != trick && self.links(chain).starts_with(self.links(trick))
    }

    /// The trick that the body performs for this one. They differ only if it has a learned target.
    pub fn base(&self, trick: Trick) -> Trick {
        if let Some(Skill { form: Form::Aimed(base, _), .. }) = self.get(trick) { *base } else { trick }
    }

    /// The inborn trick that the body performs for this one. None for a lured trick or a chain.
    pub fn talent(&self, trick: Trick) -> Option<&Talent> {
        self.get(self.base(trick))?.talent()
    }

    /// What a trick is done to.
    pub fn target(&self, trick: Trick) -> Target {
        match self.get(trick).map(|skill| &skill.form) {
            Some(Form::Aimed(_, target)) => *target,
            Some(Form::Inborn(talent)) => talent.targets.first().copied().unwrap_or(Target::Trainer),
            _ => Target::Trainer,
        }
    }

    /// The trick that is `base` done to `target`, if that is its usual target or has been learned.
    pub fn aimed(&self, base: Trick, target: Target) -> Option<Trick> {
        let is_it = |skill: &&Skill| self.base(skill.trick) == base && self.target(skill.trick) == target;
        self.skills.iter().find(is_it).map(|skill| skill.trick)
    }

    /// Adds the trick that is `base` done to `target`. Its key is like `fetch rope` or `sit at mat`.
    pub fn learn_aimed(&mut self, base: Trick, target: Target) -> Trick {
        let needs_target = self.talent(base).is_some_and(|talent| !talent.targets.is_empty());
        let base_key = self.get(base).map_or("", |skill| &skill.key);
        let key = format!("{base_key}{}{}", if needs_target { " " } else { " at " }, target.name());
        self.insert(key.into(), Form::Aimed(base, target))
    }

    /// Whether a trick that is usually done on the spot could now be done beside a thing.
    pub fn can_aim(&self, trick: Trick, present: Circumstances) -> bool {
        let talent = self.get(trick).and_then(Skill::talent);
        talent.is_some_and(|it| it.targets.is_empty() && it.occasion.is_none())
            && Target::THINGS.iter().any(|thing| thing.is_in_view(present))
    }

    /// Whether a trick can be kept up, as a sit can.
    pub fn holds(&self, trick: Trick) -> bool {
        self.talent(trick).is_some_and(|talent| talent.holds)
    }

    /// Whether a trick can be offered: each of its links has its occasion, and something to be done to.
    pub fn is_possible(&self, trick: Trick, present: Circumstances) -> bool {
        let is_in_view = |target: &Target| target.is_in_view(present);
        let is_possible = |link: &Trick| match self.get(*link).map(|skill| &skill.form) {
            Some(Form::Aimed(_, target)) => is_in_view(target),
            Some(Form::Inborn(talent)) => {
                talent.occasion.is_none_or(|occasion| present.contains(occasion))
                    && (talent.targets.is_empty() || talent.targets.iter().any(is_in_view))
            }
            _ => true,
        };
        self.links(trick).iter().all(is_possible)
    }

    /// Whether the trick takes some seconds to see in full: a learned trick, or one that goes to something.
    pub fn is_long(&self, trick: Trick) -> bool {
        self.get(trick).and_then(Skill::talent).is_none_or(|talent| !talent.targets.is_empty())
    }

    /// The trick whose path is most like this one, and the distance between them as a multiple of the match threshold.
    pub fn nearest_trick(&self, path: &Path) -> Option<(Trick, f32)> {
        let relative_distance = |skill: &Skill| match &skill.form {
            Form::Inborn(talent) => Some((skill.trick, talent.path()?.relative_distance(path))),
            Form::Lured(known) => Some((skill.trick, known.relative_distance(path))),
            Form::Chain(_) | Form::Aimed(..) => None,
        };
        self.skills.iter().filter_map(relative_distance).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Returns the trick that a lured path amounts to: one with the same path, or else one with the pose that it ended
    /// in.
    pub fn recognise(&self, taken: &TakenPath) -> Option<Trick> {
        let matching = |path: &Path| {
            self.nearest_trick(path).filter(|(_, relative_distance)| *relative_distance <= 1.0).map(|(trick, _)| trick)
        };
        matching(&taken.path).or_else(|| matching(&Talent { shape: taken.ending, ..Talent::default() }.path()?))
    }
}
