//! Notices sound that goes on for longer than anybody talks to a dog: a conversation, a radio or a crowd.

use std::collections::VecDeque;

use crate::spectrum::Frame;

/// The number of 10 ms frames for which phrases may follow each other without a real pause, before they are taken for
/// background talk.
const ENDLESS_FRAMES: usize = 660;
/// The number of 10 ms frames without a phrase that makes a real pause. Such a pause restarts the timing of how long
/// talk has gone on.
const PAUSE_FRAMES: usize = 50;
/// The number of recent audio frames that are kept, so that the noise floor can be learned afresh from them if they
/// prove to be background talk.
const KEPT_FRAMES: usize = 300;

/// A detector of talk that goes on without a real pause.
#[derive(Default)]
pub(crate) struct BackgroundTalk {
    latest: VecDeque<Frame>,
    /// How long the talk has gone on without a real pause, in audio frames.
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

    /// If talk has gone on for so long that it must be background, returns its latest audio frames and resets the
    /// detector. Otherwise returns `None`.
    pub fn take_if_endless(&mut self) -> Option<VecDeque<Frame>> {
        if self.frames < ENDLESS_FRAMES {
            return None;
        }
        Some(std::mem::take(self).latest)
    }
}
