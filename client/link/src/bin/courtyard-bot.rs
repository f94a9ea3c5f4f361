//! A client with no window: one command for each line in, one JSON answer for each line out.

use std::io::{BufRead, Read, Write};
use std::process::ExitCode;

use clap::Parser;
use courtyard_link::{Answer, COMMANDS, Command, Credentials, Extra, Link, LinkError, Outcome, Socket, failure};
use courtyard_protocol::ToServer;
use serde_json::Value;
use tokio::sync::mpsc;

const PASSWORD_VARIABLE: &str = "COURTYARD_PASSWORD";
const LINE_BYTES: u64 = 16 * 1024;

/// Joins a Courtyard world with no window. Reads commands from standard input, and answers each
/// with one line of JSON. The password comes from COURTYARD_PASSWORD.
#[derive(Parser)]
#[command(name = "courtyard-bot", version, after_help = command_list())]
struct Arguments {
    /// The server's address, such as ws://127.0.0.1:7878
    url: String,
    /// The account. An unused name becomes a new one
    #[arg(long)]
    name: String,
    /// Adds a round trip of this many milliseconds, in world time
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=10_000))]
    delay: u32,
}

fn command_list() -> String {
    COMMANDS.iter().fold("Commands:".into(), |list, (form, effect)| format!("{list}\n  {form:<32}{effect}"))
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
    let mut bot = Bot { socket, link: Link::new(first_frame, arguments.delay) };
    let mut lines = read_lines();
    let mut answer = bot.answer(Extra::Nothing);
    while print(&answer) {
        let Some(line) = bot.next_line(&mut lines).await? else { break };
        answer = bot.carry_out(line).await?;
    }
    bot.socket.send(bot.link.finish()).await?;
    bot.socket.close().await;
    Ok(())
}

type Line = Result<String, String>;

struct Bot {
    socket: Socket,
    link: Link,
}

impl Bot {
    /// Keeps up with the world until a line comes. A lost connection is that line's answer.
    async fn next_line(&mut self, lines: &mut mpsc::Receiver<Line>) -> Result<Option<Line>, LinkError> {
        let lost = loop {
            tokio::select! {
                biased;
                frame = self.socket.receive() => match frame {
                    Ok(frame) => self.link.receive(frame),
                    Err(error) => break error,
                },
                line = lines.recv() => return Ok(line),
            }
            if let Err(error) = self.socket.send(self.link.take_outgoing()).await {
                break error;
            }
        };
        match lines.recv().await {
            Some(_) => Err(lost),
            // Every command has had its answer.
            None => std::process::exit(0),
        }
    }

    async fn carry_out(&mut self, line: Line) -> Result<Value, LinkError> {
        let outcome = match line.and_then(|line| self.link.obey(Command::parse(&line, &self.link.view().sayables)?)) {
            Ok(outcome) => outcome,
            Err(error) => return Ok(failure(&error)),
        };
        let mut extra = Extra::Nothing;
        match outcome {
            Outcome::WaitUntil(tick) => self.wait_until(tick).await?,
            Outcome::Await(ticket, wanted) => loop {
                self.socket.send(self.link.take_outgoing()).await?;
                match self.link.collect(ticket) {
                    Some(Ok(())) => break extra = wanted,
                    Some(Err(error)) => return Ok(failure(&error)),
                    None => self.link.receive(self.socket.receive().await?),
                }
            },
            Outcome::Answer(wanted) => extra = wanted,
            _ => {}
        }
        self.socket.send(self.link.take_outgoing()).await?;
        Ok(self.answer(extra))
    }

    async fn wait_until(&mut self, tick: u64) -> Result<(), LinkError> {
        while self.link.now() < tick {
            // One tick at a time, so that a word reaches the world while it is being said.
            let mut outgoing = self.link.take_outgoing();
            if self.link.view().lockstep {
                outgoing.push(ToServer::Wait { until: self.link.now() + 1 }.into());
            }
            self.socket.send(outgoing).await?;
            self.link.receive(self.socket.receive().await?);
        }
        Ok(())
    }

    fn answer(&mut self, extra: Extra) -> Value {
        let events = self.link.take_events();
        Answer { link: &self.link, events: &events, extra }.to_json()
    }
}

/// Returns whether anybody is still reading.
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
    let length = input.by_ref().take(LINE_BYTES).read_until(b'\n', &mut bytes).ok().filter(|&length| length > 0)?;
    if length as u64 == LINE_BYTES && !bytes.ends_with(b"\n") {
        input.skip_until(b'\n').ok()?;
        return Some(Err(format!("the line is longer than {LINE_BYTES} bytes")));
    }
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    Some(text.ok_or_else(|| "the line is not UTF-8 text; save the commands as UTF-8".into()))
}
