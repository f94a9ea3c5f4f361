//! Keeps the chosen microphone open, and passes on the words that it hears.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::{Duration, Instant};

use courtyard_ear::Hearing;

use super::Sound;
use super::fault::Fault;
use super::inputs::{self, Capture, InputDevice, InputKind, Inputs};
use super::listener::{Listener, Mode};
use super::retry::RetryPolicy;
use crate::lock;

/// The most buffers that may queue for the ear, which is a few seconds of sound.
const MAX_INPUTS: usize = 256;
const POLL: Duration = Duration::from_millis(50);
const CHECK_EVERY: Duration = Duration::from_secs(1);
/// How long a device may send nothing before it counts as stopped. Some fail by falling silent, with no error.
const LONGEST_GAP: Duration = Duration::from_secs(4);
/// How long a sound server may send no samples before silence is fed to the ear in their place. A virtual microphone
/// may send nothing between words.
const SILENT_GAP: Duration = Duration::from_millis(400);
const SUSPICIOUS_SILENCE: Duration = Duration::from_secs(5);
/// The range of the level meter, in dB below full scale.
const METER_DB: f32 = 60.0;
const METER_FALL_PER_SECOND: f32 = 1.5;

/// The person's settings for the microphone, which its thread follows.
#[derive(Clone, Default)]
pub struct Controls {
    /// The id of the chosen device. None is the system's default.
    pub device: Option<String>,
    pub chosen_mode: Option<Mode>,
    /// Whether the person is known to be alone in their own world.
    pub is_alone_at_home: bool,
    pub is_key_held: bool,
    /// A counter that, when raised, makes the microphone list the devices and open one again.
    pub attempt: u32,
}

impl Controls {
    pub fn mode(&self) -> Mode {
        Mode::in_force(self.chosen_mode, self.is_alone_at_home)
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

/// The microphone's state, as its thread last reported it.
#[derive(Clone, Default)]
pub struct Status {
    pub condition: Condition,
    /// The level meter's reading, from 0 to 1.
    pub level: f32,
    pub is_in_word: bool,
    /// Whether the open device records the speakers, which it does only if the person has picked it.
    pub is_playback: bool,
    /// Whether the device has been open for some seconds, and every sample so far was zero. That is all that macOS
    /// gives when its privacy settings block the microphone. It is no failure, since a noise gate does the same until
    /// the first word.
    pub gives_only_zeros: bool,
    pub devices: Arc<[InputDevice]>,
}

enum Input {
    Samples(Vec<f32>),
    /// Notice that the game is playing a sound at this volume, so that the ear can remove its echo. It shares a queue
    /// with the microphone's samples, so that the ear knows which samples came after the sound began.
    Echo(Sound, f32),
}

struct Shared {
    controls: Mutex<Controls>,
    status: Mutex<Status>,
    inputs: SyncSender<Input>,
}

/// A handle to the microphone's thread. The device closes when the last clone is dropped.
#[derive(Clone)]
pub struct Microphone(Arc<Shared>);

impl Microphone {
    pub fn open(device: Option<String>, mode: Option<Mode>, speak: impl Fn(Hearing) + Send + 'static) -> Self {
        let (sender, inputs) = sync_channel(MAX_INPUTS);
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

/// An open input device, with its running capture and the sound system that it belongs to.
struct Stream {
    system: Inputs,
    device: InputDevice,
    capture: Capture,
    /// The fault that ended the stream, once one has.
    fault: Arc<OnceLock<Fault>>,
}

struct Worker {
    shared: Weak<Shared>,
    sender: SyncSender<Input>,
    inputs: Receiver<Input>,
    speak: Box<dyn Fn(Hearing) + Send>,
}

impl Worker {
    fn run(self) {
        let mut reopening = RetryPolicy::default();
        while let Some(wanted) = self.controls() {
            self.report_closed();
            let mut opened = None;
            let ended = self.capture(&wanted, &mut opened);
            self.inputs.try_iter().take(MAX_INPUTS).for_each(drop);
            self.report_closed();
            let Err(fault) = ended else {
                reopening = RetryPolicy::default();
                continue;
            };
            let pause = reopening.pause_after(&fault, opened.map_or(Duration::ZERO, |opened| opened.elapsed()));
            if pause.is_none() {
                self.report(|status| status.condition = Condition::Failed(fault.to_string()));
            }
            self.wait(&wanted, pause);
        }
    }

    /// Blocks the microphone's thread until the person's settings call for a different stream from `wanted`, the
    /// `Microphone` is dropped, or `longest` has passed.
    fn wait(&self, wanted: &Controls, longest: Option<Duration>) {
        let began = Instant::now();
        while self.still_wanting(wanted).is_some() && longest.is_none_or(|longest| began.elapsed() < longest) {
            self.inputs.recv_timeout(POLL).ok();
        }
    }

    /// Lists the input devices, opens the one that `wanted` calls for, and listens until the settings call for another
    /// stream or the `Microphone` is dropped. While muted, it only waits. `opened` is set to when the device opened.
    fn capture(&self, wanted: &Controls, opened: &mut Option<Instant>) -> Result<(), Fault> {
        let mut system = Inputs::connect()?;
        let devices = self.list(&mut system)?;
        if wanted.mode() == Mode::Mute {
            self.wait(wanted, None);
            return Ok(());
        }
        let device = inputs::choose(&devices, wanted.device.as_deref())?.clone();
        let fault = Arc::new(OnceLock::new());
        let samples = self.sender.clone();
        let first_fault = fault.clone();
        let capture = system.capture(
            &device,
            wanted.device.is_some(),
            move |heard| drop(samples.try_send(Input::Samples(heard))),
            move |fault| drop(first_fault.set(fault)),
        )?;
        let mut listener = Listener::new(capture.rate).map_err(|error| Fault::Other(error.to_string()))?;
        self.report(|status| {
            status.condition = Condition::Working;
            status.is_playback = device.kind == InputKind::Playback;
        });
        *opened = Some(Instant::now());
        let ended = self.listen(&mut listener, Stream { system, device, capture, fault }, wanted);
        if let Some(hearing) = listener.forget() {
            (self.speak)(hearing);
        }
        ended
    }

    fn listen(&self, listener: &mut Listener, mut stream: Stream, wanted: &Controls) -> Result<(), Fault> {
        let opened = Instant::now();
        let rate = stream.capture.rate as f32;
        let mut last_heard = opened;
        let mut last_checked = opened;
        let mut has_sounded = false;
        loop {
            if let Some(fault) = stream.fault.get() {
                return Err(fault.clone());
            }
            // A server's stream stays on its device, so it takes a new one to follow the default.
            if stream.system.is_server() && last_checked.elapsed() > CHECK_EVERY {
                let devices = self.list(&mut stream.system)?;
                if !inputs::choose(&devices, wanted.device.as_deref()).is_ok_and(|best| best.id == stream.device.id) {
                    return Err(Fault::Invalidated);
                }
                last_checked = Instant::now();
            }
            let input = self.inputs.recv_timeout(POLL);
            let Some(controls) = self.still_wanting(wanted) else { return Ok(()) };
            let samples = match input {
                Ok(Input::Samples(samples)) => samples,
                Ok(Input::Echo(sound, volume)) => {
                    listener.expect_echo(sound.recording(), volume);
                    continue;
                }
                Err(_) if stream.system.is_server() && last_heard.elapsed() > SILENT_GAP => {
                    vec![0.0; (SILENT_GAP.as_secs_f32() * rate) as usize]
                }
                Err(_) if last_heard.elapsed() > LONGEST_GAP => return Err(Fault::Stopped),
                Err(_) => continue,
            };
            last_heard = Instant::now();
            has_sounded |= samples.iter().any(|sample| *sample != 0.0);
            for hearing in listener.hear(&samples, controls.mode(), controls.is_key_held) {
                (self.speak)(hearing);
            }
            let fall = METER_FALL_PER_SECOND * samples.len() as f32 / rate;
            self.report(|status| {
                status.level = level(&samples).max(status.level - fall);
                status.is_in_word = listener.is_in_word();
                status.gives_only_zeros = !has_sounded && opened.elapsed() > SUSPICIOUS_SILENCE;
            });
        }
    }

    /// Lists the input devices, and publishes the list in the status.
    fn list(&self, system: &mut Inputs) -> Result<Arc<[InputDevice]>, Fault> {
        let devices: Arc<[InputDevice]> = system.list()?.into();
        self.report(|status| status.devices = devices.clone());
        Ok(devices)
    }

    fn report_closed(&self) {
        self.report(|status| *status = Status { devices: status.devices.clone(), ..Status::default() });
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

fn level(samples: &[f32]) -> f32 {
    let peak = samples.iter().fold(f32::MIN_POSITIVE, |peak, sample| sample.abs().max(peak));
    (1.0 + 20.0 * peak.log10() / METER_DB).clamp(0.0, 1.0)
}
