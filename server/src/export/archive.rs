//! The `archive` command, which moves the oldest records of the audit log from the database to a file.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};

use super::{Format, tables, write};
use crate::store::atomic_file::AtomicFile;
use crate::store::audit_log::{self, ArchiveSummary};
use crate::store::staging::StagingGuard;
use crate::store::{Snapshot, failure, files};
use crate::{ServerError, audit};

/// Moves the audit records that are more than `days` old from the world in the folder `data`, which may be running, to
/// `file`. Returns their numbers, unless there are none. No record is deleted until the whole file is on the disk.
#[doc(hidden)]
pub async fn archive(data: &Path, days: u32, file: &Path) -> Result<Option<RangeInclusive<u64>>, ServerError> {
    let guard = files::check_holds_world(data).and_then(|()| StagingGuard::acquire(data));
    let _guard = guard.map_err(|error| failure(data, &error))?;
    let folder = data.to_owned();
    let target = file.to_owned();
    let Some((first, start)) = Snapshot::read(data, move |it| write_archive(it, &folder, days, &target)).await? else {
        return Ok(None);
    };
    let numbers = first..=start.archived;
    let in_both = || format!("its records are in {}, but they could not be taken out of world.db", file.display());
    audit_log::replace_archived(data, start).await.with_context(in_both).map_err(|error| failure(data, &error))?;
    Ok(Some(numbers))
}

/// Writes the audit records that are more than `days` old to `file`. Returns the number of the first, and the summary
/// that is to replace them in the database, or `None` if no record is that old.
fn write_archive(
    snapshot: &mut Snapshot,
    data: &Path,
    days: u32,
    file: &Path,
) -> anyhow::Result<Option<(u64, ArchiveSummary)>> {
    let unwritable = || format!("its archive cannot be written to {}", file.display());
    let file = std::path::absolute(file).with_context(unwritable)?;
    let is_taken = file.symlink_metadata().is_ok() || files::is_worlds_own(&file, data).with_context(unwritable)?;
    ensure!(!is_taken, "{}: that name is taken, and an archive replaces nothing", unwritable());

    let before = audit::start(snapshot)?;
    let last = last_to_archive(snapshot, days)?;
    let first = before.books.last_record + 1;
    if last < first {
        return Ok(None);
    }
    let after =
        audit::replay(snapshot, before, last)?.map_err(|cause| anyhow!("nothing is archived, since {cause}"))?;
    ensure!(after.books.last_record == last, "nothing is archived, since the log has gaps; run `audit`");
    let totals = tables::totals(last).rows(snapshot).collect::<anyhow::Result<Vec<_>>>()?;
    let totals = totals.iter().map(|row| (row["person"].as_str().unwrap_or_default().into(), row.to_string()));
    let start = ArchiveSummary { archived: last, checkpoint: serde_json::to_string(&after)?, totals: totals.collect() };

    let mut pending = AtomicFile::create(&file).with_context(unwritable)?;
    write(snapshot, &tables::archive(last), Format::JsonLines, &mut pending.file)?;
    pending.commit().with_context(unwritable)?;
    Ok(Some((first, start)))
}

/// Returns the number of the last audit record to archive, among those more than `days` old. A replay can resume only
/// between two moments of world time, so records with the same world time are never split. Those with the latest time
/// are never archived, since more may join them.
fn last_to_archive(snapshot: &mut Snapshot, days: u32) -> anyhow::Result<u64> {
    let select = format!(
        "SELECT coalesce(min(number) - 1, 0) FROM audit_records WHERE at_ms >= (
             SELECT coalesce(min(at_ms) FILTER (WHERE julianday(saved_utc) > julianday('now') - {days}), max(at_ms))
             FROM audit_records)"
    );
    Ok(snapshot.rows(sqlx::AssertSqlSafe(select)).next().transpose()?.map_or(0, |(last,): (u64,)| last))
}
