//! What a puppy is born able to do.

use courtyard_brain::body::PoseGraph;
use courtyard_brain::{Amount, Circumstance, Talent, Target};

const FETCH: &str = "fetch";
/// The names of the actions that are neither a clip nor a trick.
const ACTIVITIES: [&str; 2] = ["follow", "chase"];

/// A trick that a dog does in relation to its trainer or their things, and so has no clip of its own.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exercise {
    Come,
    Heel,
    GoTo,
    Touch,
    Leave,
}

impl Exercise {
    const ALL: [Self; 5] = [Self::Come, Self::Heel, Self::GoTo, Self::Touch, Self::Leave];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|exercise| exercise.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Come => "come",
            Self::Heel => "heel",
            Self::GoTo => "go_to",
            Self::Touch => "touch",
            Self::Leave => "leave",
        }
    }

    fn talent(self) -> Talent {
        let mut talent = Talent::from(self.name());
        match self {
            // It has no appeal, since an untrained dog already wanders over by itself.
            Self::Come => {
                talent.occasion = Some(Circumstance::TrainerAway);
                talent.outcome = Some(Circumstance::Coming);
            }
            Self::Heel => {
                talent.occasion = Some(Circumstance::TrainerPassing);
                talent.outcome = Some(Circumstance::AtHeel);
                talent.appeal = 0.6;
                talent.holds = true;
            }
            Self::GoTo => {
                talent.targets = vec![Target::Mat];
                talent.outcome = Some(Circumstance::OnMat);
                talent.appeal = 0.8;
                talent.holds = true;
            }
            Self::Touch => {
                talent.targets = vec![Target::Hand];
                talent.appeal = 0.8;
            }
            Self::Leave => {
                talent.occasion = Some(Circumstance::BaitGuarded);
                talent.appeal = 0.9;
            }
        }
        talent
    }
}

pub(super) fn all() -> impl Iterator<Item = Talent> {
    let mut fetch = Talent::from(FETCH);
    fetch.amount = Some(Amount::new("way back", 0.45, 0.24));
    fetch.targets = vec![Target::Ball, Target::Bone, Target::Rope, Target::Frisbee];
    fetch.appeal = 0.8;
    PoseGraph::puppy().talents().chain([fetch]).chain(Exercise::ALL.map(Exercise::talent))
}

pub(super) fn is_fetch(name: &str) -> bool {
    name == FETCH
}

/// Whether a name is already that of an inborn trick, an activity or an animation clip, so that a learned trick may not
/// have it.
pub(in crate::creatures) fn is_inborn(name: &str) -> bool {
    is_fetch(name)
        || Exercise::named(name).is_some()
        || ACTIVITIES.contains(&name)
        || PoseGraph::puppy().clip(name).is_some()
}
