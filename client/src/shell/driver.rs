//! The task that owns the client core. It feeds it inputs and the time, and carries out its outputs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use courtyard_link::client::{Client, ClientState, Output, SoundEvent, SoundKind};
use courtyard_link::{CommandError, FileJob, FileJobId, FileResult, files};
use courtyard_protocol::TICKS_PER_SECOND;
use tokio::sync::{mpsc, watch};
use tokio::time::{MissedTickBehavior, interval};

use super::connection::{Outbox, SocketEvent};
use super::{Input, InputQueue, ReplySender};
use crate::audio::{Microphone, Sound, Speakers};

/// The owner of the client core, with the devices and channels that its outputs go to.
pub(super) struct Driver {
    pub client: Client<ReplySender>,
    pub inputs: InputQueue,
    pub outbox: Outbox,
    pub publisher: watch::Sender<Arc<ClientState>>,
    pub microphone: Microphone,
    pub speakers: Speakers,
    pub is_own_world: bool,
}

impl Driver {
    /// Runs until the task is aborted.
    pub async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<Input>, mut socket: mpsc::Receiver<SocketEvent>) {
        let mut timer = interval(Duration::from_secs(1) / TICKS_PER_SECOND as u32);
        timer.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            let input = tokio::select! {
                Some(input) = inbox.recv() => input,
                Some(event) = socket.recv() => self.accept(event),
                _ = timer.tick() => Input::Timer,
            };
            // These two come very often, and change nothing that the window shows.
            let changes_state = !matches!(input, Input::Drawn { .. } | Input::Speech(_));
            self.client.handle(input, Instant::now());
            if changes_state {
                // Before any reply goes out, so that whoever gets it can see the state that goes with it.
                self.publisher.send_replace(Arc::new(self.client.state().clone()));
                self.update_microphone();
            }
            while let Some(output) = self.client.poll_output() {
                self.carry_out(output);
            }
        }
    }

    /// Tells the microphone whether the person is alone, and releases the talk key of a window that has been hidden.
    pub fn update_microphone(&self) {
        let mut controls = self.microphone.controls();
        controls.is_alone_at_home = self.is_own_world && self.client.state().view().is_alone;
        if !self.client.is_on_screen(Instant::now()) {
            controls.is_key_held = false;
        }
    }

    /// Turns an event from the socket into an input, and switches to the outbox of a new connection.
    fn accept(&mut self, event: SocketEvent) -> Input {
        match event {
            SocketEvent::Frame(frame) => Input::Frame(frame),
            SocketEvent::Interrupted(error) => Input::Interrupted(error),
            SocketEvent::Reconnected(first_frame, outbox) => {
                self.outbox = outbox;
                Input::Reconnected(first_frame)
            }
            SocketEvent::Failed(error) => Input::Failed(error),
        }
    }

    fn carry_out(&self, output: Output<ReplySender>) {
        // A send fails only if its connection has been lost, or its asker has lost interest.
        match output {
            Output::Send(messages) => _ = self.outbox.send(messages),
            Output::Reply(asker, result) => _ = asker.send(result),
            Output::File(id, job) => self.start_file_job(id, job),
            Output::Sound(sound) => self.play(sound),
        }
    }

    fn start_file_job(&self, id: FileJobId, job: FileJob) {
        let inputs = self.inputs.clone();
        tokio::spawn(async move {
            let result = match tokio::task::spawn_blocking(|| files::run(job)).await {
                Ok(result) => result,
                Err(crash) => FileResult::Failed(CommandError::FileJobCrashed { cause: crash.to_string() }),
            };
            inputs.push(Input::FileDone(id, result));
        });
    }

    fn play(&self, SoundEvent { kind, source, metres }: SoundEvent) {
        let sound = match kind {
            SoundKind::Hand(hand) => Some(Sound::of_hand(hand)),
            SoundKind::Dog(name) => Sound::of_dog(&name),
        };
        let Some(sound) = sound else { return };
        let is_audible = match metres {
            Some(metres) => self.speakers.play_from(sound, metres),
            None => {
                self.speakers.play_own(sound);
                true
            }
        };
        if is_audible {
            self.inputs.push(Input::Caption(source, sound.caption()));
        }
    }
}
