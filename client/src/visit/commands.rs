//! Carries out the console's lines in order, away from the window's frames.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use courtyard_link::{Answer, COMMANDS, Command, Extra, Outcome};
use courtyard_protocol::Sayable;
use tokio::sync::mpsc;
use tokio::task::AbortHandle;

use super::{Line, Shared, Visit, readable};
use crate::audio::Speakers;
use crate::lock;

const MOST_WAITING: usize = 32;
const POLL: Duration = Duration::from_millis(10);

/// Dropping it calls off the line under way, and those behind it.
pub struct Commands {
    lines: mpsc::Sender<String>,
    shared: Arc<Shared>,
    is_busy: Arc<AtomicBool>,
    task: AbortHandle,
}

impl Commands {
    pub fn new(visit: &Visit) -> Self {
        let (lines, mut inbox) = mpsc::channel::<String>(MOST_WAITING);
        let is_busy = Arc::new(AtomicBool::new(false));
        let shared = visit.shared.clone();
        let speakers = visit.speakers.clone();
        let busy = is_busy.clone();
        let task = tokio::spawn(async move {
            while let Some(line) = inbox.recv().await {
                busy.store(true, Ordering::Relaxed);
                let sayables = lock(&shared.live).link.view().sayables.clone();
                lock(&shared.live).news.write(Line::Typed(Command::redact(&line, &sayables)));
                let answer = carry_out(line, sayables, &shared, &speakers).await;
                lock(&shared.live).news.write(answer.map_or_else(Line::Failure, Line::Answer));
                busy.store(false, Ordering::Relaxed);
            }
        });
        Self { lines, shared: visit.shared.clone(), is_busy, task: task.abort_handle() }
    }

    pub fn submit(&self, line: String) {
        if self.lines.try_send(line).is_err() {
            let failure = format!("{MOST_WAITING} commands are waiting already");
            lock(&self.shared.live).news.write(Line::Failure(failure));
        }
    }

    pub fn is_busy(&self) -> bool {
        self.is_busy.load(Ordering::Relaxed)
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn carry_out(
    line: String,
    sayables: Vec<Sayable>,
    shared: &Shared,
    speakers: &Speakers,
) -> Result<String, String> {
    if line.eq_ignore_ascii_case("help") {
        return Ok(Vec::from_iter(COMMANDS.iter().map(|(form, effect)| format!("{form}: {effect}"))).join("\n"));
    }
    // Parsing reads any sound file that the line names.
    let parsed = tokio::task::spawn_blocking(move || Command::parse(&line, &sayables)).await;
    let command = parsed.map_err(|fault| format!("that line could not be read: {fault}"))??;
    let shows_view = matches!(command, Command::Look | Command::Wait { .. });
    let extra = if let Command::Hand(hand) = command {
        shared.act(|link, seen| link.use_hand(hand, seen));
        shared.gesture(hand, speakers);
        Extra::Nothing
    } else {
        obey(command, shared).await?
    };
    if extra == Extra::Nothing && !shows_view {
        return Ok("ok".into());
    }
    let live = &mut *lock(&shared.live);
    if let Some(mind) = live.link.view().mind.as_ref().filter(|_| extra == Extra::Mind) {
        return Ok(readable::describe_mind(mind));
    }
    if let Some(desk) = live.link.view().desk.as_ref().filter(|_| extra == Extra::Desk) {
        return Ok(readable::describe_desk(desk));
    }
    let view = live.link.view();
    match extra {
        Extra::Roll => return Ok(view.roll.as_ref().map(ToString::to_string).unwrap_or_default()),
        Extra::Invitation => return Ok(view.invitation.as_ref().map(ToString::to_string).unwrap_or_default()),
        Extra::Done => return Ok(view.done.clone().unwrap_or_default()),
        _ => {}
    }
    if let Some(graph) = live.link.view().graph.as_ref().filter(|_| extra == Extra::Agent) {
        return Ok(readable::describe_agent(&live.link.view().agent, graph));
    }
    let events = Vec::from(std::mem::take(&mut live.news.unanswered));
    let answer = Answer { link: &live.link, events: &events, extra };
    Ok(readable::describe(&answer.to_json()))
}

/// Carries a command through to its end.
pub(super) async fn obey(command: Command, shared: &Shared) -> Result<Extra, String> {
    let outcome = shared.act(|link, _| link.obey(command))?;
    loop {
        let result = {
            let live = &mut *lock(&shared.live);
            match outcome {
                _ if live.ended.is_some() => Some(Err("the connection has ended".into())),
                Outcome::Answer(extra) => Some(Ok(extra)),
                Outcome::WaitUntil(tick) => (live.link.steady_now() >= tick).then_some(Ok(Extra::Nothing)),
                Outcome::Await(ticket, extra) => {
                    live.link.collect(ticket).map(|result| result.map(|()| extra).map_err(|error| error.to_string()))
                }
                _ => Some(Ok(Extra::Nothing)),
            }
        };
        match result {
            Some(result) => return result,
            None => tokio::time::sleep(POLL).await,
        }
    }
}
