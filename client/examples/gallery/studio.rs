//! Takes pictures of the scene with no display.

use std::time::{Duration, Instant};

use courtyard::scene::{Scene, View};
use courtyard_protocol::{Map, Rig};
use eframe::{egui, egui_wgpu};
use egui_kittest::Harness;
use egui_kittest::wgpu::{WgpuTestRenderer, create_render_state};
use image::{RgbaImage, imageops};

pub struct Shot {
    pub caption: String,
    pub view: View,
}

pub struct Studio {
    harness: Harness<'static, (Scene, Option<Shot>)>,
}

impl Studio {
    pub fn new(map: &Map, rig: &Rig) -> Self {
        let setup = egui_wgpu::WgpuSetupCreateNew::without_display_handle();
        let render_state = create_render_state(setup.into(), Default::default());
        let started = Instant::now();
        let scene = Scene::new(&render_state, map, rig);
        println!("{}: the scene took {:.0?} to make", render_state.adapter.get_info().name, started.elapsed());
        let builder = Harness::builder().renderer(WgpuTestRenderer::from_render_state(render_state));
        Self { harness: builder.build_ui_state(paint, (scene, None)) }
    }

    /// A contact sheet, filled row by row with pictures of this size.
    pub fn sheet(&mut self, size: [u32; 2], columns: u32, shots: Vec<Shot>) -> anyhow::Result<RgbaImage> {
        let [width, height] = size;
        let mut sheet = RgbaImage::new(width * columns, height * (shots.len() as u32).div_ceil(columns));
        self.harness.set_size(egui::vec2(width as f32, height as f32));
        for (shot, index) in shots.into_iter().zip(0..) {
            self.harness.state_mut().1 = Some(shot);
            let x = index % columns * width;
            let y = index / columns * height;
            imageops::replace(&mut sheet, &self.take()?, x.into(), y.into());
        }
        Ok(sheet)
    }

    /// The mean time to draw the last shot again and read it back.
    pub fn frame_time(&mut self) -> anyhow::Result<Duration> {
        const FRAMES: u32 = 20;
        let started = Instant::now();
        for _ in 0..FRAMES {
            self.take()?;
        }
        Ok(started.elapsed() / FRAMES)
    }

    fn take(&mut self) -> anyhow::Result<RgbaImage> {
        self.harness.step();
        self.harness.render().map_err(anyhow::Error::msg)
    }
}

fn paint(ui: &mut egui::Ui, (scene, shot): &mut (Scene, Option<Shot>)) {
    if let Some(Shot { caption, view }) = shot {
        let rect = ui.ctx().content_rect();
        ui.set_clip_rect(rect);
        scene.paint(ui, rect, view);
        let corner = rect.left_bottom() + egui::vec2(6.0, -4.0);
        ui.painter().text(corner, egui::Align2::LEFT_BOTTOM, caption, Default::default(), egui::Color32::BLACK);
    }
}
