//! Opening a window, and saying plainly why one cannot be opened.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::anyhow;
use eframe::egui::{self, ViewportBuilder, ViewportCommand};
use eframe::egui_wgpu::{WgpuSetup, WgpuSetupCreateNew};
use eframe::wgpu;

/// The largest texture side, in texels, that the graphics device is asked to support. It is enough for a window on the
/// largest screen.
const MAX_TEXELS: u32 = 8192;

/// Why a window has closed.
#[derive(PartialEq)]
pub enum Ending {
    Closed,
    /// Its graphics device was lost, as when a driver restarts or a card is unplugged. A new window may work.
    DeviceLost,
}

/// An app whose window closes if its graphics device is lost.
struct Watched<A> {
    app: A,
    is_lost: Arc<AtomicBool>,
}

impl<A: eframe::App> eframe::App for Watched<A> {
    fn logic(&mut self, context: &egui::Context, frame: &mut eframe::Frame) {
        if self.is_lost.load(Relaxed) {
            context.send_viewport_cmd(ViewportCommand::Close);
        } else {
            self.app.logic(context, frame);
        }
    }

    fn raw_input_hook(&mut self, context: &egui::Context, input: &mut egui::RawInput) {
        self.app.raw_input_hook(context, input);
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        if !self.is_lost.load(Relaxed) {
            self.app.ui(ui, frame);
        }
    }

    fn on_exit(&mut self) {
        if !self.is_lost.load(Relaxed) {
            self.app.on_exit();
        }
    }
}

/// Returns window options that ask the graphics device only for the limits that the 3D scene needs. eframe's default
/// limits would rule out weak graphics cards.
fn options(viewport: ViewportBuilder) -> eframe::NativeOptions {
    let device_descriptor = Arc::new(|adapter: &wgpu::Adapter| {
        let max_texture_dimension_2d = adapter.limits().max_texture_dimension_2d.min(MAX_TEXELS);
        let required_limits = wgpu::Limits { max_texture_dimension_2d, ..wgpu::Limits::downlevel_webgl2_defaults() };
        wgpu::DeviceDescriptor { required_limits, ..Default::default() }
    });
    let mut options = eframe::NativeOptions { viewport: viewport.with_app_id("courtyard"), ..Default::default() };
    options.wgpu_options.wgpu_setup =
        WgpuSetup::CreateNew(WgpuSetupCreateNew { device_descriptor, ..WgpuSetupCreateNew::without_display_handle() });
    options
}

/// Opens a window, and returns when it has closed.
pub fn run<A: eframe::App>(
    viewport: ViewportBuilder,
    create: impl FnOnce(&eframe::CreationContext) -> A,
) -> anyhow::Result<Ending> {
    let is_lost = Arc::new(AtomicBool::new(false));
    // A missing system library makes the windowing code panic, which is no fault of ours to report.
    let usual_hook = Cell::new(Some(panic::take_hook()));
    let restore_hook = || {
        if let Some(hook) = usual_hook.take() {
            panic::set_hook(hook);
        }
    };
    panic::set_hook(Box::new(|_| {}));
    let create: eframe::AppCreator = Box::new(|creation| {
        restore_hook();
        if let Some(graphics) = &creation.wgpu_render_state {
            let is_lost = is_lost.clone();
            graphics.device.set_device_lost_callback(move |_, _| is_lost.store(true, Relaxed));
        }
        courtyard::theme::install(&creation.egui_ctx);
        Ok(Box::new(Watched { app: create(creation), is_lost: is_lost.clone() }))
    });
    let ran = panic::catch_unwind(AssertUnwindSafe(|| eframe::run_native("Courtyard", options(viewport), create)));
    restore_hook();
    match ran {
        // egui panics if it paints before it has closed.
        _ if is_lost.load(Relaxed) => Ok(Ending::DeviceLost),
        Ok(Ok(())) => Ok(Ending::Closed),
        Ok(Err(eframe::Error::Wgpu(error))) => Err(anyhow!(
            "no usable graphics adapter; install or update a Vulkan, Metal, DirectX 12 or OpenGL driver ({error})"
        )),
        Ok(Err(error)) => {
            // Its text begins with a place in the windowing library's source.
            let error = error.to_string();
            let cause = error.rsplit(": ").next().unwrap_or_default().trim_end_matches('.');
            Err(anyhow!("there is no display to open a window on: {cause}. courtyard-bot needs none"))
        }
        Err(fault) => {
            let cause = fault.downcast_ref::<String>().map(String::as_str).or(fault.downcast_ref::<&str>().copied());
            Err(anyhow!("the window failed: {}", cause.unwrap_or("no cause was given")))
        }
    }
}
