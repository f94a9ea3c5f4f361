//! The trainer's methods for backward chaining, and for naming tricks that take a while to perform.

use super::{ANSWER_SECONDS, PATIENCE_SECONDS, Trainer, WORD_LAG};
use crate::stage::ScriptCommand;

/// When the trainer gives the cue for the rest of a chain, relative to the new first link.
#[derive(Clone, Copy)]
pub enum Timing {
    /// As the first link ends, which lets the trainer see whether the dog goes on by itself.
    AtItsEnd,
    /// As the first link begins.
    AtItsStart,
}

impl Trainer {
    /// Watches a chain whose first trick is under way. Returns whether the others follow with nothing between. The last
    /// is watched to its end if it was lured, and otherwise only until it begins.
    pub async fn watch_chain(&mut self, links: &[&str]) -> bool {
        for link in &links[1..] {
            self.watch_walk().await;
            if self.look().doing != *link {
                return false;
            }
        }
        if links[links.len() - 1].starts_with("trick-") {
            self.watch_walk().await;
        }
        true
    }

    /// Says a word. Returns whether these tricks followed it in order, or `None` if no take is left.
    async fn elicit(&mut self, word: usize, links: &[&str]) -> Option<bool> {
        let take = self.takes[word].pop()?;
        let length = take.sound.seconds();
        let heard_before = self.cues_heard;
        self.command(ScriptCommand::Say(take));
        self.wait(length.min(0.3)).await;
        // Allow extra time, because a dog that takes the word as naming its current trick waits for a click before it
        // obeys.
        let started = self.trick_within(length + 2.0 * ANSWER_SECONDS).await;
        Some(started == Some(links[0]) && self.cues_heard > heard_before && self.watch_chain(links).await)
    }

    /// Gives a cue to a dog that is standing by, and judges the whole answer. Returns whether it was right.
    pub async fn ask_for(&mut self, links: &[&str], word: usize) -> Option<bool> {
        self.await_attention().await;
        let is_right = self.elicit(word, links).await?;
        self.judge(is_right).await;
        Some(is_right)
    }

    /// Like [`Trainer::name`], for a chain or a lured trick: the click comes only when all of it has been performed.
    pub async fn name_whole(&mut self, links: &[&str], word: usize) -> Option<usize> {
        let mut pairings = 0;
        loop {
            self.await_trick(links[0]).await?;
            self.wait_random(WORD_LAG).await;
            let take = self.takes[word].pop()?;
            let heard_before = self.cues_heard;
            let length = take.sound.seconds();
            self.command(ScriptCommand::Say(take));
            // A word that the dog knows restarts the trick.
            self.trick_within(length + 0.45).await;
            let is_right = self.look().doing == links[0] || Some(&&*self.look().doing) == links.get(1);
            let seen = usize::from(self.look().doing != links[0]);
            let is_right = is_right && self.watch_chain(&links[seen..]).await;
            if self.judge(is_right).await {
                pairings += 1;
            }
            if is_right && self.cues_heard > heard_before && pairings >= 3 {
                return Some(pairings);
            }
        }
    }

    /// Adds `links[0]` to the front of a chain whose rest is on cue. It alternates the whole chain, rewarded, with the
    /// rest alone, unrewarded, until the dog goes on unasked or `max_examples` examples are used. Returns the number of
    /// examples, and whether the dog went on.
    ///
    /// `words` are the cue of the first link, if it is to be cued, and the cue of the rest.
    pub async fn prepend(
        &mut self,
        links: &[&str],
        words: (Option<usize>, usize),
        timing: Timing,
        max_examples: usize,
    ) -> Option<(usize, bool)> {
        let (first_word, rest_word) = words;
        for examples in 0..max_examples {
            if examples % 2 == 1 {
                self.await_attention().await;
                self.elicit(rest_word, &links[1..]).await?;
                self.judge(false).await;
                continue;
            }
            if let Some(word) = first_word {
                self.await_attention().await;
                self.elicit(word, &links[..1]).await?;
            }
            if self.look().doing != links[0] {
                self.await_trick(links[0]).await?;
            }
            match timing {
                Timing::AtItsStart => self.wait_random(WORD_LAG).await,
                Timing::AtItsEnd => {
                    let began = self.look().since;
                    self.watch_for(PATIENCE_SECONDS, |dog| dog.since != began).await;
                    if self.look().doing == links[1] && self.watch_chain(&links[1..]).await {
                        self.judge(true).await;
                        return Some((examples, true));
                    }
                }
            }
            let is_right = self.elicit(rest_word, &links[1..]).await?;
            self.judge(is_right).await;
        }
        Some((max_examples, false))
    }

    /// Waits for the dog to offer the first link, up to three times. Returns whether the rest followed unasked, and
    /// rewards that.
    pub async fn probe(&mut self, links: &[&str]) -> Option<bool> {
        for _ in 0..3 {
            self.await_trick(links[0]).await?;
            if self.watch_chain(links).await {
                self.judge(true).await;
                return Some(true);
            }
        }
        Some(false)
    }
}
