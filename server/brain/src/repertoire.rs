//! Every trick that a creature has: those it was born with, those it was lured into, and chains of them.

use std::sync::Arc;

use crate::Trick;
use crate::chain::History;
use crate::memory::Rate;
use crate::motion::{Hold, Path, Shape, TakenPath};
use crate::shaping::Shaping;

/// The most lured tricks that a creature can have, and also the most chains.
pub(crate) const MAX_LEARNED: usize = 16;
pub(crate) const MAX_LINKS: usize = 8;
pub(crate) const MAX_WATCHED_PATHS: usize = 6;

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
    /// Whether the trick is done to a ball, and so only when there is one.
    pub needs_ball: bool,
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

/// The two kinds of trick that can be learned. Each has its own limit, `MAX_LEARNED`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LearnedKind {
    Lured,
    Chain,
}

/// Where a trick came from, and what it consists of.
pub(crate) enum Form {
    Inborn(Talent),
    Lured(Path),
    /// A sequence of other tricks, none of which is itself a chain.
    Chain(Vec<Trick>),
}

/// One trick in a repertoire, with what has been learned about how to do it.
pub(crate) struct Skill {
    pub trick: Trick,
    /// The key that the trick is stored under: an inborn name, `trick-N` or `chain-N`.
    pub key: Arc<str>,
    pub name: Option<String>,
    pub form: Form,
    pub shaping: Shaping,
    pub history: History,
    /// How many other tricks have been performed since this one last was.
    pub staleness: f32,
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
        for talent in talents {
            repertoire.insert(talent.name.as_str().into(), Form::Inborn(talent));
        }
        repertoire
    }

    pub fn insert(&mut self, key: Arc<str>, form: Form) -> Trick {
        let trick = Trick(self.next_trick);
        self.next_trick += 1;
        let shaping = Shaping::new(0.5);
        let history = History::default();
        let mut skill = Skill { trick, key, name: None, form, shaping, history, staleness: 10.0 };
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

    pub fn needs_ball(&self, trick: Trick) -> bool {
        self.links(trick).iter().any(|&link| self.get(link).and_then(Skill::talent).is_some_and(|it| it.needs_ball))
    }

    /// Whether the trick takes some seconds to see in full: a learned trick, or one that needs a ball.
    pub fn is_long(&self, trick: Trick) -> bool {
        self.get(trick).and_then(Skill::talent).is_none_or(|talent| talent.needs_ball)
    }

    /// The trick whose path is most like this one, and the distance between them as a multiple of the match threshold.
    pub fn nearest_trick(&self, path: &Path) -> Option<(Trick, f32)> {
        let relative_distance = |skill: &Skill| match &skill.form {
            Form::Inborn(talent) => Some((skill.trick, talent.path()?.relative_distance(path))),
            Form::Lured(known) => Some((skill.trick, known.relative_distance(path))),
            Form::Chain(_) => None,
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
