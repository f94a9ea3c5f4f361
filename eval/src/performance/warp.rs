//! Benchmarks one dynamic time warping (DTW) of two words, beside the Python library dtaidistance.

use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, ensure};
use courtyard_brain::hearing::encoder::EMBEDDING;
use courtyard_brain::internal::Specimen;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::report::{Figure, Report, Target};

const FRAMES: usize = 50;
/// How many random words are generated. The warping of every pair of them is timed. It must match `tests/peer/warp.py`.
const WORDS: usize = 32;
const PAIRS: usize = WORDS * (WORDS - 1) / 2;
const ROUNDS: usize = 300;

fn ours() -> f64 {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut vector = |_| {
        let parts: [f32; EMBEDDING] = std::array::from_fn(|_| random.random_range(-1.0..1.0));
        let length = parts.iter().map(|part| part * part).sum::<f32>().sqrt();
        parts.map(|part| part / length)
    };
    let words = [(); WORDS].map(|()| Specimen::new(&Vec::from_iter((0..FRAMES).map(&mut vector))));
    let round = |_| {
        let began = Instant::now();
        for (index, word) in words.iter().enumerate() {
            for other in &words[..index] {
                black_box(black_box(word).distance(other));
            }
        }
        began.elapsed().as_secs_f64() * 1e6 / PAIRS as f64
    };
    (0..ROUNDS).map(round).fold(f64::INFINITY, f64::min)
}

fn theirs(folder: &Path) -> anyhow::Result<f64> {
    let python = folder.join("venv/bin/python");
    let run =
        Command::new(&python).arg(folder.join("warp.py")).args([FRAMES, EMBEDDING].map(|it| it.to_string())).output();
    let output = run.with_context(|| format!("cannot start {}; tests/peer/run installs it", python.display()))?;
    ensure!(output.status.success(), "warp.py failed: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().parse().context("warp.py printed no number")
}

pub fn measure(peer: Option<&Path>) -> anyhow::Result<Report> {
    let ours = ours();
    let theirs = peer.map(theirs).transpose()?;
    Ok(Report(vec![
        Figure::one("dtw_us", Some(ours), Target::None).of(PAIRS),
        Figure::one("dtaidistance_us", theirs, Target::None).of(PAIRS),
        Figure::one("ratio", theirs.map(|theirs| ours / theirs), Target::AtMost(0.25)),
    ]))
}
