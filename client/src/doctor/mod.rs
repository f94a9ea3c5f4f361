//! `courtyard doctor`: tries each thing that the window needs, by the window's own code, and says what to do about any
//! that fails.

mod connection;
mod graphics;
mod sound;

use std::io::Write;
use std::path::Path;

use anyhow::ensure;
use tokio::runtime::Runtime;

use crate::controls::Gamepad;
use crate::settings::SettingsFile;

/// The result of one check, with the text to show.
enum Finding {
    Fine(String),
    /// A problem that does not fail the check: the person can play, but will miss something.
    Note(String),
    Fault(String),
}

/// Runs every check and prints its finding. Returns an error if any check failed.
pub fn examine(data: &Path, url: Option<&str>, runtime: &Runtime) -> anyhow::Result<()> {
    let mut faults = Vec::new();
    let mut report = |subject: &'static str, finding: Finding| {
        let (mark, text) = match finding {
            Finding::Fine(text) => ("ok", text),
            Finding::Note(text) => ("note", text),
            Finding::Fault(text) => {
                faults.push(subject);
                ("FAILED", text)
            }
        };
        say(&format!("{subject:<11} {mark:<7} {}", courtyard::theme::sentence(&text)));
    };
    say(&format!("Courtyard {} on {} {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH));
    let mut settings = SettingsFile::open(data);
    report("files", files(data, settings.take_trouble()));
    for (subject, finding) in graphics::examine() {
        report(subject, finding);
    }
    report("microphone", sound::microphone(settings.get(), || say("Say a word or two now…")));
    report("speakers", sound::speakers(settings.get()));
    let pads = Gamepad::open().names();
    report(
        "gamepad",
        Finding::Fine(if pads.is_empty() { "none is plugged in, and none is needed".into() } else { pads.join(", ") }),
    );
    report("connection", runtime.block_on(connection::examine(url)));
    ensure!(faults.is_empty(), "these need mending: {}", faults.join(", "));
    Ok(())
}

fn say(line: &str) {
    writeln!(std::io::stdout(), "{line}").ok();
}

fn files(data: &Path, trouble: Option<String>) -> Finding {
    // The data folder may not exist until the window is first opened, so test the nearest folder that does.
    let nearest = data.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
    match (tempfile::tempfile_in(nearest), trouble) {
        (Err(error), _) => {
            Finding::Fault(format!("cannot write in {}: {error}; name another folder with --data", nearest.display()))
        }
        (_, Some(trouble)) => Finding::Note(trouble),
        _ => Finding::Fine(format!("your world and settings are kept in {}", data.display())),
    }
}
