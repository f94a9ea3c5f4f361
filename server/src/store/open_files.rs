//! Noticing that the files of an open database have been deleted, moved, replaced or written over.
//!
//! SQLite notices none of these, and goes on reporting commits that nobody will be able to read. A file that has lost
//! its name is known by its inode. One that has been written over, as by `cp`, is known by its header: each commit
//! puts a new mark there, as `user_version`, so the file's mark must be one of ours, and must never go back.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::Context;
use sqlx::SqliteConnection;

use super::files::{DATABASE, log_of};

/// Why no commit to an open database could last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Loss {
    /// This file has lost its name. The connection can still read all of it.
    #[error("{0} has been deleted, moved or replaced; stop the server, which then saves the world elsewhere")]
    TakenAway(&'static str),
    /// The database's own bytes are gone.
    #[error("world.db has been replaced by writing over it; stop the server, which leaves the new file as it is")]
    Overwritten,
}

/// The database and the log that a connection has open.
///
/// Drop it only while this process has no other connection to them, since closing a file releases SQLite's locks on it.
pub(super) struct OpenFiles {
    database: Name,
    log: Name,
    file: File,
    /// The marks from before this run: the file's own, and the latest in its log.
    inherited_marks: [u32; 2],
    first_mark: u32,
    marks_issued: u32,
    /// The highest rank that the file's mark has had.
    rank_seen: u64,
}

impl OpenFiles {
    pub async fn of(folder: &Path, database: &mut SqliteConnection) -> anyhow::Result<Self> {
        let latest: i32 = sqlx::query_scalar("PRAGMA user_version").persistent(false).fetch_one(database).await?;
        let path = folder.join(DATABASE);
        let file = File::open(&path)?;
        Ok(Self {
            inherited_marks: [mark_in(&file).context("world.db cannot be read")?, latest.cast_unsigned()],
            file,
            log: Name::of(log_of(&path)),
            database: Name::of(path),
            first_mark: rand::random(),
            marks_issued: 0,
            rank_seen: 0,
        })
    }

    /// The `user_version` for the next commit.
    pub fn issue_mark(&mut self) -> i32 {
        let mark = self.first_mark.wrapping_add(self.marks_issued);
        self.marks_issued = self.marks_issued.saturating_add(1);
        mark.cast_signed()
    }

    pub fn loss(&mut self) -> Option<Loss> {
        let Some(rank) = mark_in(&self.file).and_then(|mark| self.rank(mark)).filter(|it| *it >= self.rank_seen) else {
            return Some(Loss::Overwritten);
        };
        self.rank_seen = rank;
        if !self.database.is_kept() {
            Some(Loss::TakenAway(DATABASE))
        } else if !self.log.is_kept() {
            Some(Loss::TakenAway("world.db-wal"))
        } else {
            None
        }
    }

    /// Whether the folder's log is still the one that the connection has open.
    pub fn has_own_log(&self) -> bool {
        self.log.is_kept()
    }

    /// A mark's place in the order of writing. None if it was never this database's.
    fn rank(&self, mark: u32) -> Option<u64> {
        let number = mark.wrapping_sub(self.first_mark);
        if number < self.marks_issued {
            return Some(self.inherited_marks.len() as u64 + u64::from(number));
        }
        self.inherited_marks.iter().position(|inherited| *inherited == mark).map(|index| index as u64)
    }
}

/// The `user_version` in a database's header. None unless the header is whole, and says that there is a write-ahead log.
/// A file from `backup` has the mark of its moment, but no log.
fn mark_in(mut file: &File) -> Option<u32> {
    const WRITE_VERSION: usize = 18;
    const WITH_LOG: u8 = 2;
    let mut header = [0; 64];
    file.rewind().and_then(|()| file.read_exact(&mut header)).ok()?;
    let [.., a, b, c, d] = header;
    (header[WRITE_VERSION] == WITH_LOG).then_some(u32::from_be_bytes([a, b, c, d]))
}

/// A path, and the file that had it when the database was opened.
struct Name {
    path: PathBuf,
    file: Option<FileId>,
}

impl Name {
    fn of(path: PathBuf) -> Self {
        Self { file: id_of(&path), path }
    }

    fn is_kept(&self) -> bool {
        self.file.is_none() || id_of(&self.path) == self.file
    }
}

/// A device and an inode.
type FileId = (u64, u64);

#[cfg(unix)]
fn id_of(path: &Path) -> Option<FileId> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|it| (it.dev(), it.ino()))
}

/// Windows lets nobody take an open database away.
#[cfg(not(unix))]
fn id_of(_: &Path) -> Option<FileId> {
    None
}
