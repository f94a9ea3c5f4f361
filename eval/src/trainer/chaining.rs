//! The scripted trainer's methods for teaching a sequence of tricks from the last to the first (backward chaining), and
//! for giving a cue to tricks that take a while to perform.

use super::{ANSWER_SECONDS, PATIENCE_SECONDS, Trainer, WORD_LAG};
use crate::stage::ScriptCommand;

/// The moment at which the trainer cues the known part of a chain of tricks, relative to the trick that is being added
/// at its front.
#[derive(Clone, Copy)]
pub enum Timing {
    /// The rest of the chain is cued as its new first trick ends, which lets the trainer see whether the dog goes on by
    /// itself.
    AtItsEnd,
    /// The rest of the chain is cued as its new first trick begins.
    AtItsStart,
}

impl Trainer {
    /// Watches the dog perform the tricks in `links`, the first of which is under way. Returns whether the others
    /// follow with nothing between. The last is watched to its end if it was learned by luring, and otherwise only
    /// until it begins.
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

    /// Says the trainer's word number `word`. Returns whether the dog recognised it and performed the tricks in `links`
    /// in order, or `None` if no clip of the word is left.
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

    /// Waits until the dog is standing, and says the cue `word`. Returns whether it then performed all the tricks in
    /// `links` in order, and usually rewards it if so.
    pub async fn ask_for(&mut self, links: &[&str], word: usize) -> Option<bool> {
        self.await_attention().await;
        let is_right = self.elicit(word, links).await?;
        self.judge(is_right).await;
        Some(is_right)
    }

    /// Makes `word` the cue for a chain of tricks or a trick learned by luring. It is like [`Trainer::name`], but the
    /// click comes only when all of `links` has been performed. Returns the number of rewarded pairings.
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

    /// Teaches the dog to do the trick `links[0]` before the rest of `links`, which already has a cue. It alternates
    /// examples of the whole chain, rewarded, with the rest alone, unrewarded. It stops when the dog goes on from the
    /// first trick to the rest with no cue, or after `max_examples`. Returns the number of examples, and whether the
    /// dog went on.
    ///
    /// `words` holds the index of the first trick's cue (`None` to wait for the dog to offer that trick), and the index
    /// of the cue for the rest.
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

    /// Tests whether the dog has learned a chain of tricks: waits for it to offer `links[0]`, up to three times.
    /// Returns whether the rest of `links` followed with no cue, and usually rewards it if so.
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
