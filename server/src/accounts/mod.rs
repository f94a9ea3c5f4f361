//! Registration and signing in. Passwords, tokens and invitation codes are checked here, and only their hashes are
//! stored.

mod export;
mod hashing;
pub(crate) mod names;
mod passwords;
pub(crate) mod secrets;
mod self_service;

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use courtyard_protocol::trust::HostKey;
use courtyard_protocol::{Id, name_key};
use sqlx::{Connection, SqliteConnection};
use tempfile::TempPath;

use crate::denial::{Denial, Refusal};
use crate::rate_limit::{Rate, RateLimiter};
use crate::store::accounts::{self, AccountRow, AccountStatus};
use crate::store::{Store, files, invitations, tokens};
use crate::web::ClientAddress;
use crate::{Registration, Settings};
use names::validate_name;
pub(crate) use passwords::Passwords;

/// The rate limit on registrations from one address. Programs on the server's own machine are exempt.
const NEW_ACCOUNTS: Rate = Rate::one_in(10, 300);
/// The rate limit on sign-ins from one address. Programs on the server's own machine are exempt.
const SIGN_INS: Rate = Rate::per_second(10, 1000);
/// The rate limit on one account's data exports.
const EXPORTS: Rate = Rate::one_in(60, 3);

/// What a client presents to sign in.
pub(crate) enum Credentials {
    /// A name and a password, with an invitation code if the account is to be created.
    Password { name: String, password: String, code: Option<String> },
    /// A name, and the secret key with which the graphical client signs in to a server that it has started itself.
    Owner { name: String, key: String },
    /// A token from an earlier sign-in.
    Token(String),
}

/// An account that a client has signed in to.
#[derive(Clone, Debug)]
pub(crate) struct Account {
    pub id: Id,
    pub name: String,
    /// Whether the account has a password. Only the world's owner has none: the person whose graphical client started
    /// the server.
    pub has_password: bool,
    /// The account's revocation stamp, a random number, as it was at sign-in. Signing the account out everywhere
    /// changes the stored stamp, so a mismatch shows that this sign-in is no longer valid.
    pub stamp: i64,
}

impl Account {
    pub fn is_host(&self, settings: &Settings) -> bool {
        !self.has_password || settings.names_as_host(&self.name)
    }

    /// Returns the account's current database row, or fails if the account has been banned, deleted or signed out since
    /// this sign-in.
    pub async fn confirm(&self, database: &mut SqliteConnection) -> Result<AccountRow, Denial> {
        let row = accounts::find(database, &self.name).await?.ok_or(Refusal::Revoked)?;
        check_may_sign_in(&row)?;
        if row.id == self.id && row.stamp == self.stamp { Ok(row) } else { Err(Refusal::Revoked.into()) }
    }
}

impl From<AccountRow> for Account {
    fn from(row: AccountRow) -> Self {
        Self { id: row.id, name: row.name, has_password: row.password_hash.is_some(), stamp: row.stamp }
    }
}

/// The service that registers accounts and signs people in.
pub(crate) struct Accounts {
    store: Store,
    settings: Arc<Settings>,
    /// The names of the institutions' scripted staff, which no account may imitate.
    staff: Vec<String>,
    /// The secret with which the graphical client that started this server signs in without a password.
    owner_key: String,
    /// A secret that lets a client register a host's account name without an invitation. Only clients that run on this
    /// machine, as the server's operating-system user, can read it.
    host_key: String,
    pub passwords: Passwords,
    new_accounts: RateLimiter<IpAddr>,
    sign_ins: RateLimiter<IpAddr>,
    exports: RateLimiter<Id>,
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
            new_accounts: RateLimiter::new(NEW_ACCOUNTS),
            sign_ins: RateLimiter::new(SIGN_INS),
            exports: RateLimiter::new(EXPORTS),
        }
    }

    pub fn owner_key(&self) -> &str {
        &self.owner_key
    }

    /// Writes the host key, a secret for registering a host's name without an invitation, to the file where this user's
    /// own clients look for it. Dropping the result deletes the file. Returns `None` if the world has no hosts, or the
    /// file cannot be written.
    pub fn publish_host_key(&self, address: SocketAddr) -> Option<TempPath> {
        if self.settings.hosts.is_empty() {
            return None;
        }
        let HostKey { file, prefix } = HostKey::of(address);
        // A server that was killed may have left its file behind.
        std::fs::remove_file(&file).ok();
        let warn = |error: &_| tracing::warn!(%error, "a host's name needs an invitation even on this machine");
        files::write_secret(&file, (prefix + &self.host_key).as_bytes()).inspect_err(warn).ok()
    }

    /// Checks a client's credentials. Returns the account, and a new token if the client signed in by password.
    pub async fn sign_in(
        &self,
        credentials: Credentials,
        client_address: ClientAddress,
    ) -> Result<(Account, Option<String>), Denial> {
        if !client_address.is_local {
            self.sign_ins.spend(client_address.ip, Instant::now()).map_err(Refusal::TooManySignIns)?;
        }
        self.store.check_saving()?;
        let earns_token = matches!(credentials, Credentials::Password { .. });
        let row = match credentials {
            Credentials::Password { name, password, code } => {
                self.by_password(&name, password, code, client_address).await?
            }
            Credentials::Owner { name, key } => self.as_owner(&name, &key).await?,
            Credentials::Token(token) => {
                let row = tokens::redeem(&mut *self.store.database().await?, &secrets::hash(&token)).await?;
                row.ok_or(Refusal::Revoked)?
            }
        };
        check_may_sign_in(&row)?;
        let account = Account::from(row);
        let database = &mut *self.store.database().await?;
        account.confirm(database).await?;
        accounts::record_sign_in(database, account.id).await?;
        let token = if earns_token { Some(issue_token(database, account.id).await?) } else { None };
        Ok((account, token))
    }

    /// Checks a password, or registers the name if no account has it.
    async fn by_password(
        &self,
        name: &str,
        password: String,
        code: Option<String>,
        client_address: ClientAddress,
    ) -> Result<AccountRow, Denial> {
        let name = validate_name(name)?;
        passwords::check_length(&password)?;
        let found = accounts::find(&mut *self.store.database().await?, &name).await?;
        let row = match found {
            Some(row) => row,
            None => match self.register(&name, password.clone(), code, client_address).await? {
                (row, true) => return Ok(row),
                (taken_meanwhile, false) => taken_meanwhile,
            },
        };
        let Some(hash) = row.password_hash.clone() else {
            check_may_sign_in(&row)?;
            return Err(Refusal::NameIsOwners(row.name).into());
        };
        if self.passwords.verify(hash, password, Some(client_address.ip)).await? {
            Ok(row)
        } else {
            Err(Refusal::WrongPasswordFor(row.name).into())
        }
    }

    /// Creates an account, if the settings or an invitation allow it. Returns the account with that name, and whether
    /// it is new, which is false if somebody else took the name meanwhile.
    async fn register(
        &self,
        name: &str,
        password: String,
        code: Option<String>,
        client_address: ClientAddress,
    ) -> Result<(AccountRow, bool), Denial> {
        let registration = client_address.registration(&self.settings);
        // A host's name always needs an invitation or the host key. Otherwise the first to claim it would be a host.
        let is_host = self.settings.names_as_host(name);
        let has_key = code.as_ref().is_some_and(|code| secrets::are_same(code, &self.host_key));
        if !is_host {
            names::check_not_staff(&self.staff, name)?;
        }
        let invitation = match registration {
            Registration::Open if !is_host => None,
            Registration::Closed => return Err(Refusal::RegistrationClosed(name.into()).into()),
            _ if is_host && has_key => None,
            // The host key is no invitation for any other name.
            _ if has_key => Some(self.invitation(name, None, is_host).await?),
            _ => Some(self.invitation(name, code, is_host).await?),
        };
        if !client_address.is_local {
            self.new_accounts.spend(client_address.ip, Instant::now()).map_err(Refusal::TooManyNewAccounts)?;
        }
        let hash = self.passwords.hash(password).await?;
        let mut database = self.store.durable_database().await?;
        let mut transaction = database.begin_with("BEGIN IMMEDIATE").await?;
        names::check_distinct(&mut transaction, &self.settings, name).await?;
        let (row, is_new) = accounts::add(&mut transaction, name, Some(hash)).await?;
        if is_new
            && let Some(number) = invitation
            && !invitations::take_place(&mut transaction, number).await?
        {
            return Err(Refusal::InvitationJustFilled.into());
        }
        transaction.commit().await?;
        tracing::info!(name = row.name, address = %client_address.ip, invitation, is_new, "registered");
        Ok((row, is_new))
    }

    /// Returns the number of the invitation that has this code, if it admits `name`. Guesses need no limit of their
    /// own, since a code is too long to find at the rate of sign-ins.
    async fn invitation(&self, name: &str, code: Option<String>, is_host: bool) -> Result<u32, Denial> {
        let code = match code {
            Some(code) => code,
            None if is_host => return Err(Refusal::HostNeedsInvitation(name.into()).into()),
            None => return Err(Refusal::NeedsInvitation(name.into()).into()),
        };
        let found = invitations::find(&mut *self.store.database().await?, &secrets::hash_of_code(&code)).await?;
        match found.ok_or(Refusal::UnknownInvitation)? {
            (_, Some(only)) if name_key(&only) != name_key(name) => Err(Refusal::InvitationIsFor(only).into()),
            (_, None) if is_host => Err(Refusal::HostNeedsInvitation(name.into()).into()),
            (number, _) => Ok(number),
        }
    }

    /// Signs in the graphical client that started this server, if `key` is the owner's secret key. It may use any name
    /// that has no password, and the account is created if need be.
    async fn as_owner(&self, name: &str, key: &str) -> Result<AccountRow, Denial> {
        if !secrets::are_same(key, &self.owner_key) {
            return Err(Refusal::WrongOwnerKey.into());
        }
        let name = validate_name(name)?;
        let (row, _) = accounts::add(&mut *self.store.database().await?, &name, None).await?;
        match row.password_hash {
            None => Ok(row),
            Some(_) => Err(Refusal::NameIsGuests(row.name).into()),
        }
    }

    /// Checks a password that a signed-in person has typed again. Wrong guesses are rate limited if `from`, the
    /// client's address, is given.
    pub async fn is_password_of(&self, name: &str, password: String, from: Option<IpAddr>) -> Result<bool, Denial> {
        let row = accounts::find(&mut *self.store.database().await?, name).await?;
        match row.and_then(|row| row.password_hash) {
            Some(hash) => self.passwords.verify(hash, password, from).await,
            None => Ok(false),
        }
    }
}

/// Creates a sign-in token for an account, and stores its hash.
async fn issue_token(database: &mut SqliteConnection, account: Id) -> Result<String, Denial> {
    let token = secrets::key();
    tokens::add(database, account, &secrets::hash(&token)).await?;
    Ok(token)
}

/// Fails if an account is banned or deleted.
fn check_may_sign_in(row: &AccountRow) -> Result<(), Denial> {
    match row.standing {
        AccountStatus::Banned => Err(Refusal::Banned(row.name.clone()).into()),
        _ => check_not_deleted(row),
    }
}

pub(crate) fn check_not_deleted(row: &AccountRow) -> Result<(), Denial> {
    match row.standing {
        AccountStatus::Active | AccountStatus::Banned => Ok(()),
        AccountStatus::Deleting | AccountStatus::Deleted => Err(Refusal::Deleted(row.name.clone()).into()),
    }
}
