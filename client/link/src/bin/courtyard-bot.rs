//! A client with no window: one command for each line in, one JSON answer for each line out.

use std::io::{BufRead, Read, Write};
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use courtyard_link::{
    Answer, COMMANDS, Command, CommandError, Credentials, Dispatcher, Link, LinkError, Progress, Response, Socket,
    failure, files,
};
use courtyard_protocol::ToServer;
use serde_json::Value;
use tokio::sync::mpsc;

const PASSWORD_VARIABLE: &str = "COURTYARD_PASSWORD";
const EXAMPLES: &str = "\
Examples, with the password in COURTYARD_PASSWORD:
  courtyard-bot ws://127.0.0.1:7878 --name ann                 type commands, such as: adopt Rex
  courtyard-bot ws://127.0.0.1:7878 --name ann < lesson.txt    run a file of them";
const LINE_BYTES: u64 = 16 * 1024;

/// Joins a Courtyard world with no window. Reads commands from standard input, and answers each
/// with one line of JSON. The password comes from COURTYARD_PASSWORD.
#[derive(Parser)]
#[command(name = "courtyard-bot", version, after_help = command_list())]
struct Arguments {
    /// The server's address, such as ws://127.0.0.1:7878 or wss://example.org/class. An invitation ends in #CODE
    url: String,
    /// The account. An unused name becomes a new one
    #[arg(long)]
    name: String,
    /// Adds a round trip of this many milliseconds, in world time
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=10_000))]
    delay: u32,
    /// How long to go on trying after a lost connection. With 0, it does not reconnect
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u64).range(..=604_800))]
    reconnect: u64,
}

fn command_list() -> String {
    let list: String = COMMANDS.iter().map(|command| format!("\n  {:<38}{}", command.usage(), command.help)).collect();
    format!("Commands:{list}\n\n{EXAMPLES}")
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let result = match std::env::var(PASSWORD_VARIABLE) {
        Ok(password) => run(arguments, password).await.map_err(|error| error.to_string()),
        Err(error) => Err(format!("put the account's password in {PASSWORD_VARIABLE}: {error}")),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            print(&failure(&error));
            ExitCode::FAILURE
        }
    }
}

async fn run(arguments: Arguments, password: String) -> Result<(), LinkError> {
    let credentials = Credentials::Password { name: arguments.name, password };
    let (socket, first_frame) = Socket::join(&arguments.url, credentials).await?;
    let mut bot = Bot {
        socket,
        link: Link::with_delay(first_frame, arguments.delay),
        patience: Duration::from_secs(arguments.reconnect),
        early_line: None,
    };
    let mut lines = read_lines();
    let mut answer = bot.answer(&Response::View);
    while print(&answer) {
        let Some(line) = bot.next_line(&mut lines).await? else { break };
        answer = bot.carry_out(line).await?;
    }
    // Every command has had its answer.
    bot.socket.send(bot.link.finish()).await.ok();
    bot.socket.close().await;
    Ok(())
}

/// A line of standard input, or why it cannot be a command.
type Line = Result<String, CommandError>;

struct Bot {
    socket: Socket,
    link: Link,
    patience: Duration,
    /// A line that came while the connection was down.
    early_line: Option<Line>,
}

impl Bot {
    /// Receives frames until a line of input comes. If the connection is lost for good, the error answers that line.
    async fn next_line(&mut self, lines: &mut mpsc::Receiver<Line>) -> Result<Option<Line>, LinkError> {
        loop {
            if let Some(line) = self.early_line.take() {
                return Ok(Some(line));
            }
            let kept_up = tokio::select! {
                biased;
                frame = self.socket.receive() => frame.map(|frame| self.link.receive(frame)),
                line = lines.recv() => return Ok(line),
            };
            let lost = match kept_up {
                Ok(()) => self.socket.send(self.link.take_outgoing()).await.err(),
                Err(error) => Some(error),
            };
            if let Some(error) = lost {
                self.rejoin_while_idle(error, lines).await?;
            }
        }
    }

    /// Reconnects while no command is running. If the input ends meanwhile, the program exits, since it has no more to
    /// do.
    async fn rejoin_while_idle(&mut self, error: LinkError, lines: &mut mpsc::Receiver<Line>) -> Result<(), LinkError> {
        let mut rejoining = std::pin::pin!(self.socket.rejoin(error, self.patience));
        let (rejoined, line) = tokio::select! {
            rejoined = &mut rejoining => (rejoined, None),
            line = lines.recv() => match line {
                Some(line) => (rejoining.await, Some(line)),
                None => std::process::exit(0),
            },
        };
        if rejoined.is_err() && line.is_none() && lines.recv().await.is_none() {
            std::process::exit(0);
        }
        self.early_line = line;
        rejoined.map(|frame| self.link.resume(frame))
    }

    /// Sends the link's outgoing messages and `extra`, and then receives a frame if `awaits_frame`. After a lost
    /// connection it reconnects, which counts as receiving a frame.
    async fn exchange(&mut self, extra: Option<ToServer>, awaits_frame: bool) -> Result<(), LinkError> {
        let mut outgoing = self.link.take_outgoing();
        outgoing.extend(extra.map(Into::into));
        let exchanging = async {
            self.socket.send(outgoing).await?;
            if awaits_frame {
                self.link.receive(self.socket.receive().await?);
            }
            Ok(())
        };
        if let Err(error) = exchanging.await {
            self.link.resume(self.socket.rejoin(error, self.patience).await?);
        }
        Ok(())
    }

    /// Runs one line to its end, and returns its JSON answer.
    async fn carry_out(&mut self, line: Line) -> Result<Value, LinkError> {
        let command = match line.and_then(|line| Command::parse(&line, &self.link.view().sayables)) {
            Ok(command) => command,
            Err(error) => return Ok(failure(&error)),
        };
        let seen = self.link.view().tick;
        let mut dispatcher = Dispatcher::default();
        dispatcher.submit(&mut self.link, (), command, seen);
        loop {
            match dispatcher.poll(&mut self.link) {
                Some(Progress::Finished((), Ok(response))) => {
                    self.exchange(None, false).await?;
                    return Ok(self.answer(&response));
                }
                Some(Progress::Finished((), Err(error))) => return Ok(failure(&error)),
                Some(Progress::NeedsFile(id, job)) => {
                    dispatcher.finish_file_job(&mut self.link, id, files::run(job), seen);
                }
                None => {
                    // Lockstep time passes one tick at a time, so that a word reaches the world while it is being said.
                    let needs_tick = self.link.view().lockstep && dispatcher.is_waiting_for_time();
                    let wait = needs_tick.then(|| ToServer::Wait { until: self.link.now() + 1 });
                    self.exchange(wait, true).await?;
                }
            }
        }
    }

    fn answer(&mut self, response: &Response) -> Value {
        let events = self.link.take_events();
        Answer { link: &self.link, events: &events, response }.to_json()
    }
}

/// Prints an answer. Returns `false` if standard output has been closed.
fn print(answer: &Value) -> bool {
    let mut output = std::io::stdout().lock();
    output.write_all(format!("{answer}\n").as_bytes()).and_then(|()| output.flush()).is_ok()
}

fn read_lines() -> mpsc::Receiver<Line> {
    let (sender, receiver) = mpsc::channel(16);
    std::thread::spawn(move || {
        let mut input = std::io::stdin().lock();
        while let Some(line) = read_line(&mut input) {
            if sender.blocking_send(line).is_err() {
                break;
            }
        }
    });
    receiver
}

fn read_line(input: &mut impl BufRead) -> Option<Line> {
    let mut bytes = Vec::new();
    let length = input.by_ref().take(LINE_BYTES).read_until(b'\n', &mut bytes).ok()?;
    if length == 0 {
        return None;
    }
    if length as u64 == LINE_BYTES && !bytes.ends_with(b"\n") {
        input.skip_until(b'\n').ok()?;
        return Some(Err(CommandError::LineTooLong(LINE_BYTES)));
    }
    let (text, is_malformed) = encoding_rs::UTF_8.decode_with_bom_removal(&bytes);
    if is_malformed || text.contains('\0') {
        return Some(Err(CommandError::NotText));
    }
    Some(Ok(text.into_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_commands_may_begin_with_a_byte_order_mark() {
        let line = read_line(&mut "\u{feff}  Adopt Rex\r\n".as_bytes()).unwrap().unwrap();
        assert_eq!(line.parse(), Ok(Command::Adopt("Rex".into())));
    }
}
