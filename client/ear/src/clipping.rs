//! Finds the phrases that overloaded the microphone. It reads the raw samples, since resampling rounds off their flat
//! tops.

use std::collections::VecDeque;

use crate::Hearing;

const FRAMES_PER_SECOND: u32 = 100;
/// The magnitude from which a sample counts as full scale. It is below 127/128, the largest 8-bit sample.
const FULL_SCALE: f32 = 0.99;
/// A phrase counts as clipped if more than this share of its samples are at full scale. One overloaded word in a long
/// phrase exceeds the share, and the peak of a normalised recording does not.
const CLIPPED_SHARE: f32 = 0.003;
/// The number of 10 ms frames, up to the moment when a phrase's onset is detected, whose samples count toward whether
/// the phrase is clipped.
const LEAD_FRAMES: usize = 8;

/// A count of samples, and of those among them that are at full scale.
#[derive(Clone, Copy, Default)]
struct SampleCounts {
    samples: u64,
    at_full_scale: u64,
}

impl SampleCounts {
    fn plus(self, other: Self) -> Self {
        Self { samples: self.samples + other.samples, at_full_scale: self.at_full_scale + other.at_full_scale }
    }

    fn is_clipped(self) -> bool {
        self.at_full_scale as f32 > CLIPPED_SHARE * self.samples as f32
    }
}

/// Detects clipping: it tallies the input for every 10 ms, and sums the tallies over each phrase.
pub(crate) struct ClippingMeter {
    rate: u32,
    /// How far the input is through the present 10 ms frame. Each sample adds `FRAMES_PER_SECOND`, and the frame ends
    /// when this reaches the sample rate.
    phase: u32,
    filling: SampleCounts,
    /// The counts of samples, and of full-scale samples, for each audio frame that the endpoint detector has yet to
    /// see.
    waiting: VecDeque<SampleCounts>,
    /// The sample counts of the last few audio frames that the endpoint detector has seen. A new phrase's total starts
    /// from their sum.
    lead: VecDeque<SampleCounts>,
    /// The counts of samples, and of full-scale samples, since the latest phrase began.
    phrase: SampleCounts,
}

impl ClippingMeter {
    pub fn new(rate: u32) -> Self {
        Self {
            rate,
            phase: 0,
            filling: SampleCounts::default(),
            waiting: VecDeque::new(),
            lead: VecDeque::new(),
            phrase: SampleCounts::default(),
        }
    }

    pub fn reset(&mut self) {
        *self = Self::new(self.rate);
    }

    /// Counts the next samples, and those among them at full scale, into 10 ms frames. The samples are at the input's
    /// own rate.
    pub fn push(&mut self, samples: &[f32]) {
        for sample in samples {
            self.filling.samples += 1;
            if sample.abs() >= FULL_SCALE {
                self.filling.at_full_scale += 1;
            }
            self.phase += FRAMES_PER_SECOND;
            if self.phase >= self.rate {
                self.phase -= self.rate;
                self.waiting.push_back(std::mem::take(&mut self.filling));
            }
        }
    }

    /// Moves the meter on by one audio frame. `heard[first_new..]` holds the events that the endpoint detector produced
    /// for that frame. If they end a clipped phrase, [`Hearing::Clipped`] is inserted before the end.
    pub fn follow_frame(&mut self, heard: &mut Vec<Hearing>, first_new: usize) {
        let frame = self.waiting.pop_front().unwrap_or_default();
        self.phrase = self.phrase.plus(frame);
        if self.lead.len() == LEAD_FRAMES {
            self.lead.pop_front();
        }
        self.lead.push_back(frame);
        for hearing in heard.split_off(first_new.min(heard.len())) {
            match hearing {
                Hearing::Begins { .. } => {
                    self.phrase = self.lead.iter().copied().fold(SampleCounts::default(), SampleCounts::plus)
                }
                Hearing::Ends if self.phrase.is_clipped() => heard.push(Hearing::Clipped),
                _ => {}
            }
            heard.push(hearing);
        }
    }
}
