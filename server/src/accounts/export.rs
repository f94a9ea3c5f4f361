//! All that the world keeps of one person, as files for them.

use std::time::Instant;

use courtyard_protocol::Reply;
use serde_json::json;

use super::{Account, Accounts};
use crate::denial::Denial;
use crate::store::people;
use crate::throttle::try_again;
use crate::web::Replies;
use crate::workers::off_the_tick;

const ACCOUNT_FILE: &str = "account.json";
const PART_BYTES: usize = 256 * 1024;
/// The records of the audit log that are searched while commits wait.
const RECORDS_AT_ONCE: u64 = 2000;

impl Accounts {
    /// Sends each part of each file. The log is read only as fast as the client takes it.
    pub(super) async fn export(&self, account: &Account, replies: &Replies) -> Result<Reply, Denial> {
        let busy = |wait| format!("too many exports at once; {}", try_again(wait));
        self.exports.spend(account.id, Instant::now()).map_err(busy)?;
        let (_, saved) = self.store.load_person(account).await?;
        let mut books = people::in_the_books(&mut *self.store.database().await?, &account.name).await?;
        books["log"] = json!([]);
        let name = account.name.clone();
        let writing = off_the_tick(move || {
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
                "format": "courtyard-account", "name": name, "dogs": Vec::from_iter(dogs), "dogs_set_aside": saved.damaged_dogs,
                "orders": Vec::from_iter(agenda.orders.iter().map(|order| &order.text)),
                "reports": Vec::from_iter(reports), "institutions": books,
            });
            let mut files = saved.files();
            files.push(("takes.json".into(), format!("{}\n", json!(Vec::from_iter(takes)))));
            (files, format!("{whole:#}\n"))
        });
        let (files, whole) = writing.await?;
        for (name, text) in &files {
            send_file(replies, name, text).await?;
        }
        // The log comes last in it.
        let (before_log, after_log) = whole.split_at(whole.rfind(']').unwrap_or_default());
        send_file(replies, ACCOUNT_FILE, before_log).await?;
        self.send_log(&account.name, replies).await?;
        send_file(replies, ACCOUNT_FILE, after_log).await?;
        Ok(Reply::Done(format!("Your data is in {} files.", files.len() + 1)))
    }

    async fn send_log(&self, name: &str, replies: &Replies) -> Result<(), Denial> {
        let last = *self.store.committed().borrow();
        let mut separator = "";
        for first in (1..=last).step_by(RECORDS_AT_ONCE as usize) {
            let records = first..first + RECORDS_AT_ONCE;
            let lines = people::log_lines(&mut *self.store.database().await?, name, records).await?;
            let mut text = String::new();
            for line in lines {
                text += &format!("{}\n      {line}", std::mem::replace(&mut separator, ","));
            }
            send_file(replies, ACCOUNT_FILE, &text).await?;
        }
        Ok(())
    }
}

async fn send_file(replies: &Replies, name: &str, text: &str) -> Result<(), Denial> {
    for part in parts(text) {
        replies.send(Reply::File { name: name.into(), text: part.into() }).await?;
    }
    Ok(())
}

fn parts(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let part;
        (part, text) = text.split_at(text.floor_char_boundary(PART_BYTES));
        (!part.is_empty()).then_some(part)
    })
}
