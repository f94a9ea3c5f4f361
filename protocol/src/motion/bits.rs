//! Numbers of any length, in a stream of bits. Each byte is filled from its lowest bit.

#[derive(Default)]
pub(super) struct Writer {
    bytes: Vec<u8>,
    waiting: u64,
    /// Always under 32.
    waiting_bits: u32,
}

impl Writer {
    /// At most 32 bits, lowest first.
    #[inline]
    pub fn bits(&mut self, value: u32, count: u32) {
        self.waiting |= u64::from(value) << self.waiting_bits;
        self.waiting_bits += count;
        if self.waiting_bits >= 32 {
            self.bytes.extend_from_slice(&(self.waiting as u32).to_le_bytes());
            (self.waiting, self.waiting_bits) = (self.waiting >> 32, self.waiting_bits - 32);
        }
    }

    #[inline]
    pub fn flag(&mut self, is_set: bool) -> bool {
        self.bits(is_set.into(), 1);
        is_set
    }

    /// An exponential Golomb code, which is shortest for numbers of up to `order` bits. The number must be under 2²⁴.
    #[inline]
    pub fn number(&mut self, number: u32, order: u32) {
        let shifted = number + (1 << order);
        let length = shifted.ilog2();
        self.bits(1 << (length - order), length - order + 1);
        self.bits(shifted - (1 << length), length);
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.extend_from_slice(&self.waiting.to_le_bytes()[..self.waiting_bits.div_ceil(8) as usize]);
        self.bytes
    }
}

/// Each call gives None once the bytes have run out.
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

    fn refill(&mut self) {
        while self.waiting_bits < 32
            && let Some(byte) = self.bytes.split_off_first()
        {
            self.waiting |= u64::from(*byte) << self.waiting_bits;
            self.waiting_bits += 8;
        }
    }
}
