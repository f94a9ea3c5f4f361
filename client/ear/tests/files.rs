//! Tests of reading sound files, whole and damaged.

use courtyard_ear::Recording;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const SAMPLES: [f32; 4] = [0.0, 0.5, -0.25, 0.125];

fn chunk(name: &[u8], body: &[u8]) -> Vec<u8> {
    [name, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

/// A WAV file at 16 kHz, with `extra` bytes after the usual sixteen of its format.
fn wav(tag: u16, channels: u16, bits: u16, extra: usize, data: &[u8]) -> Vec<u8> {
    let block = channels * bits / 8;
    let rates = [16_000, 16_000 * u32::from(block)].map(u32::to_le_bytes).concat();
    let format = [
        [tag, channels].map(u16::to_le_bytes).concat(),
        rates,
        [block, bits].map(u16::to_le_bytes).concat(),
        vec![0; extra],
    ];
    chunk(
        b"RIFF",
        &[&b"WAVE"[..], &chunk(b"fmt ", &format.concat()), &chunk(b"note", b"odd"), &chunk(b"data", data)].concat(),
    )
}

fn pcm(bytes: usize) -> Vec<u8> {
    SAMPLES.iter().flat_map(|sample| ((sample * 2f32.powi(31)) as i32).to_le_bytes()[4 - bytes..].to_vec()).collect()
}

fn read(bytes: &[u8]) -> Result<Vec<f32>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Recording::read(file.path()).map(|sound| sound.samples().to_vec()).map_err(|error| error.to_string())
}

fn overwritten(mut file: Vec<u8>, at: usize, number: u32) -> Vec<u8> {
    file[at..at + 4].copy_from_slice(&number.to_le_bytes());
    file
}

#[test]
fn every_sample_format_gives_the_same_sound() {
    let stereo: Vec<u8> = SAMPLES.iter().flat_map(|sample| [2.0 * sample, 0.0]).flat_map(f32::to_le_bytes).collect();
    for file in [
        wav(1, 1, 8, 0, &pcm(1).iter().map(|byte| byte ^ 128).collect::<Vec<_>>()),
        wav(1, 1, 16, 0, &pcm(2)),
        wav(1, 1, 24, 2, &pcm(3)),
        wav(1, 1, 32, 4, &pcm(4)),
        wav(3, 2, 32, 2, &stereo),
        wav(3, 1, 64, 0, &SAMPLES.map(|sample| f64::from(sample).to_le_bytes()).concat()),
    ] {
        assert_eq!(read(&file), Ok(SAMPLES.into()));
    }
    let mu_law = read(&wav(7, 1, 8, 4, &[0xff, 0x8f, 0x1f])).unwrap();
    assert!(mu_law.iter().zip(SAMPLES).all(|(read, sample)| (read - sample).abs() < 0.02), "{mu_law:?}");
}

#[test]
fn misstated_lengths_are_forgiven() {
    let file = wav(1, 1, 16, 0, &pcm(2));
    let data_length = file.len() - pcm(2).len() - 4;
    for (at, length) in [(4, 0), (4, 36), (4, u32::MAX), (data_length, 0), (data_length, u32::MAX)] {
        assert_eq!(read(&overwritten(file.clone(), at, length)), Ok(SAMPLES.into()), "{length} at byte {at}");
    }
}

#[test]
fn an_unreadable_file_is_named_with_the_cause() {
    let sound = wav(1, 1, 16, 0, &pcm(2));
    for (bytes, cause) in [
        (b"Not sound, but a note about some.".to_vec(), "not WAV"),
        (Vec::new(), "empty"),
        (wav(1, 1, 16, 0, &[]), "no sound"),
        (overwritten(sound, 24, 50), "50 Hz"),
    ] {
        let error = read(&bytes).unwrap_err();
        assert!(error.contains(cause) && error.contains(".tmp"), "{error}");
    }
    let folder = tempfile::tempdir().unwrap();
    assert!(Recording::read(folder.path()).unwrap_err().to_string().contains("not a file"));
}

#[test]
fn a_damaged_header_gives_sound_or_an_error() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..300 {
        let mut file = wav(1, 2, 16, 2, &pcm(2).repeat(50));
        file[random.random_range(0..60)] = [0, 1, 255, random.random()][random.random_range(0..4)];
        assert!(read(&file).ok().is_none_or(|samples| samples.iter().all(|sample| sample.is_finite())));
    }
}

/// Reads one of the sample files, each of which holds 0.3 s of a 440 Hz tone at an eighth of full scale. `sounds/make`
/// makes them.
fn sample_file(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/sounds/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn a_phones_m4a_is_read() {
    for name in ["aac.m4a", "alac.m4a", "video.mp4"] {
        let samples = read(&sample_file(name)).unwrap();
        assert!((4_800..6_400).contains(&samples.len()), "{name} has {} samples", samples.len());
        let middle = &samples[1_600..3_200];
        let cycles = middle.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
        let level = (middle.iter().map(|sample| sample * sample).sum::<f32>() / middle.len() as f32).sqrt();
        assert!((43..=45).contains(&cycles) && (0.055..0.1).contains(&level), "{name}: {cycles} cycles, at {level}");
    }
}

/// Returns the file with the first occurrence of `from` replaced by `to`.
fn patched(mut file: Vec<u8>, from: &[u8], to: &[u8]) -> Vec<u8> {
    let at = file.windows(from.len()).position(|window| window == from).unwrap();
    file[at..at + to.len()].copy_from_slice(to);
    file
}

#[test]
fn a_format_that_cannot_be_read_is_named_with_a_command_to_convert_it() {
    // The decoder's configuration, changed from AAC-LC at 44.1 kHz to the same with spectral band replication.
    let he_aac = patched(sample_file("aac.m4a"), &[0x12, 0x08, 0x56, 0xe5, 0x00], &[0x2b, 0x8a, 0x08, 0x00, 0x00]);
    for (file, name) in [
        (sample_file("opus.ogg"), "is Opus"),
        (sample_file("opus.webm"), "is Opus"),
        (patched(sample_file("aac.m4a"), b"mp4a", b"samr"), "is AMR"),
        ([&b"#!AMR\n"[..], &[0x3c; 320]].concat(), "is AMR"),
        (he_aac, "is HE-AAC"),
        (wav(0x31, 1, 8, 2, &[0; 65]), "is not WAV"),
    ] {
        let error = read(&file).unwrap_err();
        assert!(error.contains(name) && error.contains("ffmpeg -i \"") && error.ends_with(".wav\""), "{error}");
    }
}

#[test]
fn a_damaged_m4a_gives_sound_or_an_error() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for whole in ["aac.m4a", "alac.m4a"].map(sample_file) {
        let error = read(&whole[..whole.len() / 2]).unwrap_err();
        assert!(error.contains("cut short"), "{error}");
        let index = whole.windows(4).position(|tag| tag == b"moov").unwrap();
        for at in index..whole.len() {
            let mut file = whole.clone();
            file[at] = [0, 127, 255, random.random()][random.random_range(0..4)];
            assert!(read(&file).ok().is_none_or(|samples| samples.iter().all(|sample| sample.is_finite())), "{at}");
        }
    }
}
