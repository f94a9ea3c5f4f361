//! Asking for memory before it is needed.
//!
//! Between two ticks of one creature, a thousand others push it out of the processor's cache. To wait for its parts one
//! by one then takes several times as long as its tick does.

const LINE_BYTES: usize = 64;

/// Starts to fetch the bytes of a value, but not what it points to. It changes nothing.
#[inline]
pub fn prefetch<T: ?Sized>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    for offset in (0..size_of_val(value) + start.addr() % LINE_BYTES).step_by(LINE_BYTES) {
        branches::prefetch_read_data::<u8, 0>(start.wrapping_add(offset));
    }
}
