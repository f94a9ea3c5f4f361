//! Running independent pieces of work on several threads. The result does not depend on the number of threads.

use std::sync::Mutex;
use std::thread::{Builder, scope};

/// The fewest work items, such as dogs or frames, that make it worth starting another thread.
const MIN_PARTS_PER_THREAD: usize = 128;
/// How many work items a thread takes at a time. It is small, so that a thread that the system holds up delays only a
/// few.
const BATCH: usize = 16;

/// Runs `work` on all the parts, with up to one thread for each scratch buffer. The caller's thread is one of them, so
/// it is no fault if no other can be started. A thread pool would keep the caller idle, and spin on cores that the
/// sockets need.
pub(crate) fn share<Scratch: Send, Part: Send>(
    scratch: &mut [Scratch],
    parts: &mut [Part],
    work: impl Fn(&mut Scratch, &mut [Part]) + Sync,
) {
    let threads = scratch.len().min(parts.len() / MIN_PARTS_PER_THREAD);
    let Some((own, others)) = scratch.split_first_mut() else { return };
    if threads < 2 {
        return work(own, parts);
    }
    let batches = Mutex::new(parts.chunks_mut(BATCH));
    let next_batch = || batches.lock().ok()?.next();
    let run = |buffer: &mut Scratch| {
        while let Some(batch) = next_batch() {
            work(buffer, batch);
        }
    };
    scope(|scope| {
        for buffer in &mut others[..threads - 1] {
            _ = Builder::new().spawn_scoped(scope, || run(buffer));
        }
        run(own);
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_is_done_once() {
        for (threads, count) in [(1, 1000), (2, 0), (2, 255), (2, 257), (4, 1001)] {
            let mut scratch = vec![0; threads];
            let mut parts = vec![0; count];
            share(&mut scratch, &mut parts, |done, parts| {
                *done += parts.len();
                for part in parts.iter_mut() {
                    *part += 1;
                }
            });
            assert_eq!((scratch.iter().sum(), parts), (count, vec![1; count]));
        }
    }
}
