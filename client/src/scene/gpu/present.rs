//! Puts the picture in the window. egui could show it as an image, but on a software renderer egui's
//! shader costs as much as drawing the whole scene.

use eframe::{egui, egui_wgpu, wgpu};

pub struct Present {
    pub(super) pipeline: wgpu::RenderPipeline,
    pub(super) frame: wgpu::BindGroup,
    pub(super) picture: wgpu::BindGroup,
}

impl egui_wgpu::CallbackTrait for Present {
    fn paint(
        &self,
        _: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        _: &egui_wgpu::CallbackResources,
    ) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.frame, &[]);
        pass.set_bind_group(1, &self.picture, &[]);
        pass.draw(0..3, 0..1);
    }
}
