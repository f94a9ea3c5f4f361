//! Writing the files that a person has asked for.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use courtyard_protocol::Record;
use courtyard_protocol::exported::check_replaceable;
use courtyard_protocol::spreadsheet::{BYTE_ORDER_MARK, as_text};

/// Only this user can read it. An earlier file of that name survives a failed write.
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

/// It replaces only an earlier export of the same kind.
pub(crate) fn write_export(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    check_replaceable(path, bytes)?;
    replace_file(path, bytes)
}

/// The files of an account. They replace only those of an earlier export, which its `account.json` shows.
pub(crate) fn write_account(folder: &Path, files: &BTreeMap<String, Vec<u8>>) -> std::io::Result<()> {
    const ACCOUNT: &str = "account.json";
    let account = folder.join(ACCOUNT);
    for (name, bytes) in files.iter().filter(|(name, _)| *name == ACCOUNT || !account.exists()) {
        check_replaceable(&folder.join(name), bytes)?;
    }
    std::fs::create_dir_all(folder)?;
    files.iter().try_for_each(|(name, bytes)| replace_file(&folder.join(name), bytes))
}

pub(crate) fn spreadsheet(record: &Record) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(BYTE_ORDER_MARK.as_bytes().to_vec());
    let header = ["number", "minutes", "trick", "prompt", "outcome", "rewards_so_far"].map(String::from);
    let rows = record.trials.iter().map(|trial| {
        let [trick, prompt, outcome] = [&trial.trick, &trial.prompt, &trial.outcome].map(|cell| as_text(cell));
        [
            trial.number.to_string(),
            format!("{:.3}", trial.age / 60.0),
            trick,
            prompt,
            outcome,
            trial.rewards.to_string(),
        ]
    });
    for row in [header].into_iter().chain(rows) {
        writer.write_record(row).expect("rows of one length can be written to memory");
    }
    writer.into_inner().expect("memory can be flushed")
}

#[cfg(test)]
mod tests {
    use courtyard_protocol::Trial;

    use super::*;

    #[test]
    fn names_stay_text_in_a_spreadsheet() {
        for (name, cell) in [
            ("trick-1", "trick-1"),
            ("お手", "お手"),
            ("up, \"high\"", "\"up, \"\"high\"\"\""),
            ("=1+1", "'=1+1"),
            ("@home", "'@home"),
            ("-2", "'-2"),
            ("1/2", "'1/2"),
            ("March 5", "'March 5"),
            ("TRUE", "'TRUE"),
        ] {
            let prompt = "cued".into();
            let outcome = "rewarded".into();
            let trials = vec![Trial { number: 7, age: 90.0, trick: name.into(), prompt, outcome, rewards: 3 }];
            let text = String::from_utf8(spreadsheet(&Record { dog: 1, trials })).unwrap();
            assert_eq!(text.lines().nth(1), Some(format!("7,1.500,{cell},cued,rewarded,3").as_str()));
        }
    }
}
