//! Opening a window, and saying plainly why one cannot be opened.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use anyhow::anyhow;
use eframe::egui::ViewportBuilder;

/// Returns when the window has closed.
pub fn run<A: eframe::App>(
    viewport: ViewportBuilder,
    create: impl FnOnce(&eframe::CreationContext) -> A,
) -> anyhow::Result<()> {
    let options = eframe::NativeOptions { viewport: viewport.with_app_id("courtyard"), ..Default::default() };
    // A missing system library makes the windowing code panic, which is no fault of ours to report.
    let usual_hook = Cell::new(Some(panic::take_hook()));
    let restore_hook = || usual_hook.take().into_iter().for_each(panic::set_hook);
    panic::set_hook(Box::new(|_| {}));
    let create: eframe::AppCreator = Box::new(|creation| {
        restore_hook();
        courtyard::theme::install(&creation.egui_ctx);
        Ok(Box::new(create(creation)))
    });
    let ran = panic::catch_unwind(AssertUnwindSafe(|| eframe::run_native("Courtyard", options, create)));
    restore_hook();
    match ran {
        Ok(Ok(())) => Ok(()),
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
