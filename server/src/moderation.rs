//! A host's commands about people. They come from a host in the world, or from the command line.

use std::sync::Arc;

use courtyard_protocol::limits::CHAT_CHARS;
use courtyard_protocol::{Invitation, Moderation, Reply, Roll, RollLine, clean_text};

use crate::accounts::names::{self, usable};
use crate::accounts::{Account, Accounts, check_not_deleted, secrets};
use crate::denial::Denial;
use crate::engine::{Engine, Handle};
use crate::reach::Reach;
use crate::store::accounts::{self, AccountRow, Standing};
use crate::store::{Store, invitations};

const MOST_INVITED: u32 = 10_000;
const MOST_DAYS: u32 = 366;
const MOST_INVITATIONS: usize = 1000;

pub(crate) struct Moderator {
    store: Store,
    accounts: Arc<Accounts>,
    reach: Reach,
    /// None if the world is not running.
    engine: Option<Handle>,
}

impl Moderator {
    pub fn new(store: Store, accounts: Arc<Accounts>, reach: Reach, engine: Option<Handle>) -> Self {
        Self { store, accounts, reach, engine }
    }

    pub async fn obey_person(&self, by: &Account, order: Moderation) -> Result<Reply, Denial> {
        if !by.is_host(&self.reach.settings) {
            return Err("only a host may do that; a server names its hosts with --host NAME".into());
        }
        self.obey(Some(by), order).await
    }

    /// With nobody, it comes from the command line.
    pub async fn obey(&self, by: Option<&Account>, order: Moderation) -> Result<Reply, Denial> {
        if order != Moderation::List {
            tracing::info!(by = by.map(|host| &host.name), ?order, "a host's command");
        }
        let done = match order {
            Moderation::List => return Ok(Reply::Roll(self.roll().await?)),
            Moderation::Invite { people, days, name } => return self.invite(by, people, days, name).await,
            Moderation::Uninvite { number } => {
                match (invitations::withdraw(&mut *self.store.durable_database().await?, number).await?, number) {
                    (0, Some(number)) => {
                        return Err(format!("invitation {number} is not open; `list` shows them").into());
                    }
                    (count, _) => format!("Invitations withdrawn: {count}. Accounts that they made stay."),
                }
            }
            Moderation::Kick { person } => {
                let AccountRow { id, name, .. } = self.target(by, &person).await?;
                if !self.in_world(move |it| it.turn_out(id, "a host has sent you out of the world".into())).await? {
                    return Err(format!("{name} is not here").into());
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
                let standing = if is_banned { Standing::Banned } else { Standing::Active };
                accounts::set_standing(&mut *self.store.durable_database().await?, id, standing).await?;
                self.in_world(move |it| is_banned && it.turn_out(id, "a host has banned you from this world".into()))
                    .await?;
                match is_banned {
                    true => format!(
                        "{name} is banned. To keep them from making a new account, withdraw any invitation that they have."
                    ),
                    false => format!("{name} may come back."),
                }
            }
            Moderation::ResetPassword { person } => {
                // A window's world that has moved to a server has no other way in for its owner.
                let row = if by.is_none() { self.find(&person).await? } else { self.target(by, &person).await? };
                let password = secrets::code().to_lowercase();
                let hash = self.accounts.passwords.hash(password.clone()).await?;
                self.sign_out(&row, Some(hash), "a host has reset your password").await?;
                format!("The password of {} is now {password}", row.name)
            }
            Moderation::Revoke { person } => {
                let row = self.target(by, &person).await?;
                self.sign_out(&row, None, "a host has signed you out; sign in with your password").await?;
                format!("{} is signed out on every device.", row.name)
            }
            Moderation::Announce { text } => {
                let text =
                    clean_text(&text, CHAT_CHARS).map_err(|error| format!("that cannot be announced: {error}"))?;
                let engine = self.engine.as_ref().ok_or("the world is not running, so nobody would hear it")?;
                let text = format!("{} announces: {text}", by.map_or("The host", |host| &host.name));
                let told = engine.with(move |it| (it.announce(&text), it.who_is_here().len()).1).await?;
                format!("People told: {told}.")
            }
            _ => return Err("this server does not know that order".into()),
        };
        Ok(Reply::Done(done))
    }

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
        let name = usable(typed)?;
        let row = accounts::find(&mut *self.store.database().await?, &name).await?;
        let row = row.ok_or(format!("there is no account called {name}; `list` shows them"))?;
        check_not_deleted(&row).map(|()| row)
    }

    /// One host cannot act against another, except from the command line.
    async fn target(&self, by: Option<&Account>, typed: &str) -> Result<AccountRow, Denial> {
        let row = self.find(typed).await?;
        if row.password_hash.is_none() {
            return Err(format!("{} owns this world", row.name).into());
        } else if by.is_some() && self.reach.settings.names_as_host(&row.name) {
            return Err(format!("{} is a host, so only the server's command line may do that", row.name).into());
        }
        Ok(row)
    }

    async fn sign_out(
        &self,
        row: &AccountRow,
        password_hash: Option<String>,
        reason: &'static str,
    ) -> Result<(), Denial> {
        let id = row.id;
        accounts::revoke(&mut *self.store.durable_database().await?, id, password_hash).await?;
        self.in_world(move |engine| engine.remove(id, Some(Denial::SignedOut(reason.into())))).await
    }

    async fn roll(&self) -> Result<Roll, Denial> {
        let here = self.in_world(|engine| engine.who_is_here()).await?;
        let database = &mut *self.store.database().await?;
        let mut people = Vec::from_iter(accounts::list(database).await?.into_iter().map(|row| RollLine {
            is_here: here.contains(&row.id),
            is_host: row.password_hash.is_none() || self.reach.settings.names_as_host(&row.name),
            is_muted: row.is_muted,
            is_banned: row.standing == Standing::Banned,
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
        let name = name.as_deref().map(usable).transpose()?;
        let settings = &self.reach.settings;
        if !(1..=MOST_INVITED).contains(&people) || !(1..=MOST_DAYS).contains(&days) {
            return Err(format!("an invitation is for 1 to {MOST_INVITED} people, and 1 to {MOST_DAYS} days").into());
        } else if settings.registration == Some(crate::Registration::Closed) {
            return Err("registration is closed, so an invitation would admit nobody".into());
        } else if by.is_some() && name.as_ref().is_some_and(|name| settings.names_as_host(name)) {
            return Err("only the server's command line may invite a host".into());
        }
        let (addresses, reach) = self.reach.share().await.map_err(|error| error.to_string())?;
        let database = &mut *self.store.durable_database().await?;
        let code = secrets::code();
        if invitations::list(database).await?.len() >= MOST_INVITATIONS {
            return Err(format!("{MOST_INVITATIONS} invitations are open already; withdraw some").into());
        } else if let Some(taken) = accounts::find(database, name.as_deref().unwrap_or_default()).await? {
            check_not_deleted(&taken)?;
            return Err(format!("the name {} is taken, so it needs no invitation", taken.name).into());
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
