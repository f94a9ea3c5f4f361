//! Backs up a guest's dog to their own computer, in case its world is lost or closed to them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use courtyard::files::{DOG_EXTENSION, safe_stem};
use courtyard_link::client::{ClientState, Tone};
use courtyard_link::{Command, View};
use courtyard_protocol::Id;
use tokio::sync::watch;

use super::{Input, InputQueue, Request};

const CHECK_EVERY: Duration = Duration::from_secs(3);
/// The shortest time between two backups of a dog that is being trained.
const BACKUP_EVERY: Duration = Duration::from_secs(60);
/// How many of a dog's latest backups are kept. The largest is kept too, since a world that has lost a dog gives a
/// puppy of the same name, whose backups must not push out the trained dog's.
const MAX_RECENT_BACKUPS: usize = 5;

/// The state of things at a backup, from which to tell when the next is due.
struct Backup {
    dog: Id,
    reconnections: u32,
    training_events: u64,
    made: Instant,
}

impl Backup {
    fn is_due_after(&self, last: &Self) -> bool {
        let has_been_trained = self.training_events != last.training_events;
        self.dog != last.dog
            || self.reconnections != last.reconnections
            || (has_been_trained && last.made.elapsed() >= BACKUP_EVERY)
    }
}

/// Backs up the person's dog when it is first addressed, and again while it is being trained. Each connection has a
/// file of its own, named for the time at which it began.
pub(super) async fn run(inputs: InputQueue, states: watch::Receiver<Arc<ClientState>>, backups: PathBuf, url: String) {
    let world = safe_stem(url.split_once("://").map_or(&url, |(_, rest)| rest));
    let mut last: Option<Backup> = None;
    let mut connected = SystemTime::now();
    let mut reconnections = 0;
    let mut has_complained = false;
    loop {
        tokio::time::sleep(CHECK_EVERY).await;
        let state = states.borrow().clone();
        if state.reconnections != reconnections {
            reconnections = state.reconnections;
            connected = SystemTime::now();
        }
        let Some((dog, name)) = own_dog(state.view()) else { continue };
        let backup = Backup { dog, reconnections, training_events: state.training_events, made: Instant::now() };
        if !state.is_online() || last.as_ref().is_some_and(|last| !backup.is_due_after(last)) {
            continue;
        }
        last = Some(backup);
        let folder = backups.join(&world).join(format!("{}-{dog}", safe_stem(name)));
        if let Err(error) = save(&inputs, &states, dog, &folder, connected).await
            && !has_complained
        {
            has_complained = true;
            let text = format!("no copy of your dog can be kept in {}: {error}", backups.display());
            inputs.push(Input::Notice(text, Tone::Error));
        }
    }
}

/// Exports the addressed dog into its folder, and keeps the file only if that is still `dog`.
async fn save(
    inputs: &InputQueue,
    states: &watch::Receiver<Arc<ClientState>>,
    dog: Id,
    folder: &Path,
    connected: SystemTime,
) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    let draft = folder.join("draft");
    let Request(export) = inputs.request(Command::ExportDog(draft.clone()));
    if !matches!(export.await, Ok(Ok(_))) {
        // A refusal means that the dog or the connection has changed, which makes another backup due.
        return Ok(());
    }
    let is_same_dog = states.borrow().view().me.dog == Some(dog);
    if is_same_dog {
        let seconds = connected.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
        std::fs::rename(&draft, folder.join(format!("{seconds}.{DOG_EXTENSION}")))?;
    } else {
        std::fs::remove_file(&draft)?;
    }
    prune(folder);
    Ok(())
}

/// Returns the id and name of the addressed dog, if this person owns it.
fn own_dog(view: &View) -> Option<(Id, &str)> {
    Some((view.me.dog?, &view.my_dog().filter(|dog| dog.owner == view.my_name)?.name))
}

/// A backup on disk. They sort from the oldest to the newest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct BackupFile {
    seconds: u64,
    bytes: u64,
    path: PathBuf,
}

impl BackupFile {
    fn of(entry: std::fs::DirEntry) -> Option<Self> {
        let seconds = entry.file_name().to_str()?.strip_suffix(DOG_EXTENSION)?.strip_suffix('.')?.parse().ok()?;
        Some(Self { seconds, bytes: entry.metadata().ok()?.len(), path: entry.path() })
    }
}

/// Deletes all but the latest few backups in a folder, and the largest.
fn prune(folder: &Path) {
    let Ok(entries) = std::fs::read_dir(folder) else { return };
    let mut files = Vec::from_iter(entries.flatten().filter_map(BackupFile::of));
    files.sort();
    let largest = files.iter().max_by_key(|file| file.bytes);
    for old in files.iter().rev().skip(MAX_RECENT_BACKUPS) {
        if Some(old) != largest {
            std::fs::remove_file(&old.path).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn puppies_never_push_out_the_dog_that_knew_most() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("mine.dog"), "").unwrap();
        for number in 1..=12 {
            std::fs::write(folder.path().join(format!("{number}.dog")), if number == 2 { "trained" } else { "new" })
                .unwrap();
            prune(folder.path());
        }
        let mut left = Vec::from_iter(folder.path().read_dir().unwrap().map(|it| it.unwrap().file_name()));
        left.sort();
        assert_eq!(left, ["10.dog", "11.dog", "12.dog", "2.dog", "8.dog", "9.dog", "mine.dog"]);
    }
}
