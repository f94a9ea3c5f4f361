//! The text files that describe the puppy.

macro_rules! clips {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../puppy/clips/", $name, ".toml")))),*]
    };
}

pub(super) const SKELETON: &str = include_str!("../../puppy/skeleton.toml");
pub(super) const POSES: &str = include_str!("../../puppy/poses.toml");

/// Names and files. The first is what a new body does.
pub(super) const ACTIVITIES: [(&str, &str); 7] =
    clips!["stand", "walk", "run", "eat", "look_for_food", "nuzzle", "cower"];
pub(super) const TRICKS: [(&str, &str); 9] =
    clips!["sit", "down", "beg", "shake", "spin", "roll_over", "bow", "jump", "bark"];

/// The named poses by which every node is described.
pub(super) const POSTURES: [&str; 4] = ["stand", "sit", "down", "beg"];
