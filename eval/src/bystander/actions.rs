//! The actions by which one account can cost the server most time. Each builds on the actions before it, and fails if
//! the server refuses it.

use std::time::Duration;

use courtyard_protocol::limits::{DOGS_PER_PERSON, INTENTS_PER_TICK, ORDERS_PER_PERSON, TAKE_MINUTES_PER_GAME};
use courtyard_protocol::{AccountOrder, AgentOrder, Event, GameOrder, Intent, Question, TICKS_PER_SECOND, ToServer};
use futures_util::future::LocalBoxFuture;

use super::heavy_user::HeavyUser;
use super::largest;

/// One action that is costly for the server: its name in the report, and the function that performs it.
type Action = (&'static str, for<'a> fn(&'a mut HeavyUser) -> LocalBoxFuture<'a, anyhow::Result<()>>);

/// How many files of the largest allowed size one connection can upload at once, before its rate limit applies.
const FILES_AT_ONCE: usize = 4;
const BURST_OF_FILES: u32 = 32;
const BURST_OF_QUESTIONS: u32 = 64;
const BURST_OF_WORDS: usize = 8;
const BURST_OF_MESSAGES: usize = 40;

pub(super) const IN_THE_GARDEN: [Action; 14] = [
    ("nothing", |user| Box::pin(user.wait(Duration::from_secs(5)))),
    ("refused_imports", |user| Box::pin(import_bad_files(user))),
    ("dog_imports", |user| Box::pin(import_dogs(user))),
    ("sign_in", |user| Box::pin(user.rejoin())),
    ("phrases", |user| Box::pin(say_phrases(user))),
    ("minds", |user| Box::pin(ask(user, BURST_OF_QUESTIONS, Question::Mind))),
    ("dog_exports", |user| Box::pin(ask(user, BURST_OF_FILES, Question::Export))),
    ("graph_imports", |user| Box::pin(import_graphs(user))),
    ("graph_views", |user| Box::pin(ask(user, BURST_OF_QUESTIONS, Question::Graph))),
    ("graph_exports", |user| Box::pin(ask(user, BURST_OF_FILES - FILES_AT_ONCE as u32, Question::GraphFile))),
    ("account_exports", |user| {
        Box::pin(user.ask(3, |ticket| ToServer::Account { ticket, order: AccountOrder::Export }))
    }),
    ("orders", |user| Box::pin(give_orders(user))),
    ("pedestrians", |user| Box::pin(import_pedestrians(user))),
    ("take_edits", |user| Box::pin(edit_takes(user))),
];

pub(super) const UNDER_COSTLY_RULES: [Action; 2] =
    [("costly_timeouts", |user| Box::pin(enter_hall(user))), ("costly_messages", |user| Box::pin(send_messages(user)))];

async fn ask(user: &mut HeavyUser, times: u32, question: Question) -> anyhow::Result<()> {
    user.ask(times, |ticket| ToServer::Ask { ticket, question }).await
}

/// Reconnects, and uploads a file `times` times.
async fn import(
    user: &mut HeavyUser,
    times: usize,
    file: &str,
    import: impl Fn(usize) -> Intent,
) -> anyhow::Result<()> {
    user.rejoin().await?;
    for number in 0..times {
        user.import(file, import(number)).await?;
    }
    Ok(())
}

async fn import_bad_files(user: &mut HeavyUser) -> anyhow::Result<()> {
    import(user, FILES_AT_ONCE, &largest::bad_dog_file(), |_| Intent::Import { name: None }).await?;
    user.events_like(FILES_AT_ONCE, |it| matches!(it, Event::Refused { reason, .. } if reason.contains("checksum")))
        .await
}

async fn import_dogs(user: &mut HeavyUser) -> anyhow::Result<()> {
    let file = largest::dog_file()?;
    for first in (0..DOGS_PER_PERSON).step_by(FILES_AT_ONCE) {
        let named = |number| Intent::Import { name: Some(format!("Large {}", first + number)) };
        import(user, FILES_AT_ONCE, &file, named).await?;
        user.until(|it| it.view().dogs.len() == first + FILES_AT_ONCE).await?;
    }
    Ok(())
}

/// Speaks as many of the longest allowed phrases at once as the rate limit permits. It then speaks more at the
/// permitted rate, each with a click and a treat.
async fn say_phrases(user: &mut HeavyUser) -> anyhow::Result<()> {
    let now = |user: &HeavyUser| user.view().tick;
    user.intend(Vec::from_iter((0..BURST_OF_WORDS).flat_map(|number| largest::phrase(number, now(user))))).await?;
    for number in 0..40 {
        user.wait(Duration::from_millis(250)).await?;
        let seen = now(user);
        user.intend(largest::phrase(number, seen).into_iter().chain([Intent::Click { seen }, Intent::Treat { seen }]))
            .await?;
    }
    user.events_like(1, |it| matches!(it, Event::Heard { .. })).await
}

async fn import_graphs(user: &mut HeavyUser) -> anyhow::Result<()> {
    import(user, FILES_AT_ONCE, &largest::graph_file()?, |_| Intent::Agent(AgentOrder::Import)).await?;
    user.notices(FILES_AT_ONCE, "Recordings imported").await
}

/// Sends as many `GoTo` intents and agent orders as the server accepts in one tick, for as many ticks as the rate
/// limit's burst allowance lasts.
async fn give_orders(user: &mut HeavyUser) -> anyhow::Result<()> {
    let order = |goal: &str| Intent::Agent(AgentOrder::Do { goal: goal.into() });
    let commands = [Intent::GoTo { place: "Trade".into() }, order("Buy(cod, 40)"), order("EnterScene(Meeting)")];
    for _ in 0..18 {
        user.intend(commands.iter().cycle().take(INTENTS_PER_TICK).cloned()).await?;
        user.wait(Duration::from_millis(50)).await?;
    }
    // Wait for the rate limit to refill, or the last orders would be refused.
    user.wait(Duration::from_secs(5)).await?;
    user.intend([Intent::Stop].into_iter().chain(vec![order("EnterScene(Registration)"); ORDERS_PER_PERSON])).await?;
    user.events_like(1, |it| matches!(it, Event::OrderEnded(report) if report.failure.is_none())).await
}

/// Fills the Crowd game's quota with five-minute takes of pedestrians, and has the agent play from them.
async fn import_pedestrians(user: &mut HeavyUser) -> anyhow::Result<()> {
    let takes = TAKE_MINUTES_PER_GAME as usize / 5;
    import(user, takes, &largest::pedestrians(), |_| Intent::Game(GameOrder::Import)).await?;
    user.notices(takes, "Kept").await?;
    user.intend([Intent::Agent(AgentOrder::Do { goal: "Play(crowd)".into() })]).await?;
    user.until(|it| it.view().agent.doing.starts_with("playing")).await
}

/// Trims a take repeatedly. Each edit makes the playing agent relearn from all its takes.
async fn edit_takes(user: &mut HeavyUser) -> anyhow::Result<()> {
    let ticks = 4 * 60 * TICKS_PER_SECOND as u32;
    user.intend((0..BURST_OF_FILES).map(|cut| Intent::Game(GameOrder::Trim { take: 1, from: 0, to: ticks - cut })))
        .await?;
    user.notices(BURST_OF_FILES as usize, "Trimmed").await
}

async fn enter_hall(user: &mut HeavyUser) -> anyhow::Result<()> {
    user.intend([Intent::GoTo { place: "Hall".into() }]).await?;
    user.until(|it| it.view().board.is_some()).await?;
    user.wait(Duration::from_secs(5)).await
}

async fn send_messages(user: &mut HeavyUser) -> anyhow::Result<()> {
    user.intend(vec![Intent::Say { text: "Work(1)".into() }; BURST_OF_MESSAGES]).await?;
    user.events_like(BURST_OF_MESSAGES, |it| matches!(it, Event::Accepted { message, .. } if message == "Work(1)"))
        .await
}
