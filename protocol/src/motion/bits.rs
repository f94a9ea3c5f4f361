//! Numbers of any length, in a stream of bits. Each byte is filled from its lowest bit.

const USUAL_BYTES: usize = 512;
pub(super) const MAX_BITS: u32 = 56;

/// Up to 56 bits, lowest first, with their count in the highest byte.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bits(u64);

impl Bits {
    #[inline]
    pub(super) fn new(bits: u64, count: u32) -> Self {
        Self(bits | u64::from(count) << MAX_BITS)
    }

    #[inline]
    pub(super) fn flag(is_set: bool) -> Self {
        Self::new(is_set.into(), 1)
    }

    /// An exponential Golomb code, which is shortest for numbers of up to `order` bits. The number must be under 2²⁴.
    #[inline]
    pub(super) fn number(number: u32, order: u32) -> Self {
        let shifted = u64::from(number) + (1 << order);
        let length = (shifted | 1).ilog2();
        let zeros = length - order;
        Self::new(((shifted - (1 << length)) << 1 | 1) << zeros, zeros + 1 + length)
    }

    /// Encodes a signed change: a flag for whether it is nonzero, and if so an exponential Golomb code in which 0, 1,
    /// 2, 3 stand for 1, -1, 2, -2, and so on.
    pub(super) fn change(change: i16, order: u32) -> Self {
        match u32::from(change.unsigned_abs()).checked_sub(1) {
            None => Self::flag(false),
            Some(size) => Self::flag(true).then(Self::number(2 * size + u32::from(change < 0), order)),
        }
    }

    /// Appends more bits. The two together must fit in one [`Bits`].
    #[inline]
    pub(super) fn then(self, next: Self) -> Self {
        Self::new(self.bits() | next.bits() << self.count(), self.count() + next.count())
    }

    /// Appends these bits to a list, merging them into its last entry if that has room.
    pub(super) fn add_to(self, list: &mut Vec<Self>) {
        match list.last_mut().filter(|last| last.count() + self.count() <= MAX_BITS) {
            Some(last) => *last = last.then(self),
            None => list.push(self),
        }
    }

    fn bits(self) -> u64 {
        self.0 & ((1 << MAX_BITS) - 1)
    }

    #[inline]
    pub(super) fn count(self) -> u32 {
        (self.0 >> MAX_BITS) as u32
    }
}

#[derive(Default)]
pub(super) struct Writer {
    /// The output buffer. It is longer than what has been written, so that eight bytes can be stored at once.
    bytes: Vec<u8>,
    cursor: Cursor,
}

#[derive(Clone, Copy, Default)]
struct Cursor {
    whole: usize,
    waiting: u64,
    /// The number of bits that have been written since the last whole byte. It is always under 8.
    waiting_bits: u32,
}

impl Cursor {
    /// Writes bits at the cursor, and moves past them. It has no branch that depends on the bits, since the processor
    /// would often predict one wrongly.
    #[inline]
    fn put(&mut self, bytes: &mut [u8], next: Bits) {
        let bits = self.waiting | next.bits() << self.waiting_bits;
        let count = self.waiting_bits + next.count();
        bytes[self.whole..][..8].copy_from_slice(&bits.to_le_bytes());
        *self = Self { whole: self.whole + count as usize / 8, waiting: bits >> (count & !7), waiting_bits: count & 7 };
    }
}

impl Writer {
    #[inline]
    pub fn put(&mut self, next: Bits) {
        if self.bytes.len() < self.cursor.whole + 8 {
            self.bytes.resize(self.cursor.whole + USUAL_BYTES, 0);
        }
        self.cursor.put(&mut self.bytes, next);
    }

    /// Writes a list of bits. The cursor stays in registers, and several are read before any is written, since some
    /// processors hold up each read until they know where the last write went.
    pub fn put_all(&mut self, list: &[Bits]) {
        self.bytes.resize(self.bytes.len().max(self.cursor.whole + 8 + 7 * list.len()), 0);
        let bytes = &mut self.bytes[..];
        let mut cursor = self.cursor;
        let (fours, rest) = list.as_chunks::<4>();
        for &four in fours {
            for bits in four {
                cursor.put(bytes, bits);
            }
        }
        for bits in rest {
            cursor.put(bytes, *bits);
        }
        self.cursor = cursor;
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.truncate(self.cursor.whole + usize::from(self.cursor.waiting_bits > 0));
        self.bytes
    }
}

/// Reads a stream of bits. Each call gives None once the bytes have run out.
pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    waiting: u64,
    waiting_bits: u32,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, waiting: 0, waiting_bits: 0 }
    }

    pub fn bits(&mut self, count: u32) -> Option<u32> {
        self.refill();
        self.waiting_bits = self.waiting_bits.checked_sub(count)?;
        let value = self.waiting & ((1 << count) - 1);
        self.waiting >>= count;
        Some(value as u32)
    }

    pub fn flag(&mut self) -> Option<bool> {
        Some(self.bits(1)? == 1)
    }

    pub fn number(&mut self, order: u32) -> Option<u32> {
        self.refill();
        let zeros = self.waiting.trailing_zeros();
        let length = Some(zeros + order).filter(|length| *length <= 25)?;
        self.bits(zeros + 1)?;
        Some((1 << length) + self.bits(length)? - (1 << order))
    }

    pub fn change(&mut self, order: u32) -> Option<i16> {
        if !self.flag()? {
            return Some(0);
        }
        let number = self.number(order)?;
        let size = (number / 2 + 1) as i16;
        Some(if number % 2 == 1 { size.wrapping_neg() } else { size })
    }

    fn refill(&mut self) {
        while self.waiting_bits < 32
            && let Some(byte) = self.bytes.split_off_first()
        {
            self.waiting |= u64::from(*byte) << self.waiting_bits;
            self.waiting_bits += 8;
        }
    }
}
