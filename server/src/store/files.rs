//! A world's folder: its lock, and whole copies of its database.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, bail, ensure};
use courtyard_protocol::private;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, Row, SqliteConnection};
use tempfile::TempPath;

pub(crate) use super::claim::{Claim, claim};
pub(crate) use super::draft::Draft;
use super::draft::{PARTIAL, sync_folder_of};
use super::open;

pub(crate) const DATABASE: &str = "world.db";
pub(crate) const CONTROL: &str = "control.json";
pub(crate) const CERTIFICATE: &str = "certificate.pem";
pub(super) const LOCK: &str = "world.lock";
/// Begins the name of a copy that a stopping server made, because it could not save in its database.
pub(super) const RESCUED: &str = "rescued";
pub(super) const COMPANIONS: [&str; 2] = ["world.db-wal", "world.db-shm"];

pub(crate) fn is_worlds_own(path: &Path, data: &Path) -> std::io::Result<bool> {
    let is_named = [DATABASE, CONTROL, CERTIFICATE, LOCK].iter().chain(&COMPANIONS).any(|name| path.ends_with(name));
    Ok(is_named && path.parent().unwrap_or(path).canonicalize()? == data.canonicalize()?)
}

/// Writes a new file that only this user can read. It is deleted when the result is dropped.
pub(crate) fn write_secret(path: &Path, bytes: &[u8]) -> std::io::Result<TempPath> {
    let mut file = private::create(path)?;
    let written = TempPath::try_from_path(path)?;
    file.write_all(bytes).map(|()| written)
}

pub(crate) fn check_holds_world(folder: &Path) -> anyhow::Result<()> {
    if let Some(rescued) = rescued_copies(folder).first() {
        bail!("its last stop saved it in {}; start the server once, which goes on from there", rescued.display());
    }
    ensure!(
        folder.join(DATABASE).try_exists()?,
        "it holds no world.db; give the folder that the server's --data named, or start the server once"
    );
    Ok(())
}

/// A slip of the fingers must not cost a rule file, or another world.
pub(crate) async fn check_replaceable(file: &Path, data: &Path) -> anyhow::Result<()> {
    ensure!(file.extension().is_none_or(|it| !it.eq_ignore_ascii_case("toml")), "end a backup's name in .db");
    let Ok(file) = file.canonicalize() else { return Ok(()) };
    // Copying refuses the first two, in words of its own.
    if is_worlds_own(&file, data)? || !file.is_file() || file.metadata()?.len() == 0 {
        return Ok(());
    }
    let is_a_world = file.ends_with(DATABASE) && file.with_file_name(LOCK).exists();
    let mut is_backup = false;
    if !is_a_world && let Ok(mut database) = read_only(&file).await {
        is_backup = open::version(&mut database).await.is_ok_and(|version| version > 0);
        database.close().await.ok();
    }
    ensure!(is_backup, "{} is there already, and is no backup; choose another name", file.display());
    if let (Some(world), Some(backup)) = (identity(&data.join(DATABASE)).await, identity(&file).await) {
        ensure!(world == backup, "{} is a backup of another world; choose another name", file.display());
    }
    Ok(())
}

/// The number that a world and all its backups share. None if the database cannot be read.
pub(super) async fn identity(file: &Path) -> Option<i64> {
    let mut database = read_only(file).await.ok()?;
    let world = sqlx::query("SELECT * FROM world").fetch_one(&mut database).await;
    database.close().await.ok();
    // An older schema has no such column, and its upgrade takes the seed.
    world.and_then(|world| world.try_get("identity").or_else(|_| world.try_get("seed"))).ok()
}

pub(crate) fn backups(folder: &Path) -> PathBuf {
    folder.join("backups")
}

/// Where a backup is checked and brought up to date, before it replaces anything.
pub(crate) fn ready_folder(folder: &Path) -> PathBuf {
    folder.join("restoring")
}

/// The claim on that folder, which keeps a restore and an archive from running at once. It removes the folder when dropped.
pub(crate) struct Workplace {
    folder: PathBuf,
    /// A store that is opened in the folder takes this over.
    pub claim: Option<Claim>,
}

impl Workplace {
    pub fn claim(data: &Path) -> anyhow::Result<Self> {
        let folder = ready_folder(data);
        let claim = claim(&folder)?.context("another restore or archive is under way")?;
        Ok(Self { folder, claim: Some(claim) })
    }
}

impl Drop for Workplace {
    fn drop(&mut self) {
        self.claim.take();
        remove_unless_claimed(&self.folder);
    }
}

fn remove_unless_claimed(folder: &Path) {
    if folder.exists() && claim(folder).is_ok_and(|claim| claim.is_some()) {
        fs::remove_dir_all(folder).ok();
    }
}

pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The copies that the server has made by itself, the newest first.
pub(super) fn automatic_backups(folder: &Path) -> Vec<PathBuf> {
    let is_upgrade =
        |occasion: &str| occasion.strip_prefix("before-version-").is_some_and(|it| it.parse::<u32>().is_ok());
    copies(folder, |occasion| matches!(occasion, "before-restore" | RESCUED) || is_upgrade(occasion))
}

/// The copies that hold a later state of the world than its database does, the newest first.
pub(super) fn rescued_copies(folder: &Path) -> Vec<PathBuf> {
    let mut rescued = copies(folder, |occasion| occasion == RESCUED);
    rescued.retain(|file| !receipt_of(file).exists());
    rescued
}

/// The empty file which says that the world has gone on from a rescued copy. That copy may come back, as from another
/// disk, and must not roll the world back then.
pub(super) fn receipt_of(rescued: &Path) -> PathBuf {
    rescued.with_extension("adopted")
}

/// The files that [`new_backup_path`] named for some occasions, the newest first. A host may keep their own beside them.
fn copies(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    /// The seconds in a name are more than any date such as 20270104.
    const FIRST_TIME: u64 = 1_000_000_000;
    let time_of = |file: &Path| {
        let (occasion, time) = file.file_name()?.to_str()?.strip_suffix(".db")?.rsplit_once('-')?;
        time.parse::<u64>().ok().filter(|time| *time > FIRST_TIME && is_wanted(occasion))
    };
    let mut files = Vec::from_iter(entries(&backups(folder)).filter(|file| time_of(file).is_some()));
    files.sort_by_key(|file| std::cmp::Reverse(time_of(file)));
    files
}

/// Deletes the copies that an interrupted backup, restore or upgrade has left in the world's folder.
pub(super) fn clear_leftovers(folder: &Path) {
    let is_partial = |file: &PathBuf| file.to_string_lossy().ends_with(PARTIAL);
    for file in entries(&backups(folder)).filter(is_partial) {
        _ = fs::remove_file(file);
    }
    remove_unless_claimed(&ready_folder(folder));
}

/// Gives the world's files to the owner of its folder, if root has made them. The server could not open them otherwise.
#[doc(hidden)]
pub fn hand_back(folder: &Path) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, lchown};
        let Some(owner) = folder.metadata().ok().filter(|owner| owner.uid() != 0) else { return };
        let inner = [backups(folder), ready_folder(folder)].into_iter().filter(|inner| !inner.is_symlink());
        let own = entries(folder).filter(|file| is_worlds_own(file, folder).unwrap_or(false));
        for path in own.chain(inner.flat_map(|inner| entries(&inner).chain([inner]))) {
            // A second name could be that of any file on the disk.
            if path.symlink_metadata().is_ok_and(|it| it.uid() == 0 && (it.is_dir() || it.nlink() == 1)) {
                lchown(path, Some(owner.uid()), Some(owner.gid())).ok();
            }
        }
    }
}

/// A name for a copy that lasts only as long as this process. The next start deletes it, if a kill leaves it behind.
pub(crate) fn passing_path(folder: &Path) -> std::io::Result<TempPath> {
    fs::create_dir_all(backups(folder))?;
    TempPath::try_from_path(backups(folder).join(format!("piped-{}{PARTIAL}", std::process::id())))
}

/// A name in `backups` that nothing has yet.
pub(super) fn new_backup_path(folder: &Path, occasion: &str) -> anyhow::Result<PathBuf> {
    let backups = backups(folder);
    fs::create_dir_all(&backups).context("the folder for backups cannot be made")?;
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let mut names = (now..=u64::MAX).map(|time| backups.join(format!("{occasion}-{time}.db")));
    names.find(|name| !name.exists() && !receipt_of(name).exists()).context("no name is free for a backup")
}

/// Opens a database that a server may be writing to, or that lies in a folder which cannot be written to.
pub(crate) async fn read_only(file: &Path) -> sqlx::Result<SqliteConnection> {
    async fn first_read(options: &SqliteConnectOptions) -> sqlx::Result<SqliteConnection> {
        let mut database = options.connect().await?;
        open::version(&mut database).await.map(|_| database)
    }
    let options = SqliteConnectOptions::new().filename(file).read_only(true).disable_statement_logging();
    match first_read(&options).await {
        // There SQLite reads only a file that is promised not to change.
        Err(_) if !log_of(file).exists() => first_read(&options.immutable(true)).await,
        opened => opened,
    }
}

pub(super) fn log_of(file: &Path) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

/// Writes one moment of a world's database to a file. An earlier file of that name is replaced only by a sound copy.
pub(crate) async fn copy(database: &mut SqliteConnection, data: &Path, file: &Path) -> anyhow::Result<()> {
    match open::version(database).await? {
        0 => bail!("it is not a Courtyard world's database"),
        version => {
            ensure!(version <= open::latest_version(), "it is from a newer version of Courtyard; update this one")
        }
    }
    let file = file.canonicalize().or_else(|_| std::path::absolute(file))?;
    let unwritable = || format!("cannot write {}", file.display());
    ensure!(file.parent().is_none_or(Path::exists), "{}: its folder does not exist", unwritable());
    ensure!(!is_worlds_own(&file, data)?, "{} is one of the world's own files", file.display());
    ensure!(!file.exists() || file.is_file(), "{} is not a file", file.display());
    ensure!(!log_of(&file).exists(), "{} is a database that is in use", file.display());
    let draft = Draft::of(&file).with_context(unwritable)?;
    let name = draft.path().to_str().context("the path is not Unicode text")?;
    sqlx::query("VACUUM INTO ?").bind(name).execute(database).await.context("it cannot be copied")?;

    let mut copied = read_only(draft.path()).await?;
    let verdict: String = sqlx::query_scalar("PRAGMA integrity_check(1)").fetch_one(&mut copied).await?;
    copied.close().await?;
    ensure!(verdict == "ok", "it is damaged: {verdict}");
    draft.finish().with_context(unwritable)
}

/// Puts another database in place of this folder's, which is kept as it is, sound or not. Neither may be open.
pub(super) fn swap(folder: &Path, other: &Path) -> anyhow::Result<PathBuf> {
    let present = folder.join(DATABASE);
    let kept = new_backup_path(folder, "before-restore")?;
    for (from, to) in [(present.clone(), kept.clone()), (log_of(&present), log_of(&kept))] {
        if from.exists() {
            let copied = Draft::of(&to).and_then(|mut draft| {
                std::io::copy(&mut File::open(&from)?, &mut draft.file)?;
                draft.finish()
            });
            copied.context("the present database cannot be kept, so it is left as it is")?;
        }
    }
    remove_log(folder)?;
    fs::rename(other, &present).context("the backup cannot be put in its place")?;
    sync_folder_of(&present).ok();
    Ok(kept)
}

/// One database's log must never be applied to another.
pub(crate) fn remove_log(folder: &Path) -> anyhow::Result<()> {
    let mut companions = COMPANIONS.iter().map(|name| folder.join(name)).filter(|it| it.exists());
    companions.try_for_each(fs::remove_file).context("the old database's log cannot be removed")
}
