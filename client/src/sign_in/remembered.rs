//! The worlds that this person has joined, with the tokens that let them back in.

use std::path::{Path, PathBuf};

use anyhow::Context;
use courtyard_link::Address;
use courtyard_protocol::name_key;
use serde::{Deserialize, Serialize};

use crate::small_file;

const MAX_KEPT: usize = 20;

/// One account in one world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SignIn {
    pub url: String,
    pub name: String,
    /// The token that signs this account in without a password. It is `None` if the person would rather type their
    /// password, or the token has been revoked.
    pub token: Option<String>,
}

impl SignIn {
    pub fn is_for(&self, url: &str, name: &str) -> bool {
        self.url == url && name_key(&self.name) == name_key(name)
    }
}

/// The remembered sign-ins, latest first, and their file. A file that cannot be read is never written.
pub struct SignIns {
    path: PathBuf,
    pub known: Vec<SignIn>,
}

impl SignIns {
    pub fn open(folder: &Path) -> Self {
        let path = folder.join("sign-ins.json");
        let known = read(&path).inspect_err(|error| crate::complain(&format!("{error:#}"))).unwrap_or_default();
        Self { path, known }
    }

    /// Expands a typed host and port to the full address, with its certificate pin, of a world that has been joined
    /// before. Any other text is returned unchanged.
    pub fn completed(&self, typed: &str) -> String {
        let bare = typed.parse::<Address>().ok().filter(|typed| typed.pin().is_none() && typed.code().is_none());
        let mut pinned =
            self.known.iter().filter_map(|it| it.url.parse::<Address>().ok()).filter(|it| it.pin().is_some());
        let known = bare.and_then(|bare| pinned.find(|known| known.place() == bare.place()));
        known.map_or(typed.into(), |known| known.to_string())
    }

    pub fn keep(&mut self, sign_in: &SignIn) {
        self.change(|known| {
            known.retain(|other| !other.is_for(&sign_in.url, &sign_in.name));
            known.insert(0, sign_in.clone());
            known.truncate(MAX_KEPT);
        });
    }

    pub fn forget(&mut self, sign_in: &SignIn) {
        self.change(|known| known.retain(|other| !other.is_for(&sign_in.url, &sign_in.name)));
    }

    /// Applies `change` to the sign-ins in memory, and saves it. The file is read afresh and changed in turn, so that
    /// what another window has saved there is kept.
    fn change(&mut self, change: impl Fn(&mut Vec<SignIn>)) {
        change(&mut self.known);
        let saved = read(&self.path).and_then(|mut stored| {
            change(&mut stored);
            write(&self.path, &stored).with_context(|| format!("cannot save {}", self.path.display()))
        });
        saved.unwrap_or_else(|error| crate::complain(&format!("{error:#}")));
    }
}

fn read(path: &Path) -> anyhow::Result<Vec<SignIn>> {
    let reading =
        || anyhow::Ok(small_file::read(path)?.map_or(Ok(Vec::new()), |bytes| serde_json::from_slice(&bytes))?);
    reading().with_context(|| format!("no sign-in is remembered until you mend or delete {}", path.display()))
}

fn write(path: &Path, known: &[SignIn]) -> anyhow::Result<()> {
    Ok(small_file::write(path, &serde_json::to_vec_pretty(known)?)?)
}

#[cfg(test)]
mod tests {
    use courtyard_protocol::trust::PIN_QUERY;

    use super::*;

    #[test]
    fn a_host_and_a_port_are_enough_for_a_world_whose_pin_is_known() {
        let mut sign_ins = SignIns::open(tempfile::tempdir().unwrap().path());
        let url = format!("wss://a:1{PIN_QUERY}{}", "0".repeat(32));
        sign_ins.known.push(SignIn { url: url.clone(), name: "ann".into(), token: None });
        let another = url.replace("=0", "=1");
        assert_eq!(["a:1", "a:2", &another].map(|typed| sign_ins.completed(typed)), [&url, "a:2", &another]);
    }

    #[test]
    fn two_windows_keep_each_others_sign_ins_and_a_damaged_file_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let of =
            |name: &str, token: &str| SignIn { url: "ws://a".into(), name: name.into(), token: Some(token.into()) };
        let mut one = SignIns::open(folder.path());
        let mut other = SignIns::open(folder.path());
        one.keep(&of("ann", "1"));
        other.keep(&of("bo", "2"));
        one.keep(&of("Ann", "3"));
        assert_eq!(SignIns::open(folder.path()).known, [of("Ann", "3"), of("bo", "2")]);
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&one.path.metadata().unwrap()) & 0o077, 0);

        std::fs::write(&one.path, "[{").unwrap();
        one.forget(&of("bo", ""));
        assert_eq!(std::fs::read(&one.path).unwrap(), b"[{");
    }
}
