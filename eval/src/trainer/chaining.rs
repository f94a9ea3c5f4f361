//! Backward chaining, and cues for tricks that take a while to see.

use super::{ANSWER_SECONDS, PATIENCE_SECONDS, Trainer, WORD_LAG};
use crate::stage::Order;

/// When the trainer asks for the rest of a chain.
#[derive(Clone, Copy)]
pub enum Timing {
    /// As the new first link ends, which lets them see whether the dog goes on by itself.
    AtItsEnd,
    /// As it begins.
    AtItsStart,
}

impl Trainer {
    /// Whether, with the first of these tricks under way, each of the others follows with nothing between.
    /// A lured trick is watched to its end, and any other only until it begins.
    pub async fn sees_through(&mut self, links: &[&str]) -> bool {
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

    /// Says a word. Returns whether these tricks followed it in order, or None with no take left.
    async fn elicit(&mut self, word: usize, links: &[&str]) -> Option<bool> {
        let take = self.takes[word].pop()?;
        let length = take.sound.seconds();
        let heard_before = self.cues_heard;
        self.order(Order::Say(take));
        self.wait(length.min(0.3)).await;
        // A dog that takes the word to be naming the trick under way waits for a click before it obeys.
        let started = self.trick_within(length + 2.0 * ANSWER_SECONDS).await;
        Some(started == Some(links[0]) && self.cues_heard > heard_before && self.sees_through(links).await)
    }

    /// Gives a cue to a dog that is standing by, and judges the whole answer. Returns whether it was right.
    pub async fn ask_for(&mut self, links: &[&str], word: usize) -> Option<bool> {
        self.await_attention().await;
        let is_right = self.elicit(word, links).await?;
        self.judge(is_right).await;
        Some(is_right)
    }

    /// As [`Trainer::name`], with the click at the end.
    pub async fn name_whole(&mut self, links: &[&str], word: usize) -> Option<usize> {
        let mut pairings = 0;
        loop {
            self.await_trick(links[0]).await?;
            self.dawdle(WORD_LAG).await;
            let take = self.takes[word].pop()?;
            let heard_before = self.cues_heard;
            let length = take.sound.seconds();
            self.order(Order::Say(take));
            // A known word starts the trick afresh.
            self.trick_within(length + 0.45).await;
            let is_right = self.look().doing == links[0] || Some(&&*self.look().doing) == links.get(1);
            let seen = usize::from(self.look().doing != links[0]);
            let is_right = is_right && self.sees_through(&links[seen..]).await;
            pairings += usize::from(self.judge(is_right).await);
            if is_right && self.cues_heard > heard_before && pairings >= 3 {
                return Some(pairings);
            }
        }
    }

    /// Puts a link before the rest of a chain, which is on cue. It alternates the two together, rewarded,
    /// with the rest alone, unrewarded. It stops when it sees the dog go on unasked, or after `most` examples.
    /// Returns how many there were, and whether it saw that.
    pub async fn prepend(
        &mut self,
        links: &[&str],
        words: (Option<usize>, usize),
        timing: Timing,
        most: usize,
    ) -> Option<(usize, bool)> {
        let (first_word, rest_word) = words;
        for examples in 0..most {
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
                Timing::AtItsStart => self.dawdle(WORD_LAG).await,
                Timing::AtItsEnd => {
                    let began = self.look().since;
                    self.watch_for(PATIENCE_SECONDS, |dog| dog.since != began).await;
                    if self.look().doing == links[1] && self.sees_through(&links[1..]).await {
                        self.judge(true).await;
                        return Some((examples, true));
                    }
                }
            }
            let is_right = self.elicit(rest_word, &links[1..]).await?;
            self.judge(is_right).await;
        }
        Some((most, false))
    }

    /// Waits for the first link a few times, and rewards the whole. Returns whether the rest ever followed unasked.
    pub async fn probe(&mut self, links: &[&str]) -> Option<bool> {
        for _ in 0..3 {
            self.await_trick(links[0]).await?;
            if self.sees_through(links).await {
                self.judge(true).await;
                return Some(true);
            }
        }
        Some(false)
    }
}
