//! Synthetic room impulse responses for training. Recorded ones are kept out of training, so that the encoder can be
//! evaluated on them.

use std::sync::{Arc, LazyLock};

use courtyard_ear::RATE;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

/// The FFT length, which is about two seconds. A sound and an impulse response must fit in it together.
const FFT_SIZE: usize = 32_768;
const RESPONSE_SAMPLES: usize = 12_000;
pub const LONGEST_SOUND: usize = FFT_SIZE - RESPONSE_SAMPLES;
const OCTAVES: i32 = 7;

struct Transforms {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
}

static FFT: LazyLock<Transforms> = LazyLock::new(|| {
    let mut planner = RealFftPlanner::new();
    Transforms { forward: planner.plan_fft_forward(FFT_SIZE), inverse: planner.plan_fft_inverse(FFT_SIZE) }
});

fn spectrum(samples: &[f32]) -> Vec<Complex32> {
    let mut padded = samples.to_vec();
    padded.resize(FFT_SIZE, 0.0);
    let mut bins = FFT.forward.make_output_vec();
    FFT.forward.process(&mut padded, &mut bins).expect("the buffers have the planned size");
    bins
}

/// The inverse of [`spectrum`], apart from its scale.
fn samples(mut bins: Vec<Complex32>) -> Vec<f32> {
    let mut samples = FFT.inverse.make_output_vec();
    FFT.inverse.process(&mut bins, &mut samples).expect("it is the spectrum of a real sound");
    samples
}

/// A room, as the spectrum of its impulse response.
pub struct Room(Vec<Complex32>);

impl Room {
    /// Draws a room: the direct sound, some early echoes, and a tail of noise that dies sooner in the higher octaves.
    pub fn random(random: &mut ChaCha8Rng) -> Self {
        let noise = spectrum(&Vec::from_iter((0..RESPONSE_SAMPLES).map(|_| random.random_range(-1.0..1.0))));
        let reverberation_seconds: f32 = 0.15 * 9f32.powf(random.random());
        let damping: f32 = random.random_range(0.85..1.0);
        let mut response = vec![0.0; RESPONSE_SAMPLES];
        for octave in 0..OCTAVES {
            let top = (FFT_SIZE / 2) >> (OCTAVES - 1 - octave);
            let band = if octave == 0 { 0..top } else { top / 2..top };
            let in_band = noise.iter().enumerate().map(|(bin, it)| if band.contains(&bin) { *it } else { it * 0.0 });
            let seconds = reverberation_seconds * damping.powi(octave - 2) * random.random_range(0.85..1.15);
            let decay = 0.001f32.powf(1.0 / (seconds * RATE as f32));
            let mut gain = 10f32.powf(random.random_range(-4.0..4.0) / 20.0);
            for (sum, sample) in response.iter_mut().zip(samples(in_band.collect())) {
                *sum += gain * sample;
                gain *= decay;
            }
        }
        response[..random.random_range(16..160)].fill(0.0);

        let direct_over_tail_db: f32 = random.random_range(-9.0..12.0);
        let tail = response.iter().map(|sample| sample * sample).sum::<f32>().sqrt();
        let direct = tail * 10f32.powf(direct_over_tail_db / 20.0);
        response[0] = direct;
        for _ in 0..random.random_range(0..=5) {
            response[random.random_range(8..500)] += direct * random.random_range(-0.6..0.6);
        }
        Self(spectrum(&response))
    }

    /// Convolves a sound of up to [`LONGEST_SOUND`] samples with the room. The result includes the tail, and has no
    /// particular level.
    pub fn play(&self, sound: &[f32]) -> Vec<f32> {
        let mut heard = samples(spectrum(sound).iter().zip(&self.0).map(|(sound, room)| sound * room).collect());
        heard.truncate(sound.len() + RESPONSE_SAMPLES * 2 / 3);
        heard
    }
}
