//! The console, which runs the bot's commands one line at a time and answers in sentences.

use std::collections::VecDeque;

use courtyard_protocol::{Event, Sayable};

use super::activity::push_bounded;
use super::describe;
use super::text::clipped;
use crate::{Command, CommandError, CommandResult, Link};

const MAX_WAITING_LINES: usize = 32;
const MAX_SHOWN_LINES: usize = 200;
const MAX_RECENT_EVENTS: usize = 12;

/// An entry in the console's scrollback.
#[derive(Clone, Debug, PartialEq)]
pub enum ConsoleLine {
    /// What the person typed, without any password.
    Typed(String),
    Answer(String),
    Failure(String),
}

/// The console's scrollback, and the lines that are waiting to run.
#[derive(Clone, Default)]
pub struct Console {
    scrollback: VecDeque<ConsoleLine>,
    waiting: VecDeque<String>,
    is_busy: bool,
    /// The latest events since the console last described the view.
    recent_events: VecDeque<Event>,
}

impl Console {
    /// Returns the scrollback, oldest first.
    pub fn lines(&self) -> impl Iterator<Item = &ConsoleLine> {
        self.scrollback.iter()
    }

    /// Returns whether a line is still running, as a `wait` may be.
    pub fn is_busy(&self) -> bool {
        self.is_busy
    }

    /// Adds a line behind those that are waiting to run.
    pub(super) fn queue(&mut self, line: String) {
        if self.waiting.len() < MAX_WAITING_LINES {
            self.waiting.push_back(line);
        } else {
            self.write_error(&CommandError::ConsoleFull(MAX_WAITING_LINES));
        }
    }

    /// Forgets the running line and the waiting ones.
    pub(super) fn cancel(&mut self) {
        self.waiting.clear();
        self.is_busy = false;
    }

    /// Returns the next command to run, unless one is running. Lines that need no command are answered on the way.
    pub(super) fn next_command(&mut self, sayables: &[Sayable]) -> Option<Command> {
        while !self.is_busy {
            let line = self.waiting.pop_front()?;
            self.write(ConsoleLine::Typed(Command::redact(&line, sayables)));
            if line.eq_ignore_ascii_case("help") {
                self.write(ConsoleLine::Answer(describe::help()));
                continue;
            }
            match Command::parse(&line, sayables) {
                Ok(command) => {
                    self.is_busy = true;
                    return Some(command);
                }
                Err(error) => self.write_error(&error),
            }
        }
        None
    }

    /// Prints the result of the running line, which lets the next one run.
    pub(super) fn finish(&mut self, result: CommandResult, link: &Link) {
        self.is_busy = false;
        match result {
            Ok(response) => {
                let answer = describe::response(&response, link, &mut self.recent_events);
                self.write(ConsoleLine::Answer(answer));
            }
            Err(error) => self.write_error(&error),
        }
    }

    /// Prints a refusal from the server at once, and keeps any other event for the next description of the view.
    pub(super) fn note(&mut self, event: Event) {
        if let Event::Refused { message, reason } = event {
            self.write(ConsoleLine::Failure(clipped(&format!("{message}: {reason}"))));
        } else {
            push_bounded(&mut self.recent_events, MAX_RECENT_EVENTS, event);
        }
    }

    fn write_error(&mut self, error: &CommandError) {
        self.write(ConsoleLine::Failure(error.to_string()));
    }

    fn write(&mut self, line: ConsoleLine) {
        push_bounded(&mut self.scrollback, MAX_SHOWN_LINES, line);
    }
}
