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
