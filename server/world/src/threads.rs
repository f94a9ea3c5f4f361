//! Sharing out work whose parts do not depend on each other, so that its result does not depend on the threads.

use std::sync::Mutex;
use std::thread::{Builder, scope};

/// Fewer parts than this for each thread do not pay for starting it.
const LEAST_SHARE: usize = 128;
/// So many are taken at a time. A thread that the system holds up then keeps the others waiting for only a few.
const HANDFUL: usize = 16;

/// Uses up to one thread for each desk, which is that thread's to work on. The caller's is one of them, so it is no
/// fault if no other can be started. A pool would keep it idle, and spin on cores that the sockets need.
pub(crate) fn share<Desk: Send, Part: Send>(
    desks: &mut [Desk],
    parts: &mut [Part],
    work: impl Fn(&mut Desk, &mut [Part]) + Sync,
) {
    let threads = desks.len().min(parts.len() / LEAST_SHARE);
    let Some((own, others)) = desks.split_first_mut() else { return };
    if threads < 2 {
        return work(own, parts);
    }
    let handfuls = Mutex::new(parts.chunks_mut(HANDFUL));
    let toil = |desk: &mut Desk| std::iter::from_fn(|| handfuls.lock().ok()?.next()).for_each(|it| work(desk, it));
    scope(|scope| {
        for desk in &mut others[..threads - 1] {
            _ = Builder::new().spawn_scoped(scope, || toil(desk));
        }
        toil(own);
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_is_done_once() {
        for (threads, count) in [(1, 1000), (2, 0), (2, 255), (2, 257), (4, 1001)] {
            let mut desks = vec![0; threads];
            let mut parts = vec![0; count];
            share(&mut desks, &mut parts, |done, parts| {
                *done += parts.len();
                for part in parts.iter_mut() {
                    *part += 1;
                }
            });
            assert_eq!((desks.iter().sum(), parts), (count, vec![1; count]));
        }
    }
}
