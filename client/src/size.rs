//! The size of the window and of its text, which are remembered once they have settled.

use std::time::{Duration, Instant};

use eframe::egui::{Context, Vec2, vec2};

use crate::settings::{Settings, SettingsFile};

/// The smallest size of the window, in points. The cards are laid out to fit it.
pub const MIN_SIZE: Vec2 = vec2(800.0, 600.0);
const ZOOMS: [f32; 2] = [0.5, 3.0];
const LARGEST: f32 = 8192.0;
const SETTLING_TIME: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Size {
    /// The window's latest size and zoom, and when they last changed.
    seen: Option<(([u16; 2], u16), Instant)>,
}

pub fn of_window(settings: &Settings) -> Vec2 {
    Vec2::from(settings.window.map(f32::from)).clamp(MIN_SIZE, Vec2::splat(LARGEST))
}

pub fn zoom(settings: &Settings) -> f32 {
    (f32::from(settings.zoom) / 100.0).clamp(ZOOMS[0], ZOOMS[1])
}

impl Size {
    pub fn follow(&mut self, context: &Context, settings: &mut SettingsFile) {
        let zoom = context.zoom_factor();
        let size = context.content_rect().size() * context.zoom_factor();
        let allowed = zoom.clamp(ZOOMS[0], (size / MIN_SIZE).min_elem().clamp(1.0, ZOOMS[1]));
        if (allowed - zoom).abs() > 0.01 {
            return context.set_zoom_factor(allowed);
        }
        let fills_screen =
            context.input(|it| [it.viewport().fullscreen, it.viewport().maximized].contains(&Some(true)));
        let window =
            if fills_screen { settings.get().window } else { [size.x, size.y].map(|side| side.round() as u16) };
        let now = (window, (100.0 * zoom).round() as u16);
        self.seen.take_if(|(seen, _)| *seen != now);
        if self.seen.get_or_insert((now, Instant::now())).1.elapsed() > SETTLING_TIME {
            settings.set(|settings| &mut settings.window, &now.0);
            settings.set(|settings| &mut settings.zoom, &now.1);
        }
    }
}
