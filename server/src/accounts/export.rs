//! A person's data export: everything that the world stores about them, sent to their client as files.

use std::time::Instant;

use courtyard_protocol::Reply;
use serde_json::json;

use super::{Account, Accounts};
use crate::denial::{Denial, Refusal};
use crate::store::people;
use crate::web::Replies;
use crate::workers::run_on_worker;

const ACCOUNT_FILE: &str = "account.json";
/// The most bytes of a file that go in one reply.
const PART_BYTES: usize = 256 * 1024;
/// How many audit records one query searches for a person's data export. The store cannot commit while the query runs,
/// so it must be quick.
const RECORDS_AT_ONCE: u64 = 2000;

impl Accounts {
    /// Sends a person all their data, as files in parts. The audit log is read only as fast as the client receives it.
    pub(super) async fn export(&self, account: &Account, replies: &Replies) -> Result<Reply, Denial> {
        self.exports.spend(account.id, Instant::now()).map_err(Refusal::TooManyExports)?;
        let (_, saved) = self.store.load_person(account).await?;
        let mut books = people::holdings(&mut *self.store.database().await?, &account.name).await?;
        books["log"] = json!([]);
        let name = account.name.clone();
        let writing = run_on_worker(move || {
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
        // The empty `log` array is the last in the file, so the records are streamed in before the last `]`.
        let (before_log, after_log) = whole.split_at(whole.rfind(']').unwrap_or_default());
        send_file(replies, ACCOUNT_FILE, before_log).await?;
        self.send_log(&account.name, replies).await?;
        send_file(replies, ACCOUNT_FILE, after_log).await?;
        Ok(Reply::Done(format!("Your data is in {} files.", files.len() + 1)))
    }

    /// Sends a person's audit records, as the elements of a JSON array.
    async fn send_log(&self, name: &str, replies: &Replies) -> Result<(), Denial> {
        let last = *self.store.committed().borrow();
        let mut separator = "";
        for first in (1..=last).step_by(RECORDS_AT_ONCE as usize) {
            let records = first..first + RECORDS_AT_ONCE;
            let lines = people::log_lines(&mut *self.store.database().await?, name, records).await?;
            let mut text = String::new();
            for line in lines {
                text += &format!("{separator}\n      {line}");
                separator = ",";
            }
            send_file(replies, ACCOUNT_FILE, &text).await?;
        }
        Ok(())
    }
}

/// Sends text in parts, for the client to append to the file `name`.
async fn send_file(replies: &Replies, name: &str, mut text: &str) -> Result<(), Denial> {
    while !text.is_empty() {
        let (part, rest) = text.split_at(text.floor_char_boundary(PART_BYTES));
        replies.send(Reply::File { name: name.into(), text: part.into() }).await?;
        text = rest;
    }
    Ok(())
}
