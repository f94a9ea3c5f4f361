//! Plays the game's sounds, and tells the microphone of each, so that its echo is not taken for a word.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use anyhow::Context;
use cpal::traits::{DeviceTrait, HostTrait};

use super::fault::Fault;
use super::retry::RetryPolicy;
use super::{Microphone, Sound, device};
use crate::lock;

/// The most sounds played within `ECHO_WAIT`, since the ear can await only so many echoes at once.
const MAX_SOUNDS: usize = 8;
/// About how long the ear awaits the echo of one sound.
const ECHO_WAIT: Duration = Duration::from_millis(700);
/// How many of the `MAX_SOUNDS` sounds that may play in quick succession are reserved for the trainer's own actions, so
/// that other sounds cannot crowd out a click.
const KEPT_FOR_OWN: usize = 3;
/// The distance within which a sound plays at full volume.
const NEAR_METRES: f32 = 2.0;
const EARSHOT_METRES: f32 = 16.0;
/// The longest that a requested sound may wait to be played before it is dropped. A clicker that sounded later would
/// mislead the trainer.
const MAX_DELAY: Duration = Duration::from_millis(300);
/// How often the speakers' thread checks whether its stream has ended.
const CHECK_EVERY: Duration = Duration::from_millis(100);
/// The least time after its last attempt before the speakers' thread tries again to open an output device that it has
/// given up on.
const REOPEN_AFTER: Duration = Duration::from_secs(10);

struct Request {
    sound: Sound,
    gain: f32,
    is_own: bool,
    at: Instant,
}

#[derive(Clone)]
pub struct Speakers {
    requests: SyncSender<Request>,
    percent: Arc<AtomicU8>,
}

impl Speakers {
    pub fn open(percent: u8, microphone: Microphone) -> Self {
        let (requests, inbox) = sync_channel(2 * MAX_SOUNDS);
        // With no thread, as with no device, the game is silent.
        std::thread::Builder::new().name("speakers".into()).spawn(move || serve(&inbox, &microphone)).ok();
        Self { requests, percent: Arc::new(percent.into()) }
    }

    pub fn set_volume(&self, percent: u8) {
        self.percent.store(percent, Ordering::Relaxed);
    }

    pub fn play_own(&self, sound: Sound) {
        self.request(sound, 1.0, true);
    }

    /// Plays a sound whose source is `metres` away, more quietly the farther it is. Returns whether it is within
    /// earshot, and plays nothing if it is not.
    pub fn play_from(&self, sound: Sound, metres: f32) -> bool {
        if metres < EARSHOT_METRES {
            self.request(sound, 0.8 * NEAR_METRES / metres.max(NEAR_METRES), false);
        }
        metres < EARSHOT_METRES
    }

    fn request(&self, sound: Sound, gain: f32, is_own: bool) {
        // Squared, so that the slider's steps sound even.
        let gain = gain * (f32::from(self.percent.load(Ordering::Relaxed).min(100)) / 100.0).powi(2);
        if gain > 0.0 {
            self.requests.try_send(Request { sound, gain, is_own, at: Instant::now() }).ok();
        }
    }
}

/// Checks that the speakers work, by opening them and closing them again.
pub fn try_speakers() -> anyhow::Result<()> {
    Output::open(&device::best_host()).map(drop)
}

fn serve(requests: &Receiver<Request>, microphone: &Microphone) {
    let mut host = device::best_host();
    let mut reopening = RetryPolicy::default();
    let mut output: Option<Output> = None;
    let mut opened = Instant::now();
    // When no opening is due and there is no output, the speakers are tried again only once there is something to play.
    let mut opening_due = Some(opened);
    let mut recent: VecDeque<Instant> = VecDeque::new();
    loop {
        let request = match requests.recv_timeout(CHECK_EVERY) {
            Ok(request) => Some(request),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => return,
        };
        if let Some(fault) = output.as_ref().and_then(|output| output.fault.get().cloned()) {
            output = None;
            opening_due = reopening.pause_after(&fault, opened.elapsed()).map(|pause| Instant::now() + pause);
        }
        if request.is_some() && output.is_none() && opened.elapsed() > REOPEN_AFTER {
            opening_due = Some(Instant::now());
        }
        if opening_due.take_if(|due| Instant::now() >= *due).is_some() {
            host = device::host_for_reopening(host);
            opened = Instant::now();
            match Output::open(&host) {
                Ok(new) => output = Some(new),
                Err(error) => {
                    tracing::info!("no sound: {error:#}");
                    let fault = error.downcast::<cpal::Error>().map_or(Fault::NoneFound, Fault::from);
                    opening_due = reopening.pause_after(&fault, Duration::ZERO).map(|pause| Instant::now() + pause);
                }
            }
        }
        let Some(Request { sound, gain, is_own, at }) = request else { continue };
        recent.retain(|played| played.elapsed() < ECHO_WAIT);
        let has_room = recent.len() < if is_own { MAX_SOUNDS } else { MAX_SOUNDS - KEPT_FOR_OWN };
        if has_room
            && at.elapsed() < MAX_DELAY
            && let Some(output) = &output
        {
            recent.push_back(Instant::now());
            microphone.expect_echo(sound, gain);
            output.play(sound, gain);
        }
    }
}

struct Voice {
    samples: Arc<[f32]>,
    played: usize,
    gain: f32,
}

struct Output {
    _stream: cpal::Stream,
    /// Every sound, resampled to the device's rate, in the order of [`Sound::ALL`].
    sounds: Vec<Arc<[f32]>>,
    voices: Arc<Mutex<Vec<Voice>>>,
    /// The fault that ended the stream, once one has.
    fault: Arc<OnceLock<Fault>>,
}

impl Output {
    fn open(host: &cpal::Host) -> anyhow::Result<Self> {
        let device = host.default_output_device().context("there is no output device")?;
        let config = device.default_output_config()?;
        let at_rate = |sound: &Sound| sound.recording().at_rate(config.sample_rate()).map(Arc::from);
        let sounds = Sound::ALL.iter().map(at_rate).collect::<Result<_, _>>()?;
        let voices = Arc::new(Mutex::new(Vec::new()));
        let fault = Arc::new(OnceLock::new());
        let playing = voices.clone();
        let first_fault = fault.clone();
        let fill = move |buffer: &mut [f32]| mix(&mut lock(&playing), buffer);
        let stream = device::play(&device, &config, fill, move |error| drop(first_fault.set(error.into())))?;
        Ok(Self { _stream: stream, sounds, voices, fault })
    }

    fn play(&self, sound: Sound, gain: f32) {
        let mut voices = lock(&self.voices);
        if voices.len() < MAX_SOUNDS {
            voices.push(Voice { samples: self.sounds[sound as usize].clone(), played: 0, gain });
        } else {
            // Nothing has ended for a long time, so the device has stopped without saying so.
            self.fault.set(Fault::Stopped).ok();
        }
    }
}

fn mix(voices: &mut Vec<Voice>, buffer: &mut [f32]) {
    voices.retain_mut(|voice| {
        let rest = &voice.samples[voice.played..];
        for (sum, sample) in buffer.iter_mut().zip(rest) {
            *sum += sample * voice.gain;
        }
        voice.played += buffer.len();
        voice.played < voice.samples.len()
    });
}
