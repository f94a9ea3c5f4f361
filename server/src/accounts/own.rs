//! What somebody may do to their own account.

use std::time::Instant;

use courtyard_protocol::{AccountOrder, Reply};
use serde_json::json;

use super::{Account, Accounts, issue_token, passwords};
use crate::denial::Denial;
use crate::engine::Handle;
use crate::store::accounts::{self, Standing};
use crate::store::people;
use crate::throttle::try_again;
use crate::web::Visitor;

const PART_BYTES: usize = 256 * 1024;
const DELETED: &str = "your account has been deleted";

impl Accounts {
    /// Returns any new token, and the replies.
    pub async fn obey(
        &self,
        account: &mut Account,
        order: AccountOrder,
        visitor: Visitor,
        engine: &Handle,
    ) -> Result<(Option<String>, Vec<Reply>), Denial> {
        self.store.check_saving()?;
        let done = |text: &str| vec![Reply::Done(text.into())];
        match order {
            AccountOrder::Export => Ok((None, self.export(account).await?)),
            _ if !account.has_password => {
                Err("you own this world, so you have no password, and your account goes only with its folder".into())
            }
            AccountOrder::ChangePassword { old, new } => {
                passwords::check_length(&new)?;
                self.check_password(account, old, visitor).await?;
                let token = self.sign_in_anew(account, Some(self.passwords.hash(new).await?)).await?;
                Ok((Some(token), done("Your password is changed, and every other device is signed out.")))
            }
            AccountOrder::SignOutElsewhere => {
                Ok((Some(self.sign_in_anew(account, None).await?), done("Every other device is signed out.")))
            }
            AccountOrder::Delete { password } => {
                self.check_password(account, password, visitor).await?;
                Ok((None, done(self.delete(account, engine).await?)))
            }
            _ => Err("this server does not know that order".into()),
        }
    }

    async fn check_password(&self, account: &Account, password: String, visitor: Visitor) -> Result<(), Denial> {
        let is_right = self.is_password_of(&account.name, password, Some(visitor.address)).await?;
        if is_right { Ok(()) } else { Err("wrong password, so nothing has changed".into()) }
    }

    async fn sign_in_anew(&self, account: &mut Account, password_hash: Option<String>) -> Result<String, Denial> {
        let database = &mut *self.store.database().await?;
        account.confirm(database).await?;
        tracing::info!(name = account.name, has_new_password = password_hash.is_some(), "signed out elsewhere");
        account.stamp = accounts::revoke(database, account.id, password_hash).await?;
        issue_token(database, account.id).await
    }

    /// The mark comes first, so that a start after a crash finishes the work.
    async fn delete(&self, account: &Account, engine: &Handle) -> Result<&'static str, Denial> {
        let Account { id, name, .. } = account.clone();
        {
            let database = &mut *self.store.database().await?;
            account.confirm(database).await?;
            accounts::set_standing(database, id, Standing::Deleting).await?;
        }
        engine.with(move |engine| engine.erase(id, &name, DELETED)).await?;
        tracing::info!(name = account.name, "deleted their account");
        Ok(match self.store.erase(id).await {
            Ok(()) => "Your account is deleted, with your dogs, your voice, your walks and your takes.",
            Err(_) => "Your account is deleted. Its data goes as soon as the server can save again.",
        })
    }

    async fn export(&self, account: &Account) -> Result<Vec<Reply>, Denial> {
        let busy = |wait| format!("too many exports at once; {}", try_again(wait));
        self.exports.spend(account.id, Instant::now()).map_err(busy)?;
        let (_, saved) = self.store.load_person(account).await?;
        let books = people::in_the_books(&mut *self.store.database().await?, &account.name).await?;
        let name = account.name.clone();
        let writing = tokio::task::spawn_blocking(move || {
            let dogs =
                saved.dogs.iter().map(|(id, dog, _)| json!({"id": id, "name": dog.name, "trainers": dog.trainers}));
            let takes = saved.takes.iter().map(|(number, take)| {
                json!({"number": number, "game": take.game.name(), "side": take.side_name(),
                       "source": take.source.name(), "runs": take.runs()})
            });
            let agenda = &saved.agent.agenda;
            let reports =
                agenda.reports.iter().map(|it| json!({"order": it.order, "failure": it.failure, "lines": it.lines}));
            let whole = json!({
                "name": name, "dogs": Vec::from_iter(dogs), "dogs_set_aside": saved.damaged_dogs,
                "orders": Vec::from_iter(agenda.orders.iter().map(|order| &order.text)),
                "reports": Vec::from_iter(reports), "institutions": books,
            });
            let mut files = saved.files();
            files.push(("account.json".into(), format!("{whole:#}\n")));
            files.push(("takes.json".into(), format!("{}\n", json!(Vec::from_iter(takes)))));
            files
        });
        let files = writing.await.map_err(anyhow::Error::from)?;
        let parts = files
            .iter()
            .flat_map(|(name, text)| parts(text).map(|text| Reply::File { name: name.clone(), text: text.into() }));
        Ok(parts.chain([Reply::Done(format!("Your data is in {} files.", files.len()))]).collect())
    }
}

fn parts(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let part;
        (part, text) = text.split_at(text.floor_char_boundary(PART_BYTES));
        (!part.is_empty()).then_some(part)
    })
}
