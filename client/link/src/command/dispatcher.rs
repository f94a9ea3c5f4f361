//! Follows each command from its start to its response, through any wait, server reply or file access.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;

use courtyard_protocol::Reply;

use super::{Command, CommandError, CommandResult, FileSource, Outcome, Response};
use crate::requests::Answered;
use crate::{AskError, Link, Ticket, spreadsheet};

/// Runs commands on a [`Link`] in the order in which they are submitted, and reports how each ends.
///
/// A command that waits does not hold up later ones. A caller that wants that submits the next command only when the
/// last has finished. `Tag` is the caller's label for a command, which comes back with its result.
pub struct Dispatcher<Tag> {
    running: Vec<(Tag, Waiting)>,
    progress: VecDeque<Progress<Tag>>,
    last_job: u64,
}

/// Something that a [`Dispatcher`] has for its caller.
#[derive(Debug, PartialEq)]
pub enum Progress<Tag> {
    Finished(Tag, CommandResult),
    /// The caller must do this file access, and pass the result to [`Dispatcher::finish_file_job`].
    NeedsFile(FileJobId, FileJob),
}

/// File access that a command needs. The shell does it, since the core has no I/O.
#[derive(Clone, Debug, PartialEq)]
pub enum FileJob {
    Read(FileSource),
    /// Writes one exported file.
    Write {
        path: PathBuf,
        bytes: Vec<u8>,
    },
    /// Writes the files of an exported account, by name, into a folder.
    WriteFolder {
        folder: PathBuf,
        files: BTreeMap<String, Vec<u8>>,
    },
}

/// Identifies a [`FileJob`] until its result comes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileJobId(u64);

/// The result of a [`FileJob`].
#[derive(Clone, Debug, PartialEq)]
pub enum FileResult {
    /// The file was read, and this command carries its contents.
    Read(Command),
    Written,
    Failed(CommandError),
}

/// What a running command is waiting for.
enum Waiting {
    Tick(u64),
    Reply {
        ticket: Ticket,
        save_to: Option<PathBuf>,
    },
    /// A file job. `on_written` is the command's response if the job is a write that succeeds.
    File {
        id: FileJobId,
        on_written: Response,
    },
}

impl<Tag> Default for Dispatcher<Tag> {
    fn default() -> Self {
        Self { running: Vec::new(), progress: VecDeque::new(), last_job: 0 }
    }
}

impl<Tag> Dispatcher<Tag> {
    /// Starts a command at once. `seen` is the tick that was on the person's screen.
    pub fn submit(&mut self, link: &mut Link, tag: Tag, command: Command, seen: u64) {
        match link.obey_at(command, seen) {
            Ok(Outcome::Done(response)) => self.finish(tag, Ok(response)),
            Ok(Outcome::WaitUntil(tick)) => self.running.push((tag, Waiting::Tick(tick))),
            Ok(Outcome::Await(ticket, save_to)) => self.running.push((tag, Waiting::Reply { ticket, save_to })),
            Ok(Outcome::Read(source)) => self.start_file_job(tag, FileJob::Read(source), Response::Ok),
            Err(error) => self.finish(tag, Err(error)),
        }
    }

    /// Returns the next result or file job. Call it until it returns `None` after a command, a frame or a file job.
    pub fn poll(&mut self, link: &mut Link) -> Option<Progress<Tag>> {
        for (tag, waiting) in std::mem::take(&mut self.running) {
            match waiting {
                Waiting::Tick(tick) if link.steady_now() >= tick => self.finish(tag, Ok(Response::View)),
                Waiting::Reply { ticket, save_to } => match link.requests.take(ticket) {
                    Some(Ok(answered)) => self.handle_reply(tag, answered, save_to),
                    Some(Err(error)) => self.finish(tag, Err(error.into())),
                    None => self.running.push((tag, Waiting::Reply { ticket, save_to })),
                },
                waiting => self.running.push((tag, waiting)),
            }
        }
        self.progress.pop_front()
    }

    /// Continues the command that was waiting for a file job. Does nothing if that command has been cancelled.
    pub fn finish_file_job(&mut self, link: &mut Link, job: FileJobId, result: FileResult, seen: u64) {
        let is_its_command =
            |(_, waiting): &mut (Tag, Waiting)| matches!(waiting, Waiting::File { id, .. } if *id == job);
        let found = self.running.extract_if(.., is_its_command).next();
        let Some((tag, Waiting::File { on_written, .. })) = found else { return };
        match result {
            FileResult::Read(command) => self.submit(link, tag, command, seen),
            FileResult::Written => self.finish(tag, Ok(on_written)),
            FileResult::Failed(error) => self.finish(tag, Err(error)),
        }
    }

    /// Returns whether a `wait` is running. In a lockstep world, the caller must then ask for time to pass.
    pub fn is_waiting_for_time(&self) -> bool {
        self.running.iter().any(|(_, waiting)| matches!(waiting, Waiting::Tick(_)))
    }

    /// Drops the running commands whose tags match, with no result. What they have already sent is not recalled.
    pub fn cancel(&mut self, matches: impl Fn(&Tag) -> bool) {
        self.running.retain(|(tag, _)| !matches(tag));
    }

    /// Fails every running command, because the connection has ended for good.
    pub fn disconnect(&mut self) {
        for (tag, _) in std::mem::take(&mut self.running) {
            self.finish(tag, Err(CommandError::Disconnected));
        }
    }

    fn finish(&mut self, tag: Tag, result: CommandResult) {
        self.progress.push_back(Progress::Finished(tag, result));
    }

    fn start_file_job(&mut self, tag: Tag, job: FileJob, on_written: Response) {
        self.last_job += 1;
        let id = FileJobId(self.last_job);
        self.running.push((tag, Waiting::File { id, on_written }));
        self.progress.push_back(Progress::NeedsFile(id, job));
    }

    fn handle_reply(&mut self, tag: Tag, Answered { reply, files }: Answered, save_to: Option<PathBuf>) {
        match (reply, save_to) {
            (Reply::Export(text), Some(path)) => self.save(tag, path, text.into_bytes()),
            (Reply::Record(record), Some(path)) => self.save(tag, path, spreadsheet::to_csv(&record)),
            (Reply::Done(sentence), Some(folder)) => {
                self.start_file_job(tag, FileJob::WriteFolder { folder, files }, Response::Done(sentence));
            }
            (reply, _) => self.finish(tag, response_to(reply)),
        }
    }

    fn save(&mut self, tag: Tag, path: PathBuf, bytes: Vec<u8>) {
        let response = Response::Saved(path.clone());
        self.start_file_job(tag, FileJob::Write { path, bytes }, response);
    }
}

fn response_to(reply: Reply) -> CommandResult {
    Ok(match reply {
        Reply::Mind(mind) => Response::Mind(mind),
        Reply::Record(record) => Response::Record(record),
        Reply::Graph(graph) => Response::Graph(graph),
        Reply::Desk(desk) => Response::Desk(desk),
        Reply::Roll(roll) => Response::Roll(roll),
        Reply::Invitation(invitation) => Response::Invitation(invitation),
        Reply::Done(sentence) => Response::Done(sentence),
        Reply::Export(_) => Response::Ok,
        _ => return Err(AskError::unknown_reply().into()),
    })
}
