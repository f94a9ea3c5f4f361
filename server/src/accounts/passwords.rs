//! Hashing passwords away from the tick, and slowing whoever guesses at them.

use std::net::IpAddr;
use std::time::Instant;

use courtyard_protocol::limits::PASSWORD_BYTES;

use super::hashing;
use crate::denial::Denial;
use crate::throttle::{Rate, Throttle, try_again};
use crate::workers::Turn;

/// Wrong guesses. The tightest is for one account from one address, so a guesser does not lock its owner out elsewhere.
const BY_PAIR: Rate = Rate::one_in(15, 8);
const BY_ACCOUNT: Rate = Rate::one_in(3, 60);
const BY_ADDRESS: Rate = Rate::one_in(1, 300);

pub(crate) struct Passwords {
    /// An account goes by its password's hash, so that a new password starts with a clean slate.
    by_pair: Throttle<(String, IpAddr)>,
    by_account: Throttle<String>,
    by_address: Throttle<IpAddr>,
}

pub(super) fn check_length(password: &str) -> Result<(), Denial> {
    if password.is_empty() || password.len() > PASSWORD_BYTES {
        return Err(format!("a password must have from 1 to {PASSWORD_BYTES} bytes").into());
    }
    Ok(())
}

fn too_many(wait: std::time::Duration) -> Denial {
    format!("too many wrong passwords; {}", try_again(wait)).into()
}

impl Passwords {
    pub fn new() -> Self {
        Self {
            by_pair: Throttle::new(BY_PAIR),
            by_account: Throttle::new(BY_ACCOUNT),
            by_address: Throttle::new(BY_ADDRESS),
        }
    }

    pub async fn hash(&self, password: String) -> Result<String, Denial> {
        self.in_turn(|| Ok(()), move || hashing::hash(&password)).await
    }

    /// A guess is counted when its turn comes, and given back if it was right. With no address, it is not counted.
    pub async fn verify(&self, hash: String, guess: String, from: Option<IpAddr>) -> Result<bool, Denial> {
        let account = hash.clone();
        let work = move || hashing::verify(&hash, &guess);
        let Some(from) = from else { return self.in_turn(|| Ok(()), work).await };
        let count = || {
            let now = Instant::now();
            self.by_pair.spend((account.clone(), from), now).map_err(too_many)?;
            self.by_address.spend(from, now).map_err(too_many)?;
            self.by_account.spend(account.clone(), now).map_err(too_many)
        };
        let is_right = self.in_turn(count, work).await?;
        if is_right {
            self.by_account.refund(&account);
            self.by_pair.refund(&(account, from));
            self.by_address.refund(&from);
        }
        Ok(is_right)
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        allow: impl FnOnce() -> Result<(), Denial>,
        work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, Denial> {
        let turn = Turn::wait().await;
        allow()?;
        let done = turn.run(work).await.flatten();
        done.map_err(|error| format!("the server could not check the password: {error}").into())
    }
}
