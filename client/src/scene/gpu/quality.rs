//! The high and low graphics settings, for a graphics card and a software renderer, and the choice between them.

use std::sync::LazyLock;

use eframe::wgpu;

#[derive(Clone, Copy)]
pub(super) struct Quality {
    pub samples: u32,
    /// The most pixels that are rendered. A larger picture is drawn with this many and stretched.
    pub max_pixels: f32,
    pub soft_shadows: bool,
    pub prop_shadow_texels: u32,
    pub figure_shadow_texels: u32,
    /// The distance within which figures cast shadows, in metres from what the camera looks at.
    pub figure_shadow_reach: f32,
    /// Whether figures are lit at each pixel, and not only at their vertices.
    pub fine_light: bool,
    /// The size of a near figure's triangles, as a multiple of their size at full detail.
    pub coarseness: f32,
    /// How far a figure's level of detail may stray from its true shape, in pixels.
    pub error_pixels: f32,
    /// The distance within which grass and flowers are drawn.
    pub undergrowth_metres: f32,
}

impl Quality {
    const GRAPHICS_CARD: Self = Self {
        samples: 4,
        max_pixels: 3840.0 * 2400.0,
        soft_shadows: true,
        prop_shadow_texels: 2048,
        figure_shadow_texels: 2048,
        figure_shadow_reach: 11.0,
        fine_light: true,
        coarseness: 0.8,
        error_pixels: 0.4,
        undergrowth_metres: 60.0,
    };
    const SOFTWARE: Self = Self {
        samples: 1,
        max_pixels: 1280.0 * 800.0,
        soft_shadows: false,
        prop_shadow_texels: 2048,
        figure_shadow_texels: 768,
        figure_shadow_reach: 6.0,
        fine_light: false,
        coarseness: 1.45,
        error_pixels: 1.5,
        undergrowth_metres: 22.0,
    };

    pub fn of(adapter: &wgpu::Adapter) -> Self {
        if is_low(adapter) { Self::SOFTWARE } else { Self::GRAPHICS_CARD }
    }
}

/// Whether to use the low graphics setting. It is chosen for a software renderer, unless `COURTYARD_GRAPHICS` is `high`
/// or `low`.
pub fn is_low(adapter: &wgpu::Adapter) -> bool {
    static ASKED: LazyLock<Option<bool>> = LazyLock::new(|| {
        let setting = std::env::var_os("COURTYARD_GRAPHICS").unwrap_or_default();
        asks_for_low(&setting.to_string_lossy()).inspect_err(|fault| eprintln!("courtyard: {fault}")).ok().flatten()
    });
    ASKED.unwrap_or_else(|| adapter.get_info().device_type == wgpu::DeviceType::Cpu)
}

fn asks_for_low(setting: &str) -> Result<Option<bool>, String> {
    match setting.trim().to_lowercase().as_str() {
        "" => Ok(None),
        "high" => Ok(Some(false)),
        "low" => Ok(Some(true)),
        _ => Err(format!("COURTYARD_GRAPHICS is ignored: it must be high or low, not {setting:?}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_setting_is_read_in_any_case_and_a_wrong_one_is_named() {
        assert_eq!(["", "HIGH", " Low "].map(asks_for_low), [Ok(None), Ok(Some(false)), Ok(Some(true))]);
        assert!(asks_for_low("Medium").unwrap_err().contains("Medium"));
    }
}
