//! What somebody may do to their own account.

use courtyard_protocol::{AccountOrder, Reply};

use super::{Account, Accounts, issue_token, passwords};
use crate::denial::Denial;
use crate::engine::Handle;
use crate::store::accounts::{self, Standing};
use crate::web::{Replies, Visitor};

const DELETED: &str = "your account has been deleted";

impl Accounts {
    /// Returns any new token, and the last reply.
    pub async fn obey(
        &self,
        account: &mut Account,
        order: AccountOrder,
        visitor: Visitor,
        engine: &Handle,
        replies: &Replies,
    ) -> Result<(Option<String>, Reply), Denial> {
        self.store.check_saving()?;
        let done = |text: &str| Reply::Done(text.into());
        match order {
            AccountOrder::Export => Ok((None, self.export(account, replies).await?)),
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
        let database = &mut *self.store.durable_database().await?;
        account.confirm(database).await?;
        tracing::info!(name = account.name, has_new_password = password_hash.is_some(), "signed out elsewhere");
        account.stamp = accounts::revoke(database, account.id, password_hash).await?;
        issue_token(database, account.id).await
    }

    /// The mark comes first, so that a start after a crash finishes the work.
    async fn delete(&self, account: &Account, engine: &Handle) -> Result<&'static str, Denial> {
        let Account { id, name, .. } = account.clone();
        {
            let database = &mut *self.store.durable_database().await?;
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
}
