//! Repairs WAV headers before decoding.
//!
//! Real files often misstate a length, and Symphonia 0.6 is strict. It refuses a RIFF length that is shorter than the
//! chunks inside, reads a data length of 0 as no sound, and takes a format chunk only in a few exact sizes.

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const A_LAW: u16 = 6;
const MU_LAW: u16 = 7;

/// Rebuilds a WAV file with only its format and data chunks, and true lengths. None if it is no WAV file.
pub(crate) fn repaired(file: &[u8]) -> Option<Vec<u8>> {
    let mut rest = file.strip_prefix(b"RIFF")?.get(4..)?.strip_prefix(b"WAVE")?;
    let mut format = None;
    let data = loop {
        let (name, after_name) = rest.split_first_chunk::<4>()?;
        let (length, body) = after_name.split_first_chunk::<4>()?;
        let length = u32::from_le_bytes(*length) as usize;
        match name {
            // A recorder that was killed, or wrote to a pipe, leaves the length as 0 or too large.
            b"data" if length == 0 => break body,
            b"data" => break &body[..length.min(body.len())],
            b"fmt " => format = Some(body.get(..length)?.to_vec()),
            _ => {}
        }
        rest = body.get(length.checked_next_multiple_of(2)?..)?;
    };

    let mut format = format?;
    match u16::from_le_bytes(*format.first_chunk()?) {
        PCM | FLOAT => format.truncate(16),
        A_LAW | MU_LAW => format = [format.get(..16)?, &[0, 0]].concat(),
        _ => {}
    }
    let chunk =
        |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat();
    Some(chunk(b"RIFF", &[b"WAVE".as_slice(), &chunk(b"fmt ", &format), &chunk(b"data", data)].concat()))
}
