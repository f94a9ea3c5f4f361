//! Keeps the chosen microphone open, and passes on the words that it hears.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use courtyard_ear::Hearing;
use cpal::ErrorKind;
use cpal::traits::{DeviceTrait, HostTrait};

use super::listener::{Listener, Mode};
use super::{Sound, device};
use crate::lock;

/// Buffers that may wait for the ear: a few seconds.
const MOST_INPUTS: usize = 256;
const MOST_DEVICES: usize = 64;
const POLL: Duration = Duration::from_millis(50);
const CHECK_EVERY: Duration = Duration::from_secs(1);
/// Some devices fail by falling silent, with no error.
const LONGEST_GAP: Duration = Duration::from_secs(4);
/// A stream that fails after working this long is opened again once, unasked.
const PROVEN: Duration = Duration::from_secs(10);
/// The level meter's range, and how fast it falls.
const METER_DB: f32 = 60.0;
const METER_FALL_PER_SECOND: f32 = 1.5;

const NONE_FOUND: &str = "No microphone was found.";
const UNPLUGGED: &str = "The chosen one is unplugged.";

/// What the person wants of the microphone.
#[derive(Clone, Default)]
pub struct Controls {
    /// A device's id. None is the system's default.
    pub device: Option<String>,
    pub chosen_mode: Option<Mode>,
    pub has_company: bool,
    pub is_key_held: bool,
    /// Raise it to look for devices and open one again.
    pub attempt: u32,
}

impl Controls {
    pub fn mode(&self) -> Mode {
        Mode::in_force(self.chosen_mode, self.has_company)
    }

    fn wants_the_same_stream(&self, other: &Self) -> bool {
        let stream = |controls: &Self| (controls.attempt, controls.mode() == Mode::Mute);
        self.device == other.device && stream(self) == stream(other)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Condition {
    #[default]
    Closed,
    Working,
    Failed(String),
}

#[derive(Clone, Default)]
pub struct Status {
    pub condition: Condition,
    /// From 0 to 1.
    pub level: f32,
    pub is_in_word: bool,
    /// Each one's id and name.
    pub devices: Arc<[(String, String)]>,
}

enum Input {
    Samples(Vec<f32>),
    /// In the same queue as the samples, so that the ear knows which of them came after.
    Echo(Sound, f32),
    Broke(cpal::Error),
}

struct Shared {
    controls: Mutex<Controls>,
    status: Mutex<Status>,
    inputs: SyncSender<Input>,
}

/// The device closes when the last clone is dropped.
#[derive(Clone)]
pub struct Microphone(Arc<Shared>);

impl Microphone {
    pub fn open(device: Option<String>, mode: Option<Mode>, speak: impl Fn(Hearing) + Send + 'static) -> Self {
        let (sender, inputs) = sync_channel(MOST_INPUTS);
        let controls = Mutex::new(Controls { device, chosen_mode: mode, ..Controls::default() });
        let shared = Arc::new(Shared { controls, status: Mutex::default(), inputs: sender.clone() });
        let worker = Worker { shared: Arc::downgrade(&shared), sender, inputs, speak: Box::new(speak) };
        if let Err(error) = std::thread::Builder::new().name("microphone".into()).spawn(|| worker.run()) {
            lock(&shared.status).condition = Condition::Failed(format!("The microphone cannot be started: {error}"));
        }
        Self(shared)
    }

    pub fn controls(&self) -> std::sync::MutexGuard<'_, Controls> {
        lock(&self.0.controls)
    }

    pub fn status(&self) -> Status {
        lock(&self.0.status).clone()
    }

    pub(super) fn expect_echo(&self, sound: Sound, volume: f32) {
        self.0.inputs.try_send(Input::Echo(sound, volume)).ok();
    }
}

struct Worker {
    shared: Weak<Shared>,
    sender: SyncSender<Input>,
    inputs: Receiver<Input>,
    speak: Box<dyn Fn(Hearing) + Send>,
}

impl Worker {
    fn run(self) {
        let mut host = device::best_host();
        while let Some(wanted) = self.controls() {
            host = device::renewed(host);
            let devices = list(&host);
            self.report(|status| *status = Status { devices, ..Status::default() });
            let mut opened = None;
            let ended = if wanted.mode() == Mode::Mute { Ok(()) } else { self.capture(&host, &wanted, &mut opened) };
            self.inputs.try_iter().take(MOST_INPUTS).for_each(drop);
            self.report(|status| *status = Status { devices: status.devices.clone(), ..Status::default() });
            match ended {
                Err(_) if opened.is_some_and(|opened| opened.elapsed() > PROVEN) => continue,
                Err(cause) => self.report(|status| status.condition = Condition::Failed(cause)),
                Ok(()) => {}
            }
            while self.still_wanting(&wanted).is_some() {
                self.inputs.recv_timeout(POLL).ok();
            }
        }
    }

    /// Listens until another stream is wanted, or none.
    fn capture(&self, host: &cpal::Host, wanted: &Controls, opened: &mut Option<Instant>) -> Result<(), String> {
        let device = match &wanted.device {
            Some(id) => find(host, id).ok_or(UNPLUGGED)?,
            None => host.default_input_device().ok_or(NONE_FOUND)?,
        };
        let config = device.default_input_config().map_err(|error| explain(&error, NONE_FOUND))?;
        let mut listener =
            Listener::new(config.sample_rate()).map_err(|error| format!("The microphone cannot be used: {error}."))?;
        let (samples, errors) = (self.sender.clone(), self.sender.clone());
        let _stream = device::capture(
            &device,
            &config,
            move |heard| drop(samples.try_send(Input::Samples(heard))),
            move |error| drop(errors.try_send(Input::Broke(error))),
        )
        .map_err(|error| explain(&error, NONE_FOUND))?;
        self.report(|status| status.condition = Condition::Working);
        *opened = Some(Instant::now());
        let ended = self.listen(&mut listener, host, wanted, config.sample_rate());
        listener.forget().into_iter().for_each(&self.speak);
        ended
    }

    fn listen(&self, listener: &mut Listener, host: &cpal::Host, wanted: &Controls, rate: u32) -> Result<(), String> {
        let (mut last_heard, mut last_checked) = (Instant::now(), Instant::now());
        // PulseAudio moves a stream to some other device when its own goes, and says nothing.
        let watched = wanted.device.as_ref().filter(|_| device::is_pulse_audio(host));
        loop {
            if let Some(id) = watched.filter(|_| last_checked.elapsed() > CHECK_EVERY) {
                find(host, id).ok_or(UNPLUGGED)?;
                last_checked = Instant::now();
            }
            let input = self.inputs.recv_timeout(POLL);
            let Some(controls) = self.still_wanting(wanted) else { return Ok(()) };
            match input {
                Ok(Input::Samples(samples)) => {
                    last_heard = Instant::now();
                    listener.hear(&samples, controls.mode(), controls.is_key_held).into_iter().for_each(&self.speak);
                    let fall = METER_FALL_PER_SECOND * samples.len() as f32 / rate as f32;
                    self.report(|status| {
                        status.level = level(&samples).max(status.level - fall);
                        status.is_in_word = listener.is_in_word();
                    });
                }
                Ok(Input::Echo(sound, volume)) => listener.expect_echo(sound.recording(), volume),
                Ok(Input::Broke(error)) => return Err(explain(&error, "The microphone was unplugged.")),
                Err(_) if last_heard.elapsed() > LONGEST_GAP => {
                    return Err("The microphone has stopped. It may have been unplugged.".into());
                }
                Err(_) => {}
            }
        }
    }

    fn controls(&self) -> Option<Controls> {
        self.shared.upgrade().map(|shared| lock(&shared.controls).clone())
    }

    fn still_wanting(&self, wanted: &Controls) -> Option<Controls> {
        self.controls().filter(|controls| controls.wants_the_same_stream(wanted))
    }

    fn report(&self, change: impl FnOnce(&mut Status)) {
        if let Some(shared) = self.shared.upgrade() {
            change(&mut lock(&shared.status));
        }
    }
}

fn list(host: &cpal::Host) -> Arc<[(String, String)]> {
    let entry = |device: cpal::Device| Some((device.id().ok()?.to_string(), device.description().ok()?.name().into()));
    host.input_devices().into_iter().flatten().filter_map(entry).take(MOST_DEVICES).collect()
}

fn find(host: &cpal::Host, id: &str) -> Option<cpal::Device> {
    host.input_devices().ok()?.find(|device| device.id().is_ok_and(|each| each.to_string() == id))
}

fn explain(error: &cpal::Error, if_absent: &str) -> String {
    match error.kind() {
        ErrorKind::DeviceNotAvailable | ErrorKind::HostUnavailable => if_absent.into(),
        ErrorKind::DeviceBusy => "Another program is using the microphone.".into(),
        ErrorKind::PermissionDenied => "The system's privacy settings keep Courtyard from the microphone.".into(),
        _ => format!("The microphone does not work: {error}"),
    }
}

fn level(samples: &[f32]) -> f32 {
    let peak = samples.iter().fold(f32::MIN_POSITIVE, |peak, sample| sample.abs().max(peak));
    (1.0 + 20.0 * peak.log10() / METER_DB).clamp(0.0, 1.0)
}
