//! Sample rate conversion.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler as _, SincInterpolationParameters, WindowFunction};

use crate::SoundError;

pub(crate) const RATES: std::ops::RangeInclusive<u32> = 4_000..=768_000;

/// Changes the rate of a mono stream that arrives in pieces of any size.
pub(crate) struct Resampler {
    /// The sinc resampler, or None when the two rates are equal.
    sinc: Option<Async<f32>>,
    waiting: Vec<f32>,
}

impl Resampler {
    pub fn new(from: u32, to: u32) -> Result<Self, SoundError> {
        if let Some(rate) = [from, to].into_iter().find(|rate| !RATES.contains(rate)) {
            return Err(SoundError::Rate(rate));
        }
        let sinc = (from != to).then(|| {
            let taps = 64 * from.div_ceil(to) as usize;
            let parameters = SincInterpolationParameters::new(taps, WindowFunction::BlackmanHarris2);
            let ten_milliseconds = from as usize / 100;
            Async::new_sinc(f64::from(to) / f64::from(from), 1.0, &parameters, ten_milliseconds, 1, FixedAsync::Input)
        });
        Ok(Self { sinc: sinc.transpose().map_err(|_| SoundError::Rate(from))?, waiting: Vec::new() })
    }

    /// Resamples a whole sound, keeping its length and timing.
    pub fn convert(samples: &[f32], from: u32, to: u32) -> Result<Vec<f32>, SoundError> {
        let mut resampler = Self::new(from, to)?;
        let delay = resampler.sinc.as_ref().map_or(0, |sinc| sinc.output_delay());
        let mut converted = resampler.push(samples);
        converted.extend(resampler.push(&vec![0.0; from as usize / 10]));
        let length = (samples.len() as u64 * u64::from(to)).div_ceil(u64::from(from));
        Ok(converted.into_iter().skip(delay).take(length as usize).collect())
    }

    pub fn push(&mut self, samples: &[f32]) -> Vec<f32> {
        // One NaN from a driver or a float file would poison every later frame.
        let samples = samples.iter().map(|&sample| if sample.is_finite() { sample.clamp(-4.0, 4.0) } else { 0.0 });
        let Some(sinc) = &mut self.sinc else { return samples.collect() };
        self.waiting.extend(samples);

        let chunk_length = sinc.input_frames_next();
        let room = sinc.output_frames_max();
        let mut converted = Vec::new();
        let mut buffer = vec![0.0; room];
        for chunk in self.waiting.chunks_exact(chunk_length) {
            const SIZED: &str = "the buffers have the sizes that the resampler asked for";
            let input = InterleavedSlice::new(chunk, 1, chunk_length).expect(SIZED);
            let mut output = InterleavedSlice::new_mut(&mut buffer, 1, room).expect(SIZED);
            let (_, written) = sinc.process_into_buffer(&input, &mut output, None).expect(SIZED);
            converted.extend(&buffer[..written]);
        }
        self.waiting.drain(..self.waiting.len() / chunk_length * chunk_length);
        converted
    }

    pub fn reset(&mut self) {
        self.waiting.clear();
        if let Some(sinc) = &mut self.sinc {
            sinc.reset();
        }
    }
}
