//! Helpers for writing and choosing colours.

use glam::Vec3;

/// A colour from its `0xRRGGBB` form. Colours stay in sRGB until a shader lights them.
pub(super) const fn rgb(hex: u32) -> Vec3 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Vec3::new(red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0)
}

/// Picks one of the choices by an id. Neighbouring ids get different ones.
pub(super) fn pick<T: Copy>(choices: &[T], id: u64) -> T {
    choices[(id % choices.len() as u64) as usize]
}
