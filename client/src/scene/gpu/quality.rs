//! How much to ask of the graphics device.

use eframe::wgpu;

#[derive(Clone, Copy)]
pub(super) struct Quality {
    pub samples: u32,
    /// A larger picture is drawn at this size and stretched.
    pub most_pixels: f32,
    pub soft_shadows: bool,
    pub prop_shadow_texels: u32,
    pub figure_shadow_texels: u32,
    /// Figures cast shadows within this many metres of what the camera looks at.
    pub figure_shadow_reach: f32,
    /// The size of a near figure's facets, against their size at full detail.
    pub coarseness: f32,
    /// Beyond this distance, a figure is drawn with larger facets still.
    pub near_metres: f32,
    /// Grass and flowers are drawn within this distance.
    pub undergrowth_metres: f32,
}

impl Quality {
    const GRAPHICS_CARD: Self = Self {
        samples: 4,
        most_pixels: 3840.0 * 2400.0,
        soft_shadows: true,
        prop_shadow_texels: 2048,
        figure_shadow_texels: 2048,
        figure_shadow_reach: 11.0,
        coarseness: 0.8,
        near_metres: 12.0,
        undergrowth_metres: 60.0,
    };
    const SOFTWARE: Self = Self {
        samples: 1,
        most_pixels: 1280.0 * 800.0,
        soft_shadows: false,
        prop_shadow_texels: 2048,
        figure_shadow_texels: 768,
        figure_shadow_reach: 6.0,
        coarseness: 1.45,
        near_metres: 6.0,
        undergrowth_metres: 22.0,
    };

    /// What suits the adapter, unless `COURTYARD_GRAPHICS` is `high` or `low`.
    pub fn of(adapter: &wgpu::Adapter) -> Self {
        match std::env::var("COURTYARD_GRAPHICS").as_deref() {
            Ok("high") => Self::GRAPHICS_CARD,
            Ok("low") => Self::SOFTWARE,
            _ if adapter.get_info().device_type == wgpu::DeviceType::Cpu => Self::SOFTWARE,
            _ => Self::GRAPHICS_CARD,
        }
    }
}
