//! Signing in. Passwords are checked here, and kept nowhere.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use courtyard_protocol::limits::PASSWORD_BYTES;
use courtyard_protocol::{Id, clean_name};
use tokio::sync::Semaphore;

use crate::store::{AccountRow, Store};

/// Each hash takes 19 MiB and a core.
const HASHES_AT_ONCE: usize = 2;

/// Somebody who has proved who they are.
#[derive(Clone, Debug)]
pub(crate) struct Account {
    pub id: Id,
    pub name: String,
    /// Only the owner of a window's own world has none.
    pub has_password: bool,
}

pub(crate) struct Accounts {
    store: Store,
    owner_key: String,
    hashing: Semaphore,
}

impl Accounts {
    pub fn new(store: Store, owner_key: String) -> Self {
        Self { store, owner_key, hashing: Semaphore::new(HASHES_AT_ONCE) }
    }

    /// Checks a password, or makes the account if the name is unused. An error is for the client to read.
    pub async fn sign_in(&self, name: &str, password: String) -> Result<Account, String> {
        let name = usable(name)?;
        if password.is_empty() || password.len() > PASSWORD_BYTES {
            return Err(format!("a password must have from 1 to {PASSWORD_BYTES} bytes"));
        }
        let row = match self.store.find_account(&name).await? {
            Some(row) => row,
            None => {
                let secret = password.clone();
                let hash =
                    self.slowly(move || Ok(Argon2::default().hash_password(secret.as_bytes())?.to_string())).await?;
                let row = self.store.add_account(name, Some(hash.clone())).await?;
                // Somebody else may have taken the name meanwhile.
                if row.password_hash == Some(hash) {
                    return Ok(row.into());
                }
                row
            }
        };
        let Some(hash) = row.password_hash.clone() else {
            return Err(format!("{} owns this world and has no password; choose another name", row.name));
        };
        if self.verify(hash, password).await? {
            Ok(row.into())
        } else {
            Err(format!("wrong password for {}; if that is not you, choose another name", row.name))
        }
    }

    /// Admits the window that started this server, under any name that has no password.
    pub async fn sign_in_as_owner(&self, name: &str, key: &str) -> Result<Account, String> {
        // Every byte is compared, so that timing tells nothing about the key.
        let difference = key.bytes().zip(self.owner_key.bytes()).fold(0, |bits, (a, b)| bits | (a ^ b));
        if difference != 0 || key.len() != self.owner_key.len() {
            return Err("wrong owner's key; sign in with a password".into());
        }
        let row = self.store.add_account(usable(name)?, None).await?;
        match row.password_hash {
            None => Ok(row.into()),
            Some(_) => Err(format!("{} is a guest's account with a password; choose another name", row.name)),
        }
    }

    /// For somebody who is signed in, and has typed their password into an institution's message.
    pub async fn is_password_of(&self, name: &str, password: String) -> Result<bool, String> {
        match self.store.find_account(name).await?.and_then(|row| row.password_hash) {
            Some(hash) => self.verify(hash, password).await,
            None => Ok(false),
        }
    }

    async fn verify(&self, hash: String, password: String) -> Result<bool, String> {
        self.slowly(move || {
            Ok(Argon2::default().verify_password(password.as_bytes(), &PasswordHash::new(&hash)?).is_ok())
        })
        .await
    }

    async fn slowly<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, String> {
        let _turn = self.hashing.acquire().await;
        let done = tokio::task::spawn_blocking(work).await.unwrap_or_else(|fault| Err(fault.into()));
        done.map_err(|error| format!("the server could not check the password: {error}"))
    }
}

fn usable(name: &str) -> Result<String, String> {
    clean_name(name).map_err(|error| format!("that name cannot be used: {error}"))
}

impl From<AccountRow> for Account {
    fn from(row: AccountRow) -> Self {
        Self { id: row.id, name: row.name, has_password: row.password_hash.is_some() }
    }
}
