//! Reads whichever gamepad was last touched. Gamepads may be plugged in or out at any time, and there may be none.

use std::time::{Duration, SystemTime};

use eframe::egui::{Context, Event};
use gilrs::{Axis, EventType, GamepadId, Gilrs, GilrsBuilder};
use glam::Vec2;

use super::pad::{HOLDS, POINTER, Pad};
use super::{Controls, Cursor};

/// The age beyond which a gamepad's queued button press is ignored, since so old a press was made while the window was
/// hidden.
const STALE: Duration = Duration::from_secs(1);
const DISCOVERY_TIME: Duration = Duration::from_millis(200);

pub struct Gamepad {
    devices: Option<Gilrs>,
    in_use: Option<GamepadId>,
    is_pointing: bool,
    is_signalling: bool,
    pub cursor: Cursor,
}

impl Gamepad {
    pub fn open() -> Self {
        let devices = GilrsBuilder::new().with_force_feedback(false).build();
        let devices = devices.inspect_err(|error| tracing::info!("no gamepads: {error}")).ok();
        Self { devices, in_use: None, is_pointing: false, is_signalling: false, cursor: Cursor::default() }
    }

    /// Lists the gamepads' names. It takes a moment, since macOS lists one only after its connection event has been
    /// read.
    pub fn names(mut self) -> Vec<String> {
        std::thread::sleep(DISCOVERY_TIME);
        if let Some(devices) = &mut self.devices {
            while devices.next_event().is_some() {}
        }
        self.devices.iter().flat_map(Gilrs::gamepads).map(|(_, device)| device.name().into()).collect()
    }

    /// Returns whether the person is using a gamepad that is still plugged in.
    pub fn is_in_use(&self) -> bool {
        self.in_use.is_some()
    }

    /// Reads the gamepad's controls, and moves the on-screen pointer if the gamepad is steering it. Call it in every
    /// frame.
    pub fn read(&mut self, context: &Context, is_luring: bool) -> Controls {
        // The person has gone back to the keyboard, until they touch a gamepad again.
        if context.input(|input| input.events.iter().any(|event| matches!(event, Event::Key { pressed: true, .. }))) {
            self.in_use = None;
            self.is_pointing = false;
        }
        let controls = self.read_device(context.input(|input| input.focused), is_luring);
        self.is_signalling = controls.is_signalling;
        self.cursor.steer(context, controls.pointing);
        controls
    }

    /// Reads the sticks and buttons of the gamepad in use. A gamepad's input reaches every program at once, so it is
    /// ignored unless the window has the focus.
    fn read_device(&mut self, has_focus: bool, is_luring: bool) -> Controls {
        let Some(devices) = &mut self.devices else { return Controls::default() };
        let mut pressed = Vec::new();
        while let Some(event) = devices.next_event() {
            let is_fresh = SystemTime::now().duration_since(event.time).unwrap_or_default() < STALE;
            match event.event {
                EventType::ButtonPressed(button, _) if is_fresh => pressed.push(button),
                EventType::AxisChanged(_, value, _) if value.abs() > 0.5 => {}
                _ => continue,
            }
            self.in_use = Some(event.id);
        }
        let device = self.in_use.and_then(|id| devices.connected_gamepad(id));
        self.in_use = device.map(|device| device.id());
        if !has_focus {
            return Controls::default();
        }
        let Some(device) = device else { return Controls::default() };
        let stick = |x, y| Vec2::new(device.value(x), device.value(y));
        let held = HOLDS.into_iter().filter(|&button| device.is_pressed(button)).collect();
        let left = stick(Axis::LeftStickX, Axis::LeftStickY);
        let right = stick(Axis::RightStickX, Axis::RightStickY);
        self.is_pointing ^= pressed.contains(&POINTER);
        Pad { left, right, held, pressed, is_pointing: self.is_pointing, was_signalling: self.is_signalling }
            .controls(is_luring)
    }
}
