//! Signing in. Passwords, tokens and codes are checked here, and kept nowhere.

mod export;
mod hashing;
pub(crate) mod names;
mod own;
mod passwords;
pub(crate) mod secrets;

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use courtyard_protocol::trust::HostKey;
use courtyard_protocol::{Id, name_key};
use sqlx::{Connection, SqliteConnection};
use tempfile::TempPath;

use crate::denial::Denial;
use crate::store::accounts::{self, AccountRow, Standing};
use crate::store::{Store, files, invitations, tokens};
use crate::throttle::{Rate, Throttle, try_again};
use crate::web::Visitor;
use crate::{Registration, Settings};
use names::usable;
pub(crate) use passwords::Passwords;

/// From one address. Programs on the server's own machine are not counted.
const NEW_ACCOUNTS: Rate = Rate::one_in(10, 300);
const SIGN_INS: Rate = Rate::per_second(10, 1000);
const EXPORTS: Rate = Rate::one_in(60, 3);

/// Who somebody says they are.
pub(crate) enum Claim {
    Password { name: String, password: String, code: Option<String> },
    Owner { name: String, key: String },
    Token(String),
}

/// Somebody who has proved who they are.
#[derive(Clone, Debug)]
pub(crate) struct Account {
    pub id: Id,
    pub name: String,
    /// Only the owner of a window's own world has none.
    pub has_password: bool,
    /// The proof holds for as long as the account's row has this stamp.
    pub stamp: i64,
}

impl Account {
    pub fn is_host(&self, settings: &Settings) -> bool {
        !self.has_password || settings.names_as_host(&self.name)
    }

    /// The account's row as it is now, unless it has been banned, deleted or signed out since the proof.
    pub async fn confirm(&self, database: &mut SqliteConnection) -> Result<AccountRow, Denial> {
        let row = accounts::find(database, &self.name).await?.ok_or_else(Denial::revoked)?;
        admissible(&row)?;
        if (row.id, row.stamp) == (self.id, self.stamp) { Ok(row) } else { Err(Denial::revoked()) }
    }
}

impl From<AccountRow> for Account {
    fn from(row: AccountRow) -> Self {
        Self { id: row.id, name: row.name, has_password: row.password_hash.is_some(), stamp: row.stamp }
    }
}

pub(crate) struct Accounts {
    store: Store,
    settings: Arc<Settings>,
    /// The names of the scripted staff, which no account may pass for.
    staff: Vec<String>,
    owner_key: String,
    /// It stands for the invitation that a host's name needs.
    host_key: String,
    pub passwords: Passwords,
    new_accounts: Throttle<IpAddr>,
    sign_ins: Throttle<IpAddr>,
    exports: Throttle<Id>,
}

impl Accounts {
    pub fn new(store: Store, settings: Arc<Settings>, staff: Vec<String>) -> Self {
        Self {
            store,
            settings,
            staff,
            owner_key: secrets::key(),
            host_key: secrets::key(),
            passwords: Passwords::new(),
            new_accounts: Throttle::new(NEW_ACCOUNTS),
            sign_ins: Throttle::new(SIGN_INS),
            exports: Throttle::new(EXPORTS),
        }
    }

    pub fn owner_key(&self) -> &str {
        &self.owner_key
    }

    /// Puts the hosts' key where this user's own clients look for it, for as long as the result is kept.
    pub fn publish_host_key(&self, address: SocketAddr) -> Option<TempPath> {
        let HostKey { file, prefix } = Some(HostKey::of(address)).filter(|_| !self.settings.hosts.is_empty())?;
        // A server that was killed has left its own.
        std::fs::remove_file(&file).ok();
        let warn = |error: &_| tracing::warn!(%error, "a host's name needs an invitation even on this machine");
        files::write_secret(&file, (prefix + &self.host_key).as_bytes()).inspect_err(warn).ok()
    }

    /// A password also earns a token.
    pub async fn sign_in(&self, claim: Claim, visitor: Visitor) -> Result<(Account, Option<String>), Denial> {
        if !visitor.is_local {
            let busy = |wait| Denial::Passing(format!("too many sign-ins from your address; {}", try_again(wait)));
            self.sign_ins.spend(visitor.address, Instant::now()).map_err(busy)?;
        }
        self.store.check_saving()?;
        let (row, earns_token) = match claim {
            Claim::Password { name, password, code } => (self.by_password(&name, password, code, visitor).await?, true),
            Claim::Owner { name, key } => (self.as_owner(&name, &key).await?, false),
            Claim::Token(token) => (
                tokens::redeem(&mut *self.store.database().await?, &secrets::hash(&token))
                    .await?
                    .ok_or_else(Denial::revoked)?,
                false,
            ),
        };
        admissible(&row)?;
        let account = Account::from(row);
        let database = &mut *self.store.database().await?;
        account.confirm(database).await?;
        accounts::note_seen(database, account.id).await?;
        let token = if earns_token { Some(issue_token(database, account.id).await?) } else { None };
        Ok((account, token))
    }

    async fn by_password(
        &self,
        name: &str,
        password: String,
        code: Option<String>,
        visitor: Visitor,
    ) -> Result<AccountRow, Denial> {
        let name = usable(name)?;
        passwords::check_length(&password)?;
        let found = accounts::find(&mut *self.store.database().await?, &name).await?;
        let row = match found {
            Some(row) => row,
            None => match self.register(&name, password.clone(), code, visitor).await? {
                (row, true) => return Ok(row),
                (taken_meanwhile, false) => taken_meanwhile,
            },
        };
        let Some(hash) = row.password_hash.clone() else {
            admissible(&row)?;
            return Err(format!("{} owns this world and has no password; choose another name", row.name).into());
        };
        if self.passwords.verify(hash, password, Some(visitor.address)).await? {
            Ok(row)
        } else {
            Err(format!("wrong password for {}; if that is not you, choose another name", row.name).into())
        }
    }

    /// Returns the account that has the name, and whether it is new.
    async fn register(
        &self,
        name: &str,
        password: String,
        code: Option<String>,
        visitor: Visitor,
    ) -> Result<(AccountRow, bool), Denial> {
        let registration = visitor.registration(&self.settings);
        // Otherwise whoever came first under a host's name would be that host.
        let is_host = self.settings.names_as_host(name);
        let has_key = code.as_ref().is_some_and(|code| secrets::are_same(code, &self.host_key));
        names::check_not_staff(&self.staff, name).or_else(|denial| if is_host { Ok(()) } else { Err(denial) })?;
        let invitation = match registration {
            Registration::Open if !is_host => None,
            Registration::Closed => {
                return Err(format!("there is no account called {name}, and this world takes no new ones").into());
            }
            _ if is_host && has_key => None,
            _ => Some(self.invitation(name, code.filter(|_| !has_key), is_host).await?),
        };
        if !visitor.is_local {
            let busy = |wait| format!("too many new accounts from your address; {}", try_again(wait));
            self.new_accounts.spend(visitor.address, Instant::now()).map_err(busy)?;
        }
        let hash = self.passwords.hash(password).await?;
        let mut database = self.store.durable_database().await?;
        let mut transaction = database.begin_with("BEGIN IMMEDIATE").await?;
        names::check_distinct(&mut transaction, &self.settings, name).await?;
        let (row, is_new) = accounts::add(&mut transaction, name, Some(hash)).await?;
        if let Some(number) = invitation.filter(|_| is_new)
            && !invitations::take_place(&mut transaction, number).await?
        {
            return Err("the last place on that invitation has just been taken; ask the host for another".into());
        }
        transaction.commit().await?;
        tracing::info!(name = row.name, address = %visitor.address, invitation, is_new, "registered");
        Ok((row, is_new))
    }

    /// The number of the invitation that admits this name. A code is too long to guess at the rate of sign-ins.
    async fn invitation(&self, name: &str, code: Option<String>, is_host: bool) -> Result<u32, Denial> {
        let own =
            || format!("{name} is a host's name, and needs its own invitation: courtyard-server invite --name NAME");
        let needed = || format!("there is no account called {name}, and a new one needs an invitation; ask the host");
        let code = code.ok_or_else(|| if is_host { own() } else { needed() })?;
        let found = invitations::find(&mut *self.store.database().await?, &secrets::hash_of_code(&code)).await?;
        let found =
            found.ok_or("that invitation is mistyped, used up, withdrawn or expired; ask the host for another")?;
        match found {
            (_, Some(only)) if name_key(&only) != name_key(name) => {
                Err(format!("that invitation is for {only}").into())
            }
            (_, None) if is_host => Err(own().into()),
            (number, _) => Ok(number),
        }
    }

    /// Admits the window that started this server, under any name that has no password.
    async fn as_owner(&self, name: &str, key: &str) -> Result<AccountRow, Denial> {
        if !secrets::are_same(key, &self.owner_key) {
            return Err("wrong owner's key; sign in with a password".into());
        }
        let name = usable(name)?;
        let (row, _) = accounts::add(&mut *self.store.database().await?, &name, None).await?;
        match row.password_hash {
            None => Ok(row),
            Some(_) => Err(format!("{} is a guest's account with a password; choose another name", row.name).into()),
        }
    }

    /// For somebody who is signed in, and has typed their password again.
    pub async fn is_password_of(&self, name: &str, password: String, from: Option<IpAddr>) -> Result<bool, Denial> {
        let row = accounts::find(&mut *self.store.database().await?, name).await?;
        match row.and_then(|row| row.password_hash) {
            Some(hash) => self.passwords.verify(hash, password, from).await,
            None => Ok(false),
        }
    }
}

async fn issue_token(database: &mut SqliteConnection, account: Id) -> Result<String, Denial> {
    let token = secrets::key();
    tokens::add(database, account, &secrets::hash(&token)).await?;
    Ok(token)
}

fn admissible(row: &AccountRow) -> Result<(), Denial> {
    match row.standing {
        Standing::Banned => Err(format!("{} is banned from this world", row.name).into()),
        _ => check_not_deleted(row),
    }
}

pub(crate) fn check_not_deleted(row: &AccountRow) -> Result<(), Denial> {
    match row.standing {
        Standing::Active | Standing::Banned => Ok(()),
        Standing::Deleting | Standing::Deleted => {
            Err(format!("the account {} has been deleted, and its name cannot be used again", row.name).into())
        }
    }
}
