//! Hashes and checks passwords on worker threads, with rate limiting of wrong guesses.

use std::net::IpAddr;
use std::time::{Duration, Instant};

use courtyard_protocol::limits::PASSWORD_BYTES;

use super::hashing;
use crate::denial::{Denial, Refusal};
use crate::rate_limit::{Rate, RateLimiter};
use crate::workers::WorkerPermit;

/// The rate limit on wrong passwords for one account from one address. It is tighter than the limits for a whole
/// account or a whole address, so that a guesser is stopped before the account's owner is locked out elsewhere.
const BY_PAIR: Rate = Rate::one_in(15, 8);
/// The rate limit on wrong passwords for one account, from all addresses together.
const BY_ACCOUNT: Rate = Rate::one_in(3, 60);
/// The rate limit on wrong passwords from one address, for all accounts together.
const BY_ADDRESS: Rate = Rate::one_in(1, 300);

/// The password checker and its rate limiters. They identify an account by its password's hash, so that a new password
/// starts with no wrong guesses against it.
pub(crate) struct Passwords {
    by_pair: RateLimiter<(String, IpAddr)>,
    by_account: RateLimiter<String>,
    by_address: RateLimiter<IpAddr>,
}

pub(super) fn check_length(password: &str) -> Result<(), Denial> {
    if password.is_empty() || password.len() > PASSWORD_BYTES {
        return Err(Refusal::PasswordLength.into());
    }
    Ok(())
}

impl Passwords {
    pub fn new() -> Self {
        Self {
            by_pair: RateLimiter::new(BY_PAIR),
            by_account: RateLimiter::new(BY_ACCOUNT),
            by_address: RateLimiter::new(BY_ADDRESS),
        }
    }

    pub async fn hash(&self, password: String) -> Result<String, Denial> {
        self.on_worker(|| Ok(()), move || hashing::hash(&password)).await
    }

    /// Whether the password `guess` matches `hash`. The guess is charged to the rate limits once a worker thread is
    /// free to check it, and refunded if it is right. `from` is the client's address; if it is `None`, no limit
    /// applies.
    pub async fn verify(&self, hash: String, guess: String, from: Option<IpAddr>) -> Result<bool, Denial> {
        let account = hash.clone();
        let work = move || hashing::verify(&hash, &guess);
        let Some(from) = from else { return self.on_worker(|| Ok(()), work).await };
        let count = || {
            let now = Instant::now();
            self.by_pair.spend((account.clone(), from), now)?;
            self.by_address.spend(from, now)?;
            self.by_account.spend(account.clone(), now)
        };
        let is_right = self.on_worker(count, work).await?;
        if is_right {
            self.by_account.refund(&account);
            self.by_pair.refund(&(account, from));
            self.by_address.refund(&from);
        }
        Ok(is_right)
    }

    /// Waits for a free worker, calls `charge` to apply any rate limits, and then runs `work` on that worker.
    async fn on_worker<T: Send + 'static>(
        &self,
        charge: impl FnOnce() -> Result<(), Duration>,
        work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, Denial> {
        let permit = WorkerPermit::acquire().await;
        charge().map_err(Refusal::TooManyGuesses)?;
        let done = permit.run(work).await.flatten();
        done.map_err(|error| Refusal::HashingFailed(error.to_string()).into())
    }
}
