//! Tests of the client core, with the test playing the shell and the server.

use courtyard_protocol::{Hand, Invitation, InvitationLine, Moderation, Question, Reply, Roll, You};
use glam::Vec2;

use super::*;
use crate::{AskError, CommandError, FileSource};

/// A client with a pretend clock, and what it has asked of its shell.
struct TestShell {
    client: Client<u32>,
    now: Instant,
    sent: Vec<ToServer>,
    other_outputs: Vec<Output<u32>>,
}

fn frame(messages: impl IntoIterator<Item = ToClient>) -> Frame {
    messages.into_iter().map(Into::into).collect()
}

fn first_frame() -> Frame {
    frame([
        ToClient::Welcome { you: 1, name: "ann".into(), lockstep: false },
        ToClient::You(You { dog: Some(7), ..You::default() }),
        ToClient::Tick { tick: 100, applied: 0 },
    ])
}

impl TestShell {
    fn new() -> Self {
        let now = Instant::now();
        Self { client: Client::new(first_frame(), now), now, sent: Vec::new(), other_outputs: Vec::new() }
    }

    /// Handles all the inputs before it takes any output, as a busy shell may.
    fn give(&mut self, inputs: impl IntoIterator<Item = Input<u32>>) {
        for input in inputs {
            self.client.handle(input, self.now);
        }
        while let Some(output) = self.client.poll_output() {
            match output {
                Output::Send(envelopes) => self.sent.extend(envelopes.into_iter().map(|envelope| envelope.message)),
                other => self.other_outputs.push(other),
            }
        }
    }

    fn take_sent(&mut self) -> Vec<ToServer> {
        std::mem::take(&mut self.sent)
    }

    fn last_console_line(&self) -> Option<&ConsoleLine> {
        self.client.state().console.lines().last()
    }
}

fn typed(line: &str) -> Input<u32> {
    Input::ConsoleLine(line.into())
}

fn tick(tick: u64) -> Input<u32> {
    Input::Frame(frame([ToClient::Tick { tick, applied: 0 }]))
}

#[test]
fn commands_are_sent_in_the_order_given_whatever_their_source() {
    let mut shell = TestShell::new();
    shell.give([
        Input::Command(Command::Hand(Hand::Click)),
        Input::Request(Command::Ask(Question::Mind), 1),
        typed("treat"),
        Input::Command(Command::Ask(Question::Desk)),
        Input::Command(Command::Intent(Intent::Jump)),
        typed("stop"),
    ]);
    let expected = [
        ToServer::Intent(Intent::Click { seen: 100 }),
        ToServer::Ask { ticket: 1, question: Question::Mind },
        ToServer::Intent(Intent::Treat { seen: 100 }),
        ToServer::Ask { ticket: 2, question: Question::Desk },
        ToServer::Intent(Intent::Jump),
        ToServer::Intent(Intent::Stop),
    ];
    assert_eq!(shell.sent, expected);
}

#[test]
fn a_console_line_holds_up_later_lines_but_not_the_keys() {
    let mut shell = TestShell::new();
    shell.give([typed("wait 1"), typed("stop"), Input::Command(Command::Intent(Intent::Jump)), tick(119)]);
    assert_eq!(shell.take_sent(), [ToServer::Intent(Intent::Jump)]);
    shell.give([tick(120)]);
    assert_eq!(shell.take_sent(), [ToServer::Intent(Intent::Stop)]);

    shell.give([typed("wait 1"), typed("stop"), Input::CancelConsole, tick(200), typed("jump")]);
    assert_eq!(shell.take_sent(), [ToServer::Intent(Intent::Jump)]);
    assert!(!shell.client.state().console.is_busy());
}

#[test]
fn a_file_is_read_by_the_shell_before_the_next_line_runs() {
    let mut shell = TestShell::new();
    shell.give([typed("agent import a.graph"), typed("jump")]);
    let Some(Output::File(id, job)) = shell.other_outputs.pop() else { panic!("no file was asked for") };
    assert_eq!(job, FileJob::Read(FileSource::Graph("a.graph".into())));
    assert_eq!(shell.sent, []);
    shell.give([Input::FileDone(id, FileResult::Read(Command::ImportGraph(b"routes".into())))]);
    assert!(matches!(shell.sent[..], [ToServer::Intent(Intent::ImportPart { .. }), _, ToServer::Intent(Intent::Jump)]));
}

#[test]
fn a_refusal_goes_back_to_whoever_gave_the_command() {
    let mut shell = TestShell::new();
    let refusal = CommandError::UnknownDog("Rex".into());
    let command = || Command::Dog("Rex".into());
    shell.give([Input::Request(command(), 5), typed("dog Rex")]);
    assert_eq!(shell.other_outputs, [Output::Reply(5, Err(refusal.clone()))]);
    assert_eq!(shell.last_console_line(), Some(&ConsoleLine::Failure(refusal.to_string())));
    assert!(shell.client.state().activity.notices.is_empty());
    shell.give([Input::Command(command())]);
    assert_eq!(shell.client.state().activity.notices[0].text, refusal.to_string());
}

#[test]
fn a_click_carries_the_tick_on_screen_until_the_window_is_hidden() {
    let mut shell = TestShell::new();
    let click = || Input::Command(Command::Hand(Hand::Click));
    shell.give([tick(105), Input::Drawn { tick: 103, controls: HeldControls::default() }, click()]);
    shell.now += HIDDEN_AFTER;
    shell.give([click()]);
    assert_eq!(shell.sent, [103, 105].map(|seen| ToServer::Intent(Intent::Click { seen })));
}

#[test]
fn a_hidden_window_stops_walking_and_keeps_up_with_the_world() {
    let mut shell = TestShell::new();
    let controls = HeldControls { step: Some(Step { direction: Vec2::X, run: false }), ..HeldControls::default() };
    shell.give([Input::Drawn { tick: 100, controls }, Input::Timer]);
    assert_eq!(shell.take_sent(), [ToServer::Intent(Intent::Step { direction: Vec2::X, run: false })]);
    shell.now += HIDDEN_AFTER;
    shell.give([tick(112), Input::Timer]);
    assert_eq!(shell.sent, []);
    assert_eq!(shell.client.state().view().tick, 112);
}

#[test]
fn an_outage_fails_questions_and_sends_an_intent_once_on_the_new_connection() {
    let mut shell = TestShell::new();
    shell.give([
        Input::Interrupted(LinkError::Lost("it hung up".into())),
        Input::Request(Command::Ask(Question::Mind), 1),
        Input::Command(Command::Intent(Intent::Jump)),
        Input::Timer,
    ]);
    assert_eq!(shell.sent, []);
    let mut welcome_back = first_frame();
    welcome_back.push(ToClient::Session { id: "a".into(), received: Some(0) }.into());
    shell.give([Input::Reconnected(welcome_back)]);
    assert_eq!(shell.sent, [ToServer::Intent(Intent::Jump)]);
    assert_eq!(shell.other_outputs, [Output::Reply(1, Err(AskError::Interrupted.into()))]);
}

#[test]
fn leaving_ends_running_commands_and_outlasts_a_reconnection() {
    let mut shell = TestShell::new();
    shell.give([Input::Request(Command::Ask(Question::Mind), 1), Input::Leave, Input::Reconnected(first_frame())]);
    assert_eq!(shell.other_outputs, [Output::Reply(1, Err(CommandError::Disconnected))]);
    assert_eq!(shell.client.state().ending(), Some(&Ending::Left));
}

#[test]
fn an_invitation_is_kept_only_while_it_is_open() {
    let mut shell = TestShell::new();
    let roll = |number| {
        Reply::Roll(Roll { invitations: vec![InvitationLine { number, ..Default::default() }], ..Roll::default() })
    };
    let made = Reply::Invitation(Invitation { number: 2, ..Invitation::default() });
    for (ticket, reply, is_kept) in [(1, made, true), (2, roll(2), true), (3, roll(3), false)] {
        let reply = Input::Frame(frame([ToClient::Reply { ticket, reply }]));
        shell.give([Input::Command(Command::Moderate(Moderation::List)), reply]);
        assert_eq!(shell.client.state().invitation.is_some(), is_kept, "after reply {ticket}");
    }
}
