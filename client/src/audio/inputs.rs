//! The system's sound inputs: which there are, which one to listen to, and how to open it.

use std::any::Any;

use cpal::traits::{DeviceTrait, HostTrait};

use super::device;
use super::fault::Fault;
#[cfg(target_os = "linux")]
use super::pulse;

const MAX_DEVICES: usize = 64;
/// The names, in lower case, that Windows' drivers give to an input that records the speakers' sound. Only its name
/// tells such an input from a microphone.
const PLAYBACK_NAMES: [&str; 7] =
    ["stereo mix", "stereomix", "what u hear", "wave out mix", "mixage stéréo", "mezcla estéreo", "ステレオ ミキサー"];

/// What kind of sound an input device records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    /// A real or a virtual microphone.
    Microphone,
    /// An audio jack with nothing plugged in.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    EmptyJack,
    /// A loopback of all that the speakers play, calls and videos included. It is opened only for a person who has
    /// picked it.
    Playback,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputDevice {
    /// The device's id, as it is stored in the settings.
    pub id: String,
    pub name: String,
    pub kind: InputKind,
    pub is_default: bool,
}

impl InputDevice {
    /// Returns the device's name as the list of microphones shows it. A warning comes first if the device records the
    /// speakers.
    pub fn title(&self) -> String {
        match self.kind {
            InputKind::Playback => format!("Speakers' sound, not a microphone: {}", self.name),
            _ => self.name.clone(),
        }
    }
}

/// Picks the device to listen to: the one that a person chose, or else the default. If the default records the
/// speakers, any microphone is taken instead.
pub(super) fn choose<'a>(devices: &'a [InputDevice], chosen: Option<&str>) -> Result<&'a InputDevice, Fault> {
    if let Some(id) = chosen {
        return devices.iter().find(|device| device.id == id).ok_or(Fault::ChosenUnplugged);
    }
    let default = devices.iter().find(|device| device.is_default).ok_or(Fault::NoneFound)?;
    if default.kind != InputKind::Playback {
        return Ok(default);
    }
    devices.iter().find(|device| device.kind == InputKind::Microphone).ok_or(Fault::OnlyPlayback)
}

/// A stream of samples, which ends when this is dropped.
pub(super) struct Capture {
    pub rate: u32,
    _stream: Box<dyn Any>,
}

/// The sound system that inputs come from.
pub(super) enum Inputs {
    #[cfg(target_os = "linux")]
    Pulse(pulse::Connection),
    Cpal(cpal::Host),
}

impl Inputs {
    pub fn connect() -> Result<Self, Fault> {
        #[cfg(target_os = "linux")]
        if let Some(connection) = pulse::Connection::open()? {
            return Ok(Self::Pulse(connection));
        }
        Ok(Self::Cpal(device::best_host()))
    }

    /// Returns whether inputs come from a PulseAudio or PipeWire server, and not from cpal. Such a server is cheap to
    /// ask for its devices, and says when a stream has ended.
    pub fn is_server(&self) -> bool {
        !matches!(self, Self::Cpal(_))
    }

    pub fn list(&mut self) -> Result<Vec<InputDevice>, Fault> {
        let mut devices = match self {
            #[cfg(target_os = "linux")]
            Self::Pulse(connection) => connection.sources()?,
            Self::Cpal(host) => list_with_cpal(host),
        };
        devices.sort_by_key(|device| (!device.is_default, device.kind == InputKind::Playback));
        devices.truncate(MAX_DEVICES);
        Ok(devices)
    }

    /// Starts to capture mono samples. `on_fault` is called if the stream cannot go on.
    pub fn capture(
        &self,
        input: &InputDevice,
        is_chosen: bool,
        on_samples: impl FnMut(Vec<f32>) + Clone + Send + 'static,
        mut on_fault: impl FnMut(Fault) + Clone + Send + 'static,
    ) -> Result<Capture, Fault> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Pulse(_) => {
                let stream = pulse::Connection::open()?.ok_or(Fault::NoneFound)?.record(input, on_samples, on_fault)?;
                Ok(Capture { rate: stream.rate, _stream: Box::new(stream) })
            }
            Self::Cpal(host) => {
                // A stream on the default device is told when another becomes the default.
                let follows_default = input.is_default && !is_chosen;
                let default = if follows_default { host.default_input_device() } else { None };
                let is_it = |device: &cpal::Device| device.id().is_ok_and(|id| id.to_string() == input.id);
                let device = default.filter(is_it).or_else(|| host.input_devices().ok()?.find(is_it));
                let device = device.ok_or(Fault::NoneFound)?;
                let config = device.default_input_config()?;
                let stream = device::capture(&device, &config, on_samples, move |error| on_fault(error.into()))?;
                Ok(Capture { rate: config.sample_rate(), _stream: Box::new(stream) })
            }
        }
    }
}

fn list_with_cpal(host: &cpal::Host) -> Vec<InputDevice> {
    let describe = |device: cpal::Device, is_default: bool| {
        let id = device.id().ok()?.to_string();
        let name = device.description().map_or_else(|_| id.clone(), |description| description.name().to_owned());
        Some(InputDevice { kind: kind_by_name(&id, &name), id, name, is_default })
    };
    let default = host.default_input_device().and_then(|device| describe(device, true));
    let others = host.input_devices().into_iter().flatten().filter_map(|device| describe(device, false));
    let others = others.filter(|device| default.as_ref().is_none_or(|default| default.id != device.id));
    default.clone().into_iter().chain(others).collect()
}

fn kind_by_name(id: &str, name: &str) -> InputKind {
    let name = name.to_lowercase();
    let is_playback = id.ends_with(".monitor") || PLAYBACK_NAMES.iter().any(|known| name.contains(known));
    if is_playback { InputKind::Playback } else { InputKind::Microphone }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn device(id: &str, kind: InputKind, is_default: bool) -> InputDevice {
        InputDevice { id: id.into(), name: id.into(), kind, is_default }
    }

    #[test]
    fn the_speakers_sound_is_listened_to_only_when_it_is_picked() {
        let devices = [
            device("monitor", InputKind::Playback, true),
            device("jack", InputKind::EmptyJack, false),
            device("usb", InputKind::Microphone, false),
        ];
        assert_eq!(choose(&devices, None), Ok(&devices[2]));
        assert_eq!(choose(&devices[..2], None), Err(Fault::OnlyPlayback));
        assert_eq!(choose(&devices[..2], Some("usb")), Err(Fault::ChosenUnplugged));
        assert_eq!(choose(&[], None), Err(Fault::NoneFound));
        assert!(choose(&devices, Some("monitor")).unwrap().title().starts_with("Speakers' sound"));
    }

    #[test]
    fn windows_loopback_inputs_are_known_by_name() {
        assert_eq!(kind_by_name("wasapi:1", "Stereo Mix (Realtek(R) Audio)"), InputKind::Playback);
        assert_eq!(kind_by_name("wasapi:2", "Microphone (Studio Monitor)"), InputKind::Microphone);
    }
}
