//! The coach: remarks on the trainer's timing. They come from the dog's own timeline, so they tell what each click was
//! really credited to.

use courtyard_brain::internal::{ATTENTION_AFTER, ATTENTION_BEFORE, PROMISE_SECONDS, SLOWEST_REACTION};
use courtyard_protocol::{Happening, HappeningKind, Mind};

use super::{
    ANSWER_SECONDS, FOLLOW_LABEL, Step, TRICK, events_of_kind, is_answered, is_during_sit, is_rewarded, performed_sits,
};

/// The longest time, in seconds, that the dog takes to decide which trick a click rewarded.
const CREDIT_SECONDS: f64 = 4.2;
/// How many seconds after a sit the coach still assumes that a click was meant for that sit, though the click may be
/// too late for the dog to credit it.
const MEANT_SECONDS: f64 = 3.0;
/// How many seconds the coach waits after a click before it remarks that no word went with the sit. A word said after
/// the click takes a while to be heard.
const SLOWEST_WORD: f64 = 2.2;
/// The least time, in seconds, by which a click must follow the end of a sit for the coach to remark that it was late.
const MIN_LATE: f64 = 0.15;

pub(super) const NO_WORD: &str = "It heard no word with that sit. Give it as the sit starts, and then click.";

/// Something that the guide says to the trainer.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    /// The words to show, with controls named in braces, such as `{click}`.
    pub text: String,
    pub is_praise: bool,
}

impl Remark {
    pub(super) fn praise(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_praise: true }
    }

    pub(super) fn advice(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_praise: false }
    }
}

/// What a coaching rule makes of one event on the timeline.
enum Verdict {
    /// The rule cannot judge the event until more has happened.
    NotYet,
    Nothing,
    Say(Remark),
}

type Rule = fn(&Happening, &Mind, Step) -> Verdict;

/// The coaching rules, each with the kind of timeline event that it judges, and the first and last step in which it
/// applies.
const RULES: [(Rule, HappeningKind, [Step; 2]); 6] = [
    (check_treat_follows_click, HappeningKind::Click, [Step::Charge, Step::Ask]),
    (check_click_precedes_treat, HappeningKind::Treat, [Step::Charge, Step::Name]),
    (check_click_timing, HappeningKind::Click, [Step::Capture, Step::Name]),
    (check_missed_sit, HappeningKind::Trick, [Step::Capture, Step::Name]),
    (check_word_timing, HappeningKind::Word, [Step::Name, Step::Name]),
    (check_response, HappeningKind::Word, [Step::Ask, Step::Ask]),
];

/// The coach's progress: for each rule, the start time of the last event that it has judged.
#[derive(Default)]
pub(super) struct Coach([f64; RULES.len()]);

impl From<f64> for Coach {
    fn from(now: f64) -> Self {
        Self([now; RULES.len()])
    }
}

impl Coach {
    pub fn remark(&mut self, mind: &Mind, step: Step) -> Option<Remark> {
        for ((rule, kind, [first, last]), judged) in RULES.into_iter().zip(&mut self.0) {
            let since = *judged;
            for happening in events_of_kind(mind, kind).filter(|it| it.began > since && (first..=last).contains(&step))
            {
                match rule(happening, mind, step) {
                    Verdict::NotYet => break,
                    Verdict::Nothing => *judged = happening.began,
                    Verdict::Say(remark) => {
                        *judged = happening.began;
                        return Some(remark);
                    }
                }
            }
        }
        None
    }
}

fn advise(text: impl Into<String>) -> Verdict {
    Verdict::Say(Remark::advice(text))
}

fn any_within(mind: &Mind, kind: HappeningKind, from: f64, to: f64) -> bool {
    events_of_kind(mind, kind).any(|happening| (from..=to).contains(&happening.began))
}

/// Returns `verdict` if the dog's clock has reached `deadline`, and otherwise `Verdict::NotYet`.
fn after(deadline: f64, mind: &Mind, verdict: Verdict) -> Verdict {
    if mind.time < deadline { Verdict::NotYet } else { verdict }
}

fn check_treat_follows_click(click: &Happening, mind: &Mind, _: Step) -> Verdict {
    let deadline = click.began + PROMISE_SECONDS;
    if any_within(mind, HappeningKind::Treat, click.began, deadline) {
        return Verdict::Nothing;
    }
    after(
        deadline + MIN_LATE,
        mind,
        advise("A click promises a treat. Press {treat} within three seconds of each one."),
    )
}

fn check_click_precedes_treat(treat: &Happening, mind: &Mind, _: Step) -> Verdict {
    // A treat that is merely slow has had its remark.
    if any_within(mind, HappeningKind::Click, treat.began - 2.0 * PROMISE_SECONDS, treat.began) {
        return Verdict::Nothing;
    }
    advise("Click first with {click}, and then treat.")
}

fn check_click_timing(click: &Happening, mind: &Mind, step: Step) -> Verdict {
    let at = click.began;
    let is_near = |trick: &Happening| trick.began <= at && at <= trick.ended + SLOWEST_REACTION;
    if click.credited.is_none()
        && events_of_kind(mind, HappeningKind::Trick).any(is_near)
        && mind.time < at + CREDIT_SECONDS
    {
        return Verdict::NotYet;
    }
    let sit = performed_sits(mind).rfind(|sit| sit.began <= at && at - sit.ended < MEANT_SECONDS);
    let late = sit.map_or(0.0, |sit| at - sit.ended);
    match (click.credited.as_ref().map(|(trick, _)| trick.as_str()), sit) {
        (Some(TRICK), _) if late > MIN_LATE => {
            advise(format!("That click was {late:.1} s late, but the sit still got the credit. Click while it sits."))
        }
        (Some(TRICK), Some(sit)) if step == Step::Name => check_word_pairing(sit, at, mind),
        (Some(TRICK), Some(sit)) if sit.label == TRICK => {
            Verdict::Say(Remark::praise(format!("Good click, {:.1} s into the sit.", at - sit.began)))
        }
        (Some(TRICK), _) => Verdict::Say(Remark::praise("Good click. A lured sit counts too.")),
        (None, Some(sit)) if is_rewarded(sit, mind) => advise("One click for each sit is enough."),
        (Some(other), Some(sit)) if !is_rewarded(sit, mind) => {
            advise(format!("That click was {late:.1} s late, so “{other}” got the credit. Click while it sits."))
        }
        (None, Some(_)) => {
            advise(format!("That click was {late:.1} s late, so it taught nothing. Click while it sits."))
        }
        (Some(other), _) => advise(format!("That click rewarded “{other}”. Wait for a sit.")),
        (None, None)
            if events_of_kind(mind, HappeningKind::Trick)
                .any(|trick| trick.label == FOLLOW_LABEL && is_near(trick)) =>
        {
            advise("That click taught nothing. Lure it from standing into a sit, and click then.")
        }
        (None, None) => advise("That click came between tricks, so it taught nothing. Wait for a sit."),
    }
}

fn check_word_pairing(sit: &Happening, click: f64, mind: &Mind) -> Verdict {
    let closes = click.max(sit.began + ATTENTION_AFTER);
    // A word that went with an earlier sit does not count for this one.
    let before =
        performed_sits(mind).rfind(|it| it.began < sit.began).filter(|it| sit.began - it.ended < MEANT_SECONDS);
    let opens = before.map_or(f64::MIN, |before| before.ended);
    let word = events_of_kind(mind, HappeningKind::Word)
        .find(|word| word.ended >= sit.began - ATTENTION_BEFORE && word.ended >= opens);
    match word.map(|word| word.began) {
        Some(began) if began <= closes => Verdict::Say(Remark::praise("Word, sit and click: well paired.")),
        Some(began) if began < click + MEANT_SECONDS => {
            advise(format!("Your word came {:.1} s after the click. Give it first, as the sit starts.", began - click))
        }
        // A word that comes after the click takes a while to be heard.
        _ if mind.time < click + SLOWEST_WORD => Verdict::NotYet,
        _ if before.is_some_and(|sit| {
            !is_rewarded(sit, mind) && any_within(mind, HappeningKind::Word, sit.began - ATTENTION_BEFORE, sit.ended)
        }) =>
        {
            advise("Your word went with one sit, and your click with the next. Click straight after the word.")
        }
        _ => advise(NO_WORD),
    }
}

fn check_missed_sit(trick: &Happening, mind: &Mind, _: Step) -> Verdict {
    let deadline = trick.ended + MEANT_SECONDS;
    if trick.label != TRICK
        || [HappeningKind::Click, HappeningKind::Treat, HappeningKind::Pet]
            .into_iter()
            .any(|kind| any_within(mind, kind, trick.began, deadline))
    {
        return Verdict::Nothing;
    }
    after(deadline, mind, advise("A sit went by. Click as soon as you see “sit”."))
}

fn check_word_timing(word: &Happening, mind: &Mind, _: Step) -> Verdict {
    let deadline = word.ended + ATTENTION_BEFORE;
    // Whether a lure was a sit is known only once it has been rewarded.
    let mut sits = events_of_kind(mind, HappeningKind::Trick)
        .filter(|trick| [TRICK, FOLLOW_LABEL].contains(&trick.label.as_str()));
    if sits.any(|sit| sit.began <= deadline && word.began <= sit.ended + MEANT_SECONDS) {
        return Verdict::Nothing;
    }
    after(deadline, mind, advise("The word means nothing to it yet. Wait for a sit to start, and give it then."))
}

fn check_response(word: &Happening, mind: &Mind, _: Step) -> Verdict {
    if is_answered(word, mind) {
        Verdict::Say(Remark::praise("It sat on your word! Click and treat."))
    } else if is_during_sit(word, mind) {
        advise("It was sitting already. Wait until it is up, and ask then.")
    } else {
        let advice = advise("It was not sure of that. Give the word as before, with a sit or two, and ask again.");
        after(word.ended + ANSWER_SECONDS, mind, advice)
    }
}
