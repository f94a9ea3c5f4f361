//! Notices sound that goes on for longer than anybody talks to a dog: a conversation, a radio or a crowd.

use std::collections::VecDeque;

use crate::spectrum::Frame;

/// Phrases that follow each other for this long are the background.
const ENDLESS_FRAMES: usize = 660;
/// This long between two phrases is a real pause, after which the count begins again.
const PAUSE_FRAMES: usize = 50;
/// The latest frames, from which the new background is learned.
const KEPT_FRAMES: usize = 300;

#[derive(Default)]
pub(crate) struct Talk {
    latest: VecDeque<Frame>,
    /// Since the last real pause, and since the last phrase.
    frames: usize,
    idle_frames: usize,
}

impl Talk {
    pub fn push(&mut self, frame: Frame, is_in_phrase: bool) {
        self.idle_frames = if is_in_phrase { 0 } else { self.idle_frames.saturating_add(1) };
        if self.idle_frames >= PAUSE_FRAMES {
            self.frames = 0;
            self.latest.clear();
            return;
        }
        self.frames += 1;
        if self.latest.len() == KEPT_FRAMES {
            self.latest.pop_front();
        }
        self.latest.push_back(frame);
    }

    /// Its latest frames, if it has gone on for too long. The count then begins again.
    pub fn take_if_endless(&mut self) -> Option<VecDeque<Frame>> {
        (self.frames >= ENDLESS_FRAMES).then(|| std::mem::take(self).latest)
    }
}
