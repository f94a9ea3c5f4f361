//! What passes between a world and its server between ticks: intents and questions come in, and frames, replies and
//! changes to save go out.

use std::collections::BTreeMap;

use courtyard_protocol::{Envelope, Id, Intent, Question, Reply, ToClient};

use super::World;
use crate::agents::graph_file;
use crate::clients::{Import, Upload};
use crate::creatures::dog_file;
use crate::ids::PersonId;
use crate::institutions::PasswordCheck;
use crate::refusal::Refusal;
use crate::replication::Frame;
use crate::saved::{Changes, SavedPerson};

impl World {
    // From clients.

    /// Queues an intent for the next tick. A number no higher than an earlier one marks a repeat, which is dropped, and 0
    /// means unnumbered. An imported file is read here and now.
    pub fn submit(&mut self, person: Id, number: u64, intent: Intent) {
        if let Some(upload) = self.submit_or_take_upload(person, number, intent) {
            self.submit_import(upload.read());
        }
    }

    /// Like [`World::submit`], but an intent that asks for an import returns its file unread. Read that, and hand it to
    /// [`World::submit_import`] before anything later from the same person.
    #[must_use]
    pub fn submit_or_take_upload(&mut self, person: Id, number: u64, intent: Intent) -> Option<Upload> {
        self.clients.receive(PersonId(person), number, intent, self.context.now, &mut self.outbox)
    }

    /// Queues a file that has been read, for the next tick.
    pub fn submit_import(&mut self, import: Import) {
        self.clients.receive_import(import, &mut self.outbox);
    }

    /// Queues a question about the person's current dog, their agent or the host's desk. Each frame that they are sent
    /// answers at most one question.
    pub fn ask(&mut self, person: Id, ticket: u32, question: Question) {
        self.clients.ask(PersonId(person), ticket, question);
    }

    // To clients.

    /// Whether this person's next frame will hold a reply.
    pub fn owes_reply(&self, person: Id) -> bool {
        self.clients.has_question(PersonId(person))
    }

    /// Returns whether the store has committed this person's arrival in the institutions' books. A frame sent earlier
    /// would show them with no credit.
    pub fn is_ready_for(&self, person: Id) -> bool {
        self.institutions.has_committed_joining(PersonId(person))
    }

    /// Returns what has changed for this person since their last frame, however many ticks ago that was. With interest
    /// management on, the frame may be empty. Returns None if they are not connected, or have left so many events unread
    /// that some were lost.
    pub fn frame_for(&mut self, person: Id) -> Option<Frame> {
        self.frames_for(vec![person]).pop()?.1
    }

    /// Returns the frames of several people, in order of id. It is faster than asking for each, since the work can be
    /// shared among threads.
    pub fn frames_for(&mut self, mut ids: Vec<Id>) -> Vec<(Id, Option<Frame>)> {
        ids.sort_unstable();
        ids.dedup();
        let due = Vec::from_iter(ids.iter().map(|id| PersonId(*id)).filter(|person| self.replication.is_due(*person)));
        // A report counts as sent once it is in a frame, so it is handed over only now.
        let committed = self.institutions.committed_society().last_record();
        for &person in &due {
            self.agents.of_mut(person).send_reports(person, committed, &mut self.outbox);
        }
        self.replication.collect_events(&mut self.outbox);

        let (replication, view) = self.replication_with_view();
        let mut full_frames = due.iter().zip(replication.full_frames(&due, &view)).peekable();
        let mut frames = Vec::with_capacity(ids.len());
        for id in ids {
            let frame = match full_frames.next_if(|(person, _)| person.0 == id) {
                Some((&person, frame)) => frame.map(|frame| self.with_replies(person, frame)),
                None => self.replication.off_shift_frame(PersonId(id)),
            };
            frames.push((id, frame));
        }
        frames
    }

    /// Sends a notice to everybody who is connected.
    pub fn tell_everybody(&mut self, text: &str) {
        for (person, _) in self.context.people.connected() {
            self.outbox.notify(person, text);
        }
    }

    /// Stops a person from chatting, or lets them again. Their dog still hears them, and so do the institutions.
    pub fn mute(&mut self, person: Id, is_muted: bool) {
        self.institutions.mute(PersonId(person), is_muted, &mut self.outbox);
    }

    /// Puts the reply to a person's oldest question before their frame, with the refusals of any that had no room.
    fn with_replies(&mut self, person: PersonId, mut frame: Frame) -> Frame {
        let mut replies = Vec::new();
        if let Some((ticket, question)) = self.clients.take_question(person) {
            replies.push((ticket, self.answer(person, question)));
        }
        for ticket in self.clients.take_refused_tickets(person) {
            replies.push((ticket, Err(Refusal::TooManyQuestions)));
        }
        let messages = replies.into_iter().map(|(ticket, answer)| {
            let reply = answer.unwrap_or_else(|refusal| Reply::Refusal(refusal.to_string()));
            Envelope::from(ToClient::Reply { ticket, reply })
        });
        frame.splice(..0, messages);
        frame
    }

    fn answer(&mut self, person: PersonId, question: Question) -> Result<Reply, Refusal> {
        let is_export = matches!(question, Question::Export | Question::GraphFile);
        if is_export && !self.clients.allow_file(person, self.context.now) {
            return Err(Refusal::TooManyFiles);
        }
        Ok(match question {
            Question::Mind => Reply::Mind(Box::new(self.dogs.mind(person, self.context.now)?)),
            Question::Record => Reply::Record(self.dogs.record(person)?),
            Question::Export => Reply::Export(self.dogs.export(person)?),
            Question::Desk => Reply::Desk(self.institutions.desk(person, &self.context.people)?),
            Question::Graph => Reply::Graph(self.agents.of(person).learning_graph()),
            Question::GraphFile => Reply::Export(self.agents.of(person).graph_file()),
        })
    }

    // Passwords and the log.

    /// Returns the passwords that people have typed into messages. The world keeps none: it hands each one out at once,
    /// and waits for [`World::finish_password_check`].
    pub fn take_password_checks(&mut self) -> Vec<PasswordCheck> {
        self.institutions.take_password_checks()
    }

    /// Submits the message that was waiting for a password to be checked. If `is_right` is an error, the check could
    /// not be made, and the message is refused for that reason.
    pub fn finish_password_check(&mut self, id: Id, ticket: u64, is_right: Result<bool, String>) {
        let person = PersonId(id);
        if !self.institutions.awaits_password_check(person, ticket) {
            return;
        }
        let sent =
            self.on_budget(person, |world| world.institutions.finish_password_check(person, is_right, &world.context));
        if let Err(refused) = sent {
            self.outbox.refuse(person, refused);
        }
        self.follow_books();
    }

    /// Returns the rules that have failed to run since the last call, for the log. Hosts who are here have been told.
    pub fn take_faults(&mut self) -> Vec<String> {
        self.institutions.take_faults()
    }

    // The store.

    /// Returns the changes that must be saved since the last call. What dogs and agents learn is included at once, and
    /// positions once a second.
    pub fn take_changes(&mut self) -> Changes {
        self.agents.observe(self.institutions.society(), &self.context);
        self.agents.collect_changes(&mut self.changes);
        self.games.collect_changes(&mut self.changes);
        self.institutions.collect_changes(&mut self.changes);
        // The books and the agendas hold times, so the clock is saved with them.
        if !self.changes.institutions.is_empty() || !self.changes.agendas.is_empty() {
            self.changes.world = Some(self.to_saved());
        }
        std::mem::take(&mut self.changes)
    }

    /// Makes the next changes hold the clock and every position, as they must before a clean stop.
    pub fn collect_everything(&mut self) {
        self.collect_moves_and_learning(true);
    }

    /// Tells the world that the store has saved the audit log up to this record, so that people may be shown the
    /// changes up to there.
    pub fn committed(&mut self, record: u64) {
        for changes in self.institutions.commit(record, &self.context, &mut self.outbox) {
            self.replication.mark_concerned(&changes, &self.context, &self.avatars);
            self.replication.invalidate_snapshot();
        }
    }

    /// Gives a world that has just started the notices that [`Changes::missed`] had stored.
    pub fn restore_missed(&mut self, notices: BTreeMap<String, Vec<String>>) {
        self.institutions.restore_missed(notices);
    }

    /// Adds the dogs and avatars that have changed to the changes. Unless `with_positions` is set, one that has only
    /// moved is left out.
    pub(super) fn collect_moves_and_learning(&mut self, with_positions: bool) {
        let mut has_changed = self.dogs.collect_changes(with_positions, &mut self.changes);
        for (person, avatar) in self.avatars.iter_mut() {
            let dog = self.dogs.addressed_id(person).map(|dog| dog.0);
            if let Some(saved) = avatar.take_unsaved(dog, with_positions) {
                self.changes.avatars.insert(person.0, saved);
                has_changed = true;
            }
        }
        if has_changed || with_positions {
            self.changes.world = Some(self.to_saved());
        }
    }

    /// Adds a person's avatar, agent and takes to the changes, before they leave the world.
    pub(super) fn collect_changes_of(&mut self, person: PersonId) {
        self.agents.of_mut(person).collect_changes(person, &mut self.changes);
        self.games.collect_changes_of(person, &mut self.changes);
        let dog = self.dogs.addressed_id(person).map(|dog| dog.0);
        if let Some(saved) = self.avatars[person].take_unsaved(dog, true) {
            self.changes.avatars.insert(person.0, saved);
        }
        self.changes.world = Some(self.to_saved());
    }
}

impl SavedPerson {
    /// Returns the name and the text of a dog file for each of the person's dogs, and of their graph file.
    pub fn files(&self) -> Vec<(String, String)> {
        let dog_file = |(id, dog, memory): &(Id, crate::SavedDog, _)| {
            (format!("dog-{id}.dog"), dog_file::write(&dog.name, dog.coat, memory))
        };
        let mut files = Vec::from_iter(self.dogs.iter().map(dog_file));
        files.push(("agent.graph".into(), graph_file::write(&self.agent.graph)));
        files
    }
}
