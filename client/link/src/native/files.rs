//! The file I/O that commands need: reading sounds and uploads, and writing exports.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use courtyard_ear::Recording;
use courtyard_protocol::exported::check_replaceable;
use courtyard_protocol::limits::UPLOAD_BYTES;

use crate::command::words::parse_name;
use crate::{Command, CommandError, FileJob, FileResult, FileSource, UploadKind};

/// Does a file job for a [`Dispatcher`](crate::Dispatcher). It blocks, and a long sound file can take seconds.
pub fn run(job: FileJob) -> FileResult {
    let result = match job {
        FileJob::Read(source) => read(source).map(FileResult::Read),
        FileJob::Write { path, bytes } => match write_export(&path, &bytes) {
            Ok(()) => Ok(FileResult::Written),
            Err(error) => Err(CommandError::CannotWrite { path, cause: error.to_string() }),
        },
        FileJob::WriteFolder { folder, files } => match write_account(&folder, &files) {
            Ok(()) => Ok(FileResult::Written),
            Err(error) => Err(CommandError::CannotWriteFolder { folder, cause: error.to_string() }),
        },
    };
    result.unwrap_or_else(FileResult::Failed)
}

/// Reads the file that a line named, and returns the command that carries its contents.
pub fn read(source: FileSource) -> Result<Command, CommandError> {
    match source {
        FileSource::Speech(path) => Ok(Command::Say(read_sound(&path)?)),
        FileSource::Ambience(path) => Ok(Command::Ambience(Some(read_sound(&path)?))),
        FileSource::Dog { path, renamed: Some((file, name)) } if !path.exists() => {
            read_dog(&file, Some(parse_name("name", &name)?))
        }
        FileSource::Dog { path, .. } => read_dog(&path, None),
        FileSource::Graph(path) => read_upload(&path, UploadKind::Graph).map(Command::ImportGraph),
        FileSource::Pedestrians(path) => read_upload(&path, UploadKind::Pedestrians).map(Command::ImportPedestrians),
    }
}

/// Reads a dog file, and returns the command that imports it. Only the server checks its contents.
pub fn read_dog(path: &Path, name: Option<String>) -> Result<Command, CommandError> {
    Ok(Command::ImportDog { file: read_upload(path, UploadKind::Dog)?, name })
}

fn read_sound(path: &Path) -> Result<Arc<Recording>, CommandError> {
    Recording::read(path).map(Arc::new).map_err(|error| CommandError::BadSoundFile { cause: error.to_string() })
}

fn read_upload(path: &Path, kind: UploadKind) -> Result<Vec<u8>, CommandError> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(UPLOAD_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| CommandError::CannotRead { path: path.into(), cause: error.to_string() })?;
    if bytes.len() > UPLOAD_BYTES {
        return Err(CommandError::FileTooLarge { path: path.into(), kind });
    }
    Ok(bytes)
}

/// Writes a file atomically, so that an earlier one survives a failed write. Only this user can read it.
pub fn replace_file(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // The temporary file's own error would name a file that the person never asked for.
    let mut file = tempfile::Builder::new()
        .make_in(folder, courtyard_protocol::private::create)
        .map_err(|error| std::io::Error::from(error.kind()))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

/// Writes an exported file. It refuses to replace anything but an earlier export of the same kind.
fn write_export(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    check_replaceable(path, bytes)?;
    replace_file(path, bytes)
}

/// Writes an exported account's files into a folder. They may replace only those of an earlier export, which is
/// recognised by its `account.json`.
fn write_account(folder: &Path, files: &BTreeMap<String, Vec<u8>>) -> std::io::Result<()> {
    const ACCOUNT: &str = "account.json";
    let account = folder.join(ACCOUNT);
    for (name, bytes) in files.iter().filter(|(name, _)| *name == ACCOUNT || !account.exists()) {
        check_replaceable(&folder.join(name), bytes)?;
    }
    std::fs::create_dir_all(folder)?;
    for (name, bytes) in files {
        replace_file(&folder.join(name), bytes)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(line: &str) -> Result<Command, CommandError> {
        let Ok(Command::Load(source)) = line.parse() else { panic!("{line:?} names no file") };
        read(source)
    }

    #[test]
    fn a_missing_file_is_named() {
        for (line, cause) in
            [("import /no/such.dog as Rex", "cannot read /no/such.dog:"), ("say /no/such.wav", "/no/such.wav")]
        {
            let error = load(line).unwrap_err().to_string();
            assert!(error.contains(cause), "{line:?} gave {error:?}");
        }
    }

    #[test]
    fn as_gives_a_new_name_unless_it_is_part_of_the_files() {
        let folder = tempfile::tempdir().unwrap();
        let line = format!("import {} as Rex", folder.path().join("good").display());
        std::fs::write(folder.path().join("good"), "1").unwrap();
        assert_eq!(load(&line), Ok(Command::ImportDog { file: b"1".into(), name: Some("Rex".into()) }));
        std::fs::write(folder.path().join("good as Rex"), "2").unwrap();
        assert_eq!(load(&line), Ok(Command::ImportDog { file: b"2".into(), name: None }));
    }
}
