//! Handles a spoken phrase: its tone of voice, joining it to the one before, and explaining why it matched no cue.

use std::sync::Arc;

use super::Brain;
use super::cue_response::NEAR_MISS;
use crate::cue::CueId;
use crate::hearing::{Match, Phrase, Utterance};
use crate::percept::{Observation, Percept, Reading, SURE_MATCH};
use crate::{Miss, Reaction};

/// The share of the way to its limit that the warmest or sternest tone of voice moves the creature's mood.
const TONE_MOOD_GAIN: f32 = 0.35;
/// The most trainers whose usual tone of voice is remembered.
const MAX_TONES: usize = 40;
/// The longest time from the brain being told of one phrase to the start of the next, for the two to be joined into
/// one. A phrase is reported a little after it ends, so this allows a pause of about 1.3 s.
const JOINING_SECONDS: f64 = 1.05;
/// The signal-to-noise ratio, in dB, below which a missed word is blamed on being too quiet.
const FAINT_DB: f32 = 14.0;
/// The interest in unintelligible speech, from 0 to 1, above which the trainer is still told why it was not understood.
/// Interest falls with each repeat, and stays above this for the first six in a few minutes.
const MIN_INTEREST_TO_REPORT: f32 = 0.1;

impl Brain {
    pub(super) fn listen(
        &mut self,
        sound: Arc<Utterance>,
        second_guess: Option<Arc<Utterance>>,
        pitch: Option<f32>,
        began: f64,
    ) {
        let heard = Arc::new(Phrase::new(sound));
        let guesses = [heard.clone()].into_iter().chain(second_guess.into_iter().map(Phrase::new).map(Arc::new));
        let guesses = guesses.filter(|it| it.is_distinct()).map(|it| Observation::Spoken(it, self.trainer.clone()));
        match self.knowledge.percepts.best_reading(guesses) {
            Some(reading) => {
                self.feel_tone(&heard, pitch);
                let began = began + heard.seconds_to_onset();
                let joined =
                    if self.marker_in(&reading).is_none() { self.joined_to_last(&reading, began) } else { None };
                let (reading, began) = joined.unwrap_or((reading, began));
                self.respond_to_reading(reading, began);
            }
            None if heard.is_long_enough() => self.report_miss(Miss::TooQuiet, false),
            None => {}
        }
    }

    /// Joins a phrase that does not clearly match a cue to the phrase just before it, if that one matched nothing.
    /// People pause after a name, as in "Rex, sit", and the ear may end the phrase there. Returns the joined phrase
    /// with its matches, and when it began.
    fn joined_to_last(&mut self, reading: &Reading, began: f64) -> Option<(Reading, f64)> {
        let percepts = &self.knowledge.percepts;
        let last =
            percepts.activations(Percept::Spoken).next_back().filter(|it| began - it.noticed <= JOINING_SECONDS)?;
        let (Observation::Spoken(first, speaker), Observation::Spoken(second, trainer)) =
            (&last.observation, &reading.observation)
        else {
            return None;
        };
        let is_sure = |(cue, found): &(CueId, Match)| {
            found.relative_distance <= SURE_MATCH && self.knowledge.tuples.is_obeyed(*cue)
        };
        let is_across_reward = self.ledger.has_reward_within(last.began..began) || self.is_praise_before(last, began);
        let had_meaning = self.knowledge.obeyed_cues_matching(last).next().is_some() || self.knowledge.is_marker(last);
        if speaker != trainer || is_across_reward || had_meaning || reading.matches.iter().any(is_sure) {
            return None;
        }
        let whole = percepts.read(Observation::Spoken(Arc::new(first.followed_by(second)?), trainer.clone()));
        let began = last.began;
        self.knowledge.percepts.remove_last(Percept::Spoken);
        Some((whole, began))
    }

    /// Moves the mood by the phrase's tone of voice.
    fn feel_tone(&mut self, phrase: &Phrase, pitch: Option<f32>) {
        if self.tones.len() >= MAX_TONES && !self.tones.contains_key(&self.trainer) {
            self.tones.clear();
        }
        let [warmth, energy] = self.tones.entry(self.trainer.clone()).or_default().hear(pitch, phrase.loudness());
        self.motives.kernel.feel(TONE_MOOD_GAIN * warmth, TONE_MOOD_GAIN * energy);
    }

    /// Reports why a phrase matched no cue, if a reason can be found. `nearest` is the cue that it came nearest to.
    pub(super) fn explain_miss(&mut self, phrase: &Phrase, nearest: Option<(CueId, &Match)>) {
        if let Some(miss) = self.why_missed(phrase, nearest) {
            let may_be_cue =
                miss == Miss::Clipped || nearest.is_some_and(|(_, found)| found.sound_relative_distance <= NEAR_MISS);
            self.report_miss(miss, may_be_cue);
        }
    }

    /// Tells the trainer why a word was not recognised as a cue. Sounds that are like no cue are reported only the
    /// first few times, or a television would bring endless advice.
    fn report_miss(&mut self, miss: Miss, may_be_cue: bool) {
        if may_be_cue || self.habituation.hear_murmur(self.now) > MIN_INTEREST_TO_REPORT {
            self.reactions.push(Reaction::Missed(miss));
        }
    }

    fn why_missed(&self, phrase: &Phrase, nearest: Option<(CueId, &Match)>) -> Option<Miss> {
        if phrase.sound().is_clipped() {
            return Some(Miss::Clipped);
        }
        let (cue, found) = nearest?;
        let voice = self.knowledge.percepts.cues.get(&cue).and_then(|cue| cue.model.voice(&self.trainer));
        if found.sound_relative_distance <= 1.0 && voice.is_some_and(|voice| voice.model.is_too_quiet(phrase, found)) {
            Some(Miss::TooQuiet)
        } else if phrase.has_talk_behind() {
            Some(Miss::TalkBehind)
        } else if phrase.snr_db() < FAINT_DB {
            Some(Miss::TooQuiet)
        } else if found.sound_relative_distance <= NEAR_MISS {
            Some(Miss::Close { cue })
        } else {
            None
        }
    }
}
