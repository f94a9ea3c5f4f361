//! Noticing that the files of an open database have been deleted, moved, replaced or written over.
//!
//! SQLite notices none of these, and goes on reporting commits that nobody will be able to read. A file that has lost
//! its name is known by its inode. One that has been written over, as by `cp`, is known by its header: each commit
//! puts a new mark there, as `user_version`, so the file's mark must be one of ours, and must never go back.
//! The same holds for the mark that the connection reads, which shows a log that has been written over too.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::Context;
use sqlx::{Row, SqliteConnection};

use super::files::{DATABASE, log_of};

/// Why no commit to an open database could last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Loss {
    /// This file has lost its name. The connection can still read all of it.
    #[error(
        "{0} has been deleted, moved or replaced; put it back, or stop the host's program, which then saves the world elsewhere"
    )]
    TakenAway(&'static str),
    /// The database's own bytes are gone.
    #[error(
        "world.db has been replaced by writing over it; stop the host's program, which leaves the new file as it is"
    )]
    Overwritten,
    /// The file's end is gone. It can also seem so for a moment, if another program shrinks it and grows it again.
    #[error("world.db has been cut short, as by writing over it; stop the host's program, and restore a backup")]
    CutShort,
    /// The database is sound, but another program has put another state in it.
    #[error(
        "world.db has been replaced by another state of a world; stop the host's program, which leaves that as it is"
    )]
    RolledBack,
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
    /// The longest that the file has been since SQLite last shrank it, in bytes.
    length_seen: u64,
    /// The rank of the last commit that is known to have succeeded.
    rank_committed: u64,
    is_rolled_back: bool,
}

impl OpenFiles {
    pub async fn of(folder: &Path, database: &mut SqliteConnection) -> anyhow::Result<Self> {
        let latest = latest_mark(database).await?;
        let path = folder.join(DATABASE);
        let file = File::open(&path)?;
        Ok(Self {
            inherited_marks: [Header::of(&file).context("world.db cannot be read")?.mark, latest],
            file,
            log: Name::of(log_of(&path)),
            database: Name::of(path),
            first_mark: rand::random(),
            marks_issued: 0,
            rank_seen: 0,
            length_seen: 0,
            rank_committed: 0,
            is_rolled_back: false,
        })
    }

    /// The `user_version` for the next commit.
    pub fn issue_mark(&mut self) -> i32 {
        let mark = self.first_mark.wrapping_add(self.marks_issued);
        self.marks_issued = self.marks_issued.saturating_add(1);
        mark.cast_signed()
    }

    /// Notes that the commit with the last mark that was issued has succeeded.
    pub fn note_commit(&mut self) {
        let last = self.first_mark.wrapping_add(self.marks_issued).wrapping_sub(1);
        self.rank_committed = self.rank(last).unwrap_or_default();
    }

    /// Notes the mark that the connection reads, from [`latest_mark`].
    pub fn note_latest_mark(&mut self, mark: u32) {
        self.is_rolled_back = self.rank(mark).is_none_or(|rank| rank < self.rank_committed);
    }

    /// Checks that SQLite could have left the file's mark and length as they are, and notes them.
    fn follow_file(&mut self) -> Result<(), Loss> {
        let length = self.file.metadata().map_or(self.length_seen, |file| file.len());
        let header = Header::of(&self.file).ok_or(Loss::Overwritten)?;
        let rank = self.rank(header.mark).ok_or(Loss::Overwritten)?;
        if self.is_rolled_back {
            return Err(Loss::RolledBack);
        } else if rank < self.rank_seen {
            return Err(Loss::Overwritten);
        }
        self.rank_seen = rank;
        // SQLite changes the header before the length, so a file that is growing may be shorter than its header says.
        if length < self.length_seen.min(header.length) {
            return Err(Loss::CutShort);
        }
        self.length_seen = length;
        Ok(())
    }

    pub fn loss(&mut self) -> Option<Loss> {
        if let Err(loss) = self.follow_file() {
            Some(loss)
        } else if !self.database.is_kept() {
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

/// The mark of the last commit, as a connection sees it through the log.
pub(super) async fn latest_mark(database: &mut SqliteConnection) -> sqlx::Result<u32> {
    let row = sqlx::raw_sql("PRAGMA user_version").fetch_one(database).await?;
    row.try_get(0).map(i32::cast_unsigned)
}

/// What is read of a database's header. See <https://sqlite.org/fileformat.html#the_database_header>.
struct Header {
    mark: u32,
    /// How long the file should be, in bytes.
    length: u64,
}

impl Header {
    /// None unless it is whole, and says that there is a write-ahead log. A file from `backup` has the mark of its
    /// moment, but no log.
    fn of(mut file: &File) -> Option<Self> {
        const WITH_LOG: u8 = 2;
        let mut bytes = [0; 64];
        file.rewind().and_then(|()| file.read_exact(&mut bytes)).ok()?;
        let number_at = |at: usize| u32::from_be_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
        let page_bytes = u16::from_be_bytes([bytes[16], bytes[17]]);
        let header = Self { mark: number_at(60), length: u64::from(page_bytes) * u64::from(number_at(28)) };
        (bytes[18] == WITH_LOG).then_some(header)
    }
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
