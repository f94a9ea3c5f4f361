//! Each page of the mind panel at its narrowest, for a made-up dog and for a crowded one.

#[path = "../../tests/mind/sample.rs"]
mod sample;

use courtyard::mind::Panel;
use courtyard::theme;
use eframe::egui;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use image::{RgbaImage, imageops};

const PAGES: [&str; 6] = ["Now", "Percepts", "Actions", "Tricks", "Curves", "Owner"];
const WIDTH: u16 = 335;
const HEIGHT: u16 = 600;

pub fn sheet() -> anyhow::Result<RgbaImage> {
    let mut sheet = RgbaImage::new(u32::from(WIDTH) * PAGES.len() as u32, 2 * u32::from(HEIGHT));
    for (row, extra) in [(0, 0), (1, 30)] {
        let mut panel = Panel::default();
        let subject = sample::subject();
        let findings = sample::findings(extra);
        let mut harness = Harness::builder().with_size([WIDTH, HEIGHT].map(f32::from)).wgpu().build_ui(|ui| {
            let rect = ui.ctx().content_rect();
            ui.set_clip_rect(rect);
            ui.painter().rect_filled(rect, 0, theme::CREAM);
            panel.show(&mut ui.new_child(egui::UiBuilder::new().max_rect(rect)), &subject, &findings);
        });
        theme::install(&harness.ctx);
        harness.run_steps(3);
        for (column, page) in (0..).zip(PAGES) {
            harness.get_by_label(page).click();
            harness.remove_cursor();
            harness.run_steps(4);
            let picture = harness.render().map_err(anyhow::Error::msg)?;
            imageops::replace(&mut sheet, &picture, column * i64::from(WIDTH), row * i64::from(HEIGHT));
        }
    }
    Ok(sheet)
}
