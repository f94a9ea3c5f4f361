//! Detects that the files of an open database have been deleted, moved, replaced or overwritten.
//!
//! SQLite notices none of these, and goes on reporting commits that nobody will be able to read. A file that has been
//! deleted, moved or replaced is detected by its inode. One that has been overwritten in place, as by `cp`, is detected
//! by its header: each commit stores a new *commit id* there, as `user_version`. The id in the file must be one of
//! ours, and must never go back to an older one. The same holds for the id that the connection reads, which reveals a
//! write-ahead log that has been overwritten too.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::Context;
use sqlx::{Row, SqliteConnection};

use super::files::{DATABASE, wal_path};

/// A way in which another program has removed or changed an open database's files, so that further commits would be
/// lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum FileLoss {
    /// The named file is no longer at its path. The connection can still read all of it.
    #[error(
        "{0} has been deleted, moved or replaced; put it back, or stop the host's program, which then saves the world elsewhere"
    )]
    Removed(&'static str),
    /// The database file's contents have been overwritten in place, and are gone.
    #[error(
        "world.db has been replaced by writing over it; stop the host's program, which leaves the new file as it is"
    )]
    Overwritten,
    /// The database file has been truncated. This can also appear for a moment if another program shrinks and regrows
    /// it.
    #[error("world.db has been cut short, as by writing over it; stop the host's program, and restore a backup")]
    Truncated,
    /// The database and its log are intact, but another program has put a different state of a world in them.
    #[error(
        "world.db has been replaced by another state of a world; stop the host's program, which leaves that as it is"
    )]
    RolledBack,
}

/// The position of a commit in the order of writing, for detecting that the database has gone back to an older state.
/// The ids that commits store cannot be compared for this, since they start at random and wrap.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum CommitOrder {
    /// The last commit that had reached the database file when it was opened.
    InFileAtOpen,
    /// The last commit in the write-ahead log when the database was opened.
    InWalAtOpen,
    /// A commit made since the database was opened, numbered from 0.
    Ours(u32),
}

/// A commit that the writer is about to make.
pub(super) struct Commit {
    /// The number that identifies this commit. It is stored as SQLite's `user_version`, so that a replaced file can be
    /// detected.
    pub id: u32,
    order: CommitOrder,
}

/// Watches the database file and the write-ahead log that a connection has open.
///
/// Drop it only while this process has no other connection to that database, since closing a file releases SQLite's
/// locks on it.
pub(super) struct FileMonitor {
    database: WatchedPath,
    wal: WatchedPath,
    /// The database file, kept open to read its header.
    file: File,
    /// The commit id in the database file's header when it was opened.
    id_in_file_at_open: u32,
    /// The id of the last commit in the write-ahead log when the database was opened.
    id_in_wal_at_open: u32,
    /// The random id of the first commit after the database was opened. Later commits' ids count up from it.
    first_id: u32,
    commits_begun: u32,
    /// The newest commit that has been seen in the database file's header.
    newest_in_file: CommitOrder,
    /// The last commit that is known to have succeeded.
    last_success: CommitOrder,
    /// The length of the database file at the last check that passed, in bytes.
    length_seen: u64,
    /// Whether the latest commit that the connection sees is unknown, or older than the last successful one. Either
    /// means that another program has replaced the database's contents.
    is_rolled_back: bool,
}

impl FileMonitor {
    pub async fn new(folder: &Path, database: &mut SqliteConnection) -> anyhow::Result<Self> {
        let id_in_wal_at_open = read_commit_id(database).await?;
        let path = folder.join(DATABASE);
        let file = File::open(&path)?;
        Ok(Self {
            id_in_file_at_open: Header::read(&file).context("world.db cannot be read")?.commit_id,
            id_in_wal_at_open,
            file,
            wal: WatchedPath::new(wal_path(&path)),
            database: WatchedPath::new(path),
            first_id: rand::random(),
            commits_begun: 0,
            newest_in_file: CommitOrder::InFileAtOpen,
            last_success: CommitOrder::InFileAtOpen,
            length_seen: 0,
            is_rolled_back: false,
        })
    }

    /// Allocates the id of the next commit.
    pub fn begin_commit(&mut self) -> Commit {
        let number = self.commits_begun;
        self.commits_begun = number.saturating_add(1);
        Commit { id: self.first_id.wrapping_add(number), order: CommitOrder::Ours(number) }
    }

    /// Records that a commit has succeeded, so that any earlier state now counts as a rollback.
    pub fn record_success(&mut self, commit: Commit) {
        self.last_success = commit.order;
    }

    /// Takes the id of the latest commit that the connection sees, from [`read_commit_id`]. If that commit is unknown,
    /// or older than the last successful one, the next check reports a rollback.
    pub fn record_visible_id(&mut self, id: u32) {
        self.is_rolled_back = self.order_of(id).is_none_or(|order| order < self.last_success);
    }

    /// Fails if another program has changed the database's contents, or removed one of its files.
    pub fn check(&mut self) -> Result<(), FileLoss> {
        self.check_contents()?;
        if !self.database.is_same_file() {
            return Err(FileLoss::Removed(DATABASE));
        }
        if !self.wal.is_same_file() {
            return Err(FileLoss::Removed("world.db-wal"));
        }
        Ok(())
    }

    /// Fails if the database file has been overwritten, rolled back or truncated, judging by its length and the commit
    /// id in its header. Remembers both for the next check.
    fn check_contents(&mut self) -> Result<(), FileLoss> {
        let length = self.file.metadata().map_or(self.length_seen, |file| file.len());
        let header = Header::read(&self.file).ok_or(FileLoss::Overwritten)?;
        let in_file = self.order_of(header.commit_id).ok_or(FileLoss::Overwritten)?;
        if self.is_rolled_back {
            return Err(FileLoss::RolledBack);
        }
        if in_file < self.newest_in_file {
            return Err(FileLoss::Overwritten);
        }
        self.newest_in_file = in_file;
        // SQLite changes the header before the length, so a file that is growing may be shorter than its header says.
        if length < self.length_seen.min(header.length) {
            return Err(FileLoss::Truncated);
        }
        self.length_seen = length;
        Ok(())
    }

    /// Whether the folder's write-ahead log is still the one that the connection has open.
    pub fn has_own_wal(&self) -> bool {
        self.wal.is_same_file()
    }

    /// Returns where the commit with this id comes in the order of writing, or `None` if the id is neither one found at
    /// opening nor one issued since.
    fn order_of(&self, id: u32) -> Option<CommitOrder> {
        let number = id.wrapping_sub(self.first_id);
        if number < self.commits_begun {
            Some(CommitOrder::Ours(number))
        } else if id == self.id_in_file_at_open {
            Some(CommitOrder::InFileAtOpen)
        } else if id == self.id_in_wal_at_open {
            Some(CommitOrder::InWalAtOpen)
        } else {
            None
        }
    }
}

/// Returns the id of the last commit, as a connection sees it through the write-ahead log.
pub(super) async fn read_commit_id(database: &mut SqliteConnection) -> sqlx::Result<u32> {
    let row = sqlx::raw_sql("PRAGMA user_version").fetch_one(database).await?;
    row.try_get(0).map(i32::cast_unsigned)
}

/// The commit id (`user_version`) and the expected file length from a database file's header. See
/// <https://sqlite.org/fileformat.html#the_database_header>.
struct Header {
    commit_id: u32,
    /// How long the file should be, in bytes.
    length: u64,
}

impl Header {
    /// Reads the header. Returns `None` if it is incomplete, or the file is not in WAL mode. That test catches a file
    /// made by `backup`, which has a valid commit id but is not in WAL mode.
    fn read(mut file: &File) -> Option<Self> {
        const WAL_MODE: u8 = 2;
        let mut bytes = [0; 64];
        file.rewind().and_then(|()| file.read_exact(&mut bytes)).ok()?;
        let number_at = |at: usize| u32::from_be_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
        let page_bytes = u16::from_be_bytes([bytes[16], bytes[17]]);
        let header = Self { commit_id: number_at(60), length: u64::from(page_bytes) * u64::from(number_at(28)) };
        (bytes[18] == WAL_MODE).then_some(header)
    }
}

/// A path, and the identity of the file that was there when the database was opened.
struct WatchedPath {
    path: PathBuf,
    file: Option<FileId>,
}

impl WatchedPath {
    fn new(path: PathBuf) -> Self {
        Self { file: id_of(&path), path }
    }

    fn is_same_file(&self) -> bool {
        self.file.is_none() || id_of(&self.path) == self.file
    }
}

/// A file's identity: its device and its inode.
type FileId = (u64, u64);

#[cfg(unix)]
fn id_of(path: &Path) -> Option<FileId> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|it| (it.dev(), it.ino()))
}

/// Returns `None` in place of a file's device and inode. They are not needed on Windows, which lets nobody move or
/// delete an open database.
#[cfg(not(unix))]
fn id_of(_: &Path) -> Option<FileId> {
    None
}
