//! Moderation: a host's commands about people, such as invite, kick and ban. They come from a host in the world, or
//! from the command line.

use std::sync::Arc;

use courtyard_protocol::limits::CHAT_CHARS;
use courtyard_protocol::{Invitation, Moderation, Reply, Roll, RollLine, clean_text};

use crate::accounts::names::{self, validate_name};
use crate::accounts::{Account, Accounts, check_not_deleted, secrets};
use crate::denial::{Denial, Refusal};
use crate::endpoints::Endpoints;
use crate::engine::{Engine, Handle};
use crate::store::accounts::{self, AccountRow, AccountStatus};
use crate::store::{Store, invitations};

/// The most people that one invitation may admit.
pub(crate) const MAX_INVITED: u32 = 10_000;
/// The most days for which an invitation may be valid.
pub(crate) const MAX_DAYS: u32 = 366;
/// The most invitations that may be open at once.
pub(crate) const MAX_INVITATIONS: usize = 1000;

/// The service that carries out a host's commands.
pub(crate) struct Moderator {
    store: Store,
    accounts: Arc<Accounts>,
    endpoints: Endpoints,
    /// The running world's engine, or `None` if the command line has opened a stopped world.
    engine: Option<Handle>,
}

impl Moderator {
    pub fn new(store: Store, accounts: Arc<Accounts>, endpoints: Endpoints, engine: Option<Handle>) -> Self {
        Self { store, accounts, endpoints, engine }
    }

    /// Carries out a command from a signed-in person, if they are a host.
    pub async fn execute_as_host(&self, by: &Account, order: Moderation) -> Result<Reply, Denial> {
        if !by.is_host(&self.endpoints.settings) {
            return Err(Refusal::NotAHost.into());
        }
        self.execute(Some(by), order).await
    }

    /// Carries out a command. `by` is the host who gave it, or `None` for the command line.
    pub async fn execute(&self, by: Option<&Account>, order: Moderation) -> Result<Reply, Denial> {
        if order != Moderation::List {
            tracing::info!(by = by.map(|host| &host.name), ?order, "a host's command");
        }
        let done = match order {
            Moderation::List => return Ok(Reply::Roll(self.roll().await?)),
            Moderation::Invite { people, days, name } => return self.invite(by, people, days, name).await,
            Moderation::Uninvite { number } => {
                let count = invitations::withdraw(&mut *self.store.durable_database().await?, number).await?;
                if count == 0
                    && let Some(number) = number
                {
                    return Err(Refusal::InvitationNotOpen(number).into());
                }
                format!("Invitations withdrawn: {count}. Accounts that they made stay.")
            }
            Moderation::Kick { person } => {
                let AccountRow { id, name, .. } = self.target(by, &person).await?;
                let was_here = self.in_world(move |engine| engine.expel(id, Refusal::Kicked.into())).await?;
                if !was_here {
                    return Err(Refusal::NotHere(name).into());
                }
                format!("{name} is sent out, and may come back.")
            }
            Moderation::Mute { person, is_muted } => {
                let AccountRow { id, name, .. } = self.target(by, &person).await?;
                accounts::set_muted(&mut *self.store.durable_database().await?, id, is_muted).await?;
                self.in_world(move |it| it.mute(id, is_muted)).await?;
                format!("{name} {}.", if is_muted { "is muted" } else { "may chat again" })
            }
            Moderation::Ban { person, is_banned } => {
                let AccountRow { id, name, .. } = self.target(by, &person).await?;
                let standing = if is_banned { AccountStatus::Banned } else { AccountStatus::Active };
                accounts::set_status(&mut *self.store.durable_database().await?, id, standing).await?;
                self.in_world(move |engine| {
                    if is_banned {
                        engine.expel(id, Refusal::BannedByHost.into());
                    }
                })
                .await?;
                if is_banned {
                    format!(
                        "{name} is banned. To keep them from making a new account, withdraw any invitation that they have."
                    )
                } else {
                    format!("{name} may come back.")
                }
            }
            Moderation::ResetPassword { person } => {
                // The command line may give the owner a password. They need one when a window's world moves to a
                // server.
                let row = if by.is_none() { self.find(&person).await? } else { self.target(by, &person).await? };
                let password = secrets::code().to_lowercase();
                let hash = self.accounts.passwords.hash(password.clone()).await?;
                self.sign_out(&row, Some(hash), Refusal::PasswordReset).await?;
                format!("The password of {} is now {password}", row.name)
            }
            Moderation::Revoke { person } => {
                let row = self.target(by, &person).await?;
                self.sign_out(&row, None, Refusal::SignedOutByHost).await?;
                format!("{} is signed out on every device.", row.name)
            }
            Moderation::Announce { text } => {
                let text =
                    clean_text(&text, CHAT_CHARS).map_err(|error| Refusal::BadAnnouncement(error.to_string()))?;
                let engine = self.engine.as_ref().ok_or(Refusal::NobodyToHear)?;
                let text = format!("{} announces: {text}", by.map_or("The host", |host| &host.name));
                let announce = move |engine: &mut Engine| {
                    engine.announce(&text);
                    engine.online_people().len()
                };
                let told = engine.with(announce).await?;
                format!("People told: {told}.")
            }
        };
        Ok(Reply::Done(done))
    }

    /// Runs `work` on the engine. If the world is not running, it returns the default value instead.
    async fn in_world<T: Default + Send + 'static>(
        &self,
        work: impl FnOnce(&mut Engine) -> T + Send + 'static,
    ) -> Result<T, Denial> {
        match &self.engine {
            Some(engine) => engine.with(work).await,
            None => Ok(T::default()),
        }
    }

    async fn find(&self, typed: &str) -> Result<AccountRow, Denial> {
        let name = validate_name(typed)?;
        let row = accounts::find(&mut *self.store.database().await?, &name).await?;
        let row = row.ok_or(Refusal::NoSuchAccount(name))?;
        check_not_deleted(&row)?;
        Ok(row)
    }

    /// Finds the account that a moderation command acts on, by its typed name. Fails for the world's owner. It also
    /// fails for a host's account, unless the command comes from the command line (`by` is `None`).
    async fn target(&self, by: Option<&Account>, typed: &str) -> Result<AccountRow, Denial> {
        let row = self.find(typed).await?;
        if row.password_hash.is_none() {
            return Err(Refusal::TargetIsOwner(row.name).into());
        } else if by.is_some() && self.endpoints.settings.names_as_host(&row.name) {
            return Err(Refusal::TargetIsHost(row.name).into());
        }
        Ok(row)
    }

    /// Revokes an account's tokens, sets any new password, and closes its connection.
    async fn sign_out(&self, row: &AccountRow, password_hash: Option<String>, reason: Refusal) -> Result<(), Denial> {
        let id = row.id;
        accounts::revoke(&mut *self.store.durable_database().await?, id, password_hash).await?;
        self.in_world(move |engine| engine.remove(id, Some(reason.into()))).await
    }

    /// Lists the accounts, with those who are online first, and the open invitations.
    async fn roll(&self) -> Result<Roll, Denial> {
        let here = self.in_world(|engine| engine.online_people()).await?;
        let database = &mut *self.store.database().await?;
        let mut people = Vec::from_iter(accounts::list(database).await?.into_iter().map(|row| RollLine {
            is_here: here.contains(&row.id),
            is_host: row.password_hash.is_none() || self.endpoints.settings.names_as_host(&row.name),
            is_muted: row.is_muted,
            is_banned: row.standing == AccountStatus::Banned,
            last_seen: row.seen_on,
            name: row.name,
        }));
        people.sort_by_cached_key(|person| (!person.is_here, person.name.to_lowercase()));
        Ok(Roll { people, invitations: invitations::list(database).await? })
    }

    async fn invite(
        &self,
        by: Option<&Account>,
        people: u32,
        days: u32,
        name: Option<String>,
    ) -> Result<Reply, Denial> {
        let name = name.as_deref().map(validate_name).transpose()?;
        let settings = &self.endpoints.settings;
        if !(1..=MAX_INVITED).contains(&people) || !(1..=MAX_DAYS).contains(&days) {
            return Err(Refusal::InvitationOutOfRange.into());
        } else if settings.registration == Some(crate::Registration::Closed) {
            return Err(Refusal::InvitingWhileClosed.into());
        } else if by.is_some() && name.as_ref().is_some_and(|name| settings.names_as_host(name)) {
            return Err(Refusal::InvitingAHost.into());
        }
        let (addresses, reach) = self.endpoints.share().await.map_err(Refusal::Server)?;
        let database = &mut *self.store.durable_database().await?;
        let code = secrets::code();
        if invitations::list(database).await?.len() >= MAX_INVITATIONS {
            return Err(Refusal::TooManyInvitations.into());
        } else if let Some(taken) = accounts::find(database, name.as_deref().unwrap_or_default()).await? {
            check_not_deleted(&taken)?;
            return Err(Refusal::InvitedNameTaken(taken.name).into());
        } else if let Some(name) = &name {
            names::check_distinct(database, settings, name).await?;
        }
        let places = if name.is_some() { 1 } else { people };
        let number = invitations::add(database, &secrets::hash_of_code(&code), name.as_deref(), places, days).await?;
        let whom =
            name.unwrap_or_else(|| if people == 1 { "one person".into() } else { format!("up to {people} people") });
        Ok(Reply::Invitation(Invitation {
            addresses: addresses.iter().map(|address| format!("{address}#{code}")).collect(),
            terms: format!("The code admits {whom} within {days} {}.", if days == 1 { "day" } else { "days" }),
            reach: reach.into(),
            code,
            number,
        }))
    }
}
