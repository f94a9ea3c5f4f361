//! A guest's own copy of their dog, in case its world is lost or closed to them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use courtyard::files::{DOG_EXTENSION, safe_stem};
use courtyard_link::{Command, View};

use super::{Shared, commands};
use crate::lock;

const LOOK_TIME: Duration = Duration::from_secs(3);
const COPY_TIME: Duration = Duration::from_secs(60);
/// Besides the largest. A world that has lost a dog gives a puppy of the same name, which must not push it out.
const VISITS_KEPT: usize = 5;

/// Copies the dog when it is first addressed, and again while it is being trained. Each visit has a file of its own.
pub(super) async fn keep(shared: Arc<Shared>, copies: PathBuf, url: String) {
    let world = safe_stem(url.split_once("://").map_or(&url, |(_, rest)| rest));
    let mut copied = None;
    let mut has_complained = false;
    loop {
        tokio::time::sleep(LOOK_TIME).await;
        let (state, folder, began) = {
            let live = lock(&shared.live);
            let Some((dog, name)) = own_dog(live.link.view()).filter(|_| live.interruption.is_none()) else { continue };
            let folder = copies.join(&world).join(format!("{}-{dog}", safe_stem(name)));
            ((dog, live.connected, live.trained), folder, live.connected)
        };
        let is_due = |(last, at): &((_, _, _), tokio::time::Instant)| {
            *last != state && ((last.0, last.1) != (state.0, state.1) || at.elapsed() >= COPY_TIME)
        };
        if !copied.as_ref().is_none_or(is_due) {
            continue;
        }
        copied = Some((state, tokio::time::Instant::now()));
        let seconds = began.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
        let draft = folder.join("draft");
        let file = folder.join(format!("{seconds}.{DOG_EXTENSION}"));
        let made = std::fs::create_dir_all(&folder);
        // A refusal means that the dog or the connection has changed, which brings another try.
        if made.is_ok() && commands::obey(Command::Export(draft.clone()), &shared).await.is_err() {
            continue;
        }
        let is_same_dog = lock(&shared.live).link.view().me.dog == Some(state.0);
        let kept =
            made.and_then(|()| if is_same_dog { std::fs::rename(&draft, file) } else { std::fs::remove_file(&draft) });
        match kept {
            Ok(()) => prune(&folder),
            Err(_) if std::mem::replace(&mut has_complained, true) => {}
            Err(error) => lock(&shared.live)
                .news
                .notify(format!("no copy of your dog can be kept in {}: {error}", copies.display())),
        }
    }
}

fn own_dog(view: &View) -> Option<(u64, &str)> {
    Some((view.me.dog?, &view.my_dog().filter(|dog| dog.owner == view.my_name)?.name))
}

fn prune(folder: &Path) {
    let copy = |entry: std::fs::DirEntry| {
        let seconds: u64 = entry.file_name().to_str()?.strip_suffix(DOG_EXTENSION)?.strip_suffix('.')?.parse().ok()?;
        Some((seconds, entry.metadata().ok()?.len(), entry.path()))
    };
    let mut copies = Vec::from_iter(std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(copy));
    copies.sort();
    let largest = copies.iter().max_by_key(|(_, bytes, _)| *bytes);
    for old in copies.iter().rev().skip(VISITS_KEPT).filter(|copy| Some(*copy) != largest) {
        std::fs::remove_file(&old.2).ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn puppies_never_push_out_the_dog_that_knew_most() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("mine.dog"), "").unwrap();
        for visit in 1..=12 {
            std::fs::write(folder.path().join(format!("{visit}.dog")), if visit == 2 { "trained" } else { "new" })
                .unwrap();
            prune(folder.path());
        }
        let mut left = Vec::from_iter(folder.path().read_dir().unwrap().map(|it| it.unwrap().file_name()));
        left.sort();
        assert_eq!(left, ["10.dog", "11.dog", "12.dog", "2.dog", "8.dog", "9.dog", "mine.dog"]);
    }
}
