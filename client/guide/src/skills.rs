//! The skills that the guide can teach after the first lesson, as data: the stages of each, and what ends each stage.

use courtyard_protocol::Thing;

/// A skill that a person can teach their dog, with its stages in order.
pub struct Skill {
    pub name: &'static str,
    pub stages: &'static [Stage],
}

/// One stage of teaching a skill.
pub struct Stage {
    pub title: &'static str,
    /// What to do, with controls named in braces, such as `{click}`.
    pub how: &'static str,
    pub(crate) goal: Goal,
}

/// The names of tricks, any of which will do. A name also covers that trick with a learned target, as `fetch` covers
/// `fetch rope`.
pub(crate) type Tricks = &'static [&'static str];

/// What must be seen for a stage to be complete.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    /// The person has one of these things out.
    Out(&'static [Thing]),
    /// The trick has been rewarded a few times, or is on cue already.
    Rewarded(Tricks),
    /// This many of the tricks have a cue.
    OnCue(Tricks, usize),
    /// The dog has been rewarded for answering a cue for the trick a few times.
    Answered(Tricks),
    /// The trick has been rewarded after lasting this many seconds.
    Held(Tricks, f64),
    /// A signal other than the click is worth as much as a treat.
    MarkerCharged,
    /// Such a signal has been credited to a trick a few times.
    MarkerUsed,
    /// A signal has become a release cue.
    ReleaseCue,
}

const fn stage(title: &'static str, goal: Goal, how: &'static str) -> Stage {
    Stage { title, how, goal }
}

const COME: Tricks = &["come"];
const HEEL: Tricks = &["heel"];
const POSE: Tricks = &["sit", "down"];
const GO_TO: Tricks = &["go_to"];
const TOUCH: Tricks = &["touch"];
const LEAVE: Tricks = &["leave"];
const FETCH: Tricks = &["fetch"];
const TOYS: &[Thing] = &[Thing::Bone, Thing::Rope, Thing::Frisbee];

/// Every skill, in the order in which the guide lists them.
#[rustfmt::skip]
pub const SKILLS: [Skill; 8] = [
    Skill { name: "Marker", stages: &[
        stage("Pair a word with treats", Goal::MarkerCharged,
            "Say a short word, such as “yes”, and press {treat} at once, with no click. Repeat, up to ten times. \
             A real clicker will do too."),
        stage("Mark a trick with it", Goal::MarkerUsed,
            "As it does a trick that you like, say the word in place of the click, and then treat."),
    ] },
    Skill { name: "Come", stages: &[
        stage("Reward it for coming", Goal::Rewarded(COME),
            "Press {next_prop}, choose the treat, and put it 5 m or more away. When the dog has eaten it and comes \
             back, click and treat. Stand still, or it may heel instead."),
        stage("Name it", Goal::OnCue(COME, 1),
            "Send it off again with {put}. Say your word as it starts toward you, and click and treat as it arrives."),
        stage("Call it from afar", Goal::Answered(COME),
            "Say the word while it is far off. Click and treat as it arrives."),
    ] },
    Skill { name: "Heel", stages: &[
        stage("Reward it at your side", Goal::Rewarded(HEEL),
            "Walk close past it, or lead it beside you with {lure}. Click while it is at your side, and treat."),
        stage("Name it", Goal::OnCue(HEEL, 1),
            "Say your word as it falls in. Click while it is at your side, and treat."),
        stage("Heel for 8 seconds", Goal::Held(HEEL, 8.0),
            "Say the word and set off. Walk a little farther each time before you click."),
    ] },
    Skill { name: "Stay", stages: &[
        stage("Put a sit on cue", Goal::OnCue(POSE, 1),
            "Say your word as it starts to sit, then click and treat. A down will do too."),
        stage("Wait for 6 seconds", Goal::Held(POSE, 6.0),
            "Ask for the sit, and click later each time, up to twice as long as before. Click before it gets up."),
        stage("Add a release word", Goal::ReleaseCue,
            "At the end of each stay, say a new word, such as “free”, and click straight after it."),
        stage("Stay for 20 seconds", Goal::Held(POSE, 20.0),
            "Ask for the sit, and step farther away each time. Release it, click and treat."),
    ] },
    Skill { name: "Mat", stages: &[
        stage("Put the mat down", Goal::Out(&[Thing::Mat]),
            "Press {next_prop}, choose the mat, and put it a few steps away with {put}."),
        stage("Reward it on the mat", Goal::Rewarded(GO_TO),
            "When it is on the mat, click and treat. If it stays away, move the mat, or lead it there with {lure}."),
        stage("Name it", Goal::OnCue(GO_TO, 1),
            "Say your word as it sets off. Click on the mat, and treat."),
        stage("Send it there", Goal::Answered(GO_TO),
            "Say the word while it is off the mat. Click on the mat, and treat."),
    ] },
    Skill { name: "Touch", stages: &[
        stage("Hold out your hand", Goal::Out(&[Thing::Hand]),
            "Stand still, and press {target} to hold your empty hand low."),
        stage("Reward the touch", Goal::Rewarded(TOUCH),
            "Click as its nose touches your hand, and treat. If it loses interest, offer the hand afresh with {target}."),
        stage("Name it", Goal::OnCue(TOUCH, 1),
            "Say your word as it goes for your hand. Click the touch, and treat."),
        stage("Ask for it", Goal::Answered(TOUCH),
            "Hold out your hand and say the word. Click the touch, and treat."),
    ] },
    Skill { name: "Leave it", stages: &[
        stage("Guard a treat", Goal::Out(&[Thing::Bait]),
            "Press {next_prop}, choose the treat, and press “Put at your feet”. Within 1 m, the dog cannot take it."),
        stage("Reward backing off", Goal::Rewarded(LEAVE),
            "It sniffs, and then backs off. Click as it does, and toss another treat with {treat}."),
        stage("Name it", Goal::OnCue(LEAVE, 1),
            "Say your word as it backs off, then click and treat."),
        stage("Ask for it", Goal::Answered(LEAVE),
            "Put the treat at your feet afresh, and say the word as it goes for it. Click and treat."),
    ] },
    Skill { name: "Toys", stages: &[
        stage("Put a toy down", Goal::Out(TOYS),
            "Press {next_prop}, choose the bone, the rope or the frisbee, and put it a few steps away with {put}."),
        stage("Name the toy", Goal::OnCue(FETCH, 1),
            "Say its name as the dog goes for it. Click and treat when it is brought, and put it out again."),
        stage("Name a second toy", Goal::OnCue(FETCH, 2),
            "Take the first back with {take_back}, and teach another toy's name in the same way."),
        stage("Ask for one by name", Goal::Answered(FETCH),
            "Put both out, and say one name. Click and treat only if it brings that toy."),
    ] },
];
