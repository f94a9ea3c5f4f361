//! The text files that describe the puppy.

macro_rules! clips {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../puppy/clips/", $name, ".toml")))),*]
    };
}

pub(super) const SKELETON: &str = include_str!("../../puppy/skeleton.toml");
pub(super) const POSES: &str = include_str!("../../puppy/poses.toml");
pub(super) const ADVERBS: &str = include_str!("../../puppy/adverbs.toml");

/// The name and file text of each clip that is neither a trick nor a lured pose. A new body plays the first.
pub(super) const ACTIVITIES: [(&str, &str); 10] =
    clips!["stand", "walk", "run", "eat", "look_for_food", "nuzzle", "cower", "rest", "sniff", "pick_up"];
/// The idle loops that a lure can draw the body into. The first is plain standing.
pub(super) const ATTITUDES: [(&str, &str); 7] =
    clips!["lured_level", "lured_look_up", "lured_stoop", "lured_sit", "lured_down", "lured_bow", "lured_beg"];
pub(super) const TRICKS: [(&str, &str); 9] =
    clips!["sit", "down", "beg", "shake", "spin", "roll_over", "bow", "jump", "bark"];

/// The names of the postures that label the pose graph's nodes. Each node is labelled with the posture nearest to its
/// pose.
pub(super) const POSTURES: [&str; 4] = ["stand", "sit", "down", "beg"];
