use std::f32::consts::PI;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

const BANDS: usize = 26;
const STEPS_PER_DB: f32 = 32.0;

/// Ten milliseconds of sound, in layout 1: the orthonormal DCT-II of 26 mel band levels in dB, in
/// steps of 1/32 dB.
///
/// Nothing is normalised or dropped, so a listener can recover the band levels and treat noise and loudness as it
/// likes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cepstrum(pub [i16; BANDS]);

/// The DCT matrix. Row `k` holds the weight of each band in coefficient `k`.
static DCT: LazyLock<[[f32; BANDS]; BANDS]> = LazyLock::new(|| {
    std::array::from_fn(|k| {
        let scale = (if k == 0 { 1.0 } else { 2.0 } / BANDS as f32).sqrt();
        std::array::from_fn(|band| scale * (PI * k as f32 * (band as f32 + 0.5) / BANDS as f32).cos())
    })
});

impl Cepstrum {
    /// The number of mel bands, which is also the number of coefficients.
    pub const BANDS: usize = BANDS;

    /// The seconds from one cepstrum to the next.
    pub const SECONDS: f32 = 0.01;

    /// The cepstrum of these band levels, in dB.
    pub fn from_levels(levels: &[f32; BANDS]) -> Self {
        Self(DCT.map(|row| {
            let sum: f32 = row.iter().zip(levels).map(|(weight, level)| weight * level).sum();
            (sum * STEPS_PER_DB).round() as i16
        }))
    }

    /// The band levels, in dB.
    pub fn levels(&self) -> [f32; BANDS] {
        let mut levels = [0.0; BANDS];
        for (row, &coefficient) in DCT.iter().zip(&self.0) {
            let decibels = f32::from(coefficient) / STEPS_PER_DB;
            for (level, weight) in levels.iter_mut().zip(row) {
                *level += weight * decibels;
            }
        }
        levels
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_survive_the_round_trip() {
        let levels = std::array::from_fn(|band| -120.0 + (band * 37 % 26) as f32 * 5.0);
        let back = Cepstrum::from_levels(&levels).levels();
        for (sent, received) in levels.iter().zip(back) {
            assert!((sent - received).abs() < 0.05, "{sent} came back as {received}");
        }
    }
}
