//! Notices sound that goes on for longer than anybody talks to a dog: a conversation, a radio or a crowd.

use std::collections::VecDeque;

use crate::spectrum::Frame;

/// The number of frames after which phrases that keep following each other are taken for the background.
const ENDLESS_FRAMES: usize = 660;
/// The number of frames between two phrases that makes a real pause, after which the count begins again.
const PAUSE_FRAMES: usize = 50;
/// The number of latest frames that are kept, from which the new background is learned.
const KEPT_FRAMES: usize = 300;

/// A detector of talk that goes on without a real pause.
#[derive(Default)]
pub(crate) struct BackgroundTalk {
    latest: VecDeque<Frame>,
    /// The number of frames since the last real pause.
    frames: usize,
    /// The number of frames since the last phrase.
    idle_frames: usize,
}

impl BackgroundTalk {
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

    /// Returns the latest frames if the talk has gone on for too long, and begins the count again.
    pub fn take_if_endless(&mut self) -> Option<VecDeque<Frame>> {
        if self.frames < ENDLESS_FRAMES {
            return None;
        }
        Some(std::mem::take(self).latest)
    }
}
