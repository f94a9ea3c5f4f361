//! What a person may do to their own account: export it, change its password, sign out elsewhere, or delete it.

use courtyard_protocol::{AccountOrder, Reply};

use super::{Account, Accounts, issue_token, passwords};
use crate::denial::{Denial, Refusal};
use crate::engine::Handle;
use crate::store::accounts::{self, AccountStatus};
use crate::web::{ClientAddress, Replies};

impl Accounts {
    /// Carries out a person's request about their own account. Returns a new token if the old ones were revoked, and
    /// the final reply.
    pub async fn execute(
        &self,
        account: &mut Account,
        order: AccountOrder,
        client_address: ClientAddress,
        engine: &Handle,
        replies: &Replies,
    ) -> Result<(Option<String>, Reply), Denial> {
        self.store.check_saving()?;
        let done = |text: &str| Reply::Done(text.into());
        match order {
            AccountOrder::Export => Ok((None, self.export(account, replies).await?)),
            _ if !account.has_password => Err(Refusal::OwnerHasNoPassword.into()),
            AccountOrder::ChangePassword { old, new } => {
                passwords::check_length(&new)?;
                self.check_password(account, old, client_address).await?;
                let hash = self.passwords.hash(new).await?;
                let token = self.reissue_token(account, Some(hash)).await?;
                Ok((Some(token), done("Your password is changed, and every other device is signed out.")))
            }
            AccountOrder::SignOutElsewhere => {
                Ok((Some(self.reissue_token(account, None).await?), done("Every other device is signed out.")))
            }
            AccountOrder::Delete { password } => {
                self.check_password(account, password, client_address).await?;
                Ok((None, done(self.delete(account, engine).await?)))
            }
        }
    }

    async fn check_password(
        &self,
        account: &Account,
        password: String,
        client_address: ClientAddress,
    ) -> Result<(), Denial> {
        let is_right = self.is_password_of(&account.name, password, Some(client_address.ip)).await?;
        if is_right { Ok(()) } else { Err(Refusal::WrongPassword.into()) }
    }

    /// Revokes all of an account's tokens, sets any new password, and returns a new token for this connection.
    async fn reissue_token(&self, account: &mut Account, password_hash: Option<String>) -> Result<String, Denial> {
        let database = &mut *self.store.durable_database().await?;
        account.confirm(database).await?;
        tracing::info!(name = account.name, has_new_password = password_hash.is_some(), "signed out elsewhere");
        account.stamp = accounts::revoke(database, account.id, password_hash).await?;
        issue_token(database, account.id).await
    }

    /// Deletes an account, and returns what to tell its owner. The account is marked in the database first, so that the
    /// next start finishes the erasure after a crash.
    async fn delete(&self, account: &Account, engine: &Handle) -> Result<&'static str, Denial> {
        let Account { id, name, .. } = account.clone();
        {
            let database = &mut *self.store.durable_database().await?;
            account.confirm(database).await?;
            accounts::set_status(database, id, AccountStatus::Deleting).await?;
        }
        engine.with(move |engine| engine.erase(id, &name)).await?;
        tracing::info!(name = account.name, "deleted their account");
        Ok(match self.store.erase(id).await {
            Ok(()) => "Your account is deleted, with your dogs, your voice, your walks and your takes.",
            Err(_) => "Your account is deleted. Its data goes as soon as the server can save again.",
        })
    }
}
