//! Handing the books' changes to the store, and telling people of them once they are committed.

use std::collections::BTreeMap;

use courtyard_institution::{self as rules, Record, RecordKind};
use courtyard_protocol::Event;

use super::Institutions;
use super::missed::MissedNotices;
use crate::context::Context;
use crate::ids::{Location, PersonId};
use crate::outbox::Outbox;
use crate::saved::Changes;
use crate::space::place_named;

impl Institutions {
    /// Adds the new audit records, the changes to the books and the missed notices to `changes`.
    pub fn collect_changes(&mut self, changes: &mut Changes) {
        changes.institutions = self.live.take_changes();
        if !changes.institutions.is_empty() {
            self.uncommitted.push_back(changes.institutions.clone());
        }
        changes.missed = self.missed.take_unsaved();
    }

    /// Applies to the committed copy of the books every change up to the audit record numbered `record`, and tells
    /// people what happened. Returns the changes that it applied.
    pub fn commit(&mut self, record: u64, context: &Context, outbox: &mut Outbox) -> Vec<rules::Changes> {
        let is_safe = |changes: &mut rules::Changes| changes.records.last().is_none_or(|last| last.number <= record);
        let mut applied = Vec::new();
        while let Some(changes) = self.uncommitted.pop_front_if(is_safe) {
            self.committed.follow(&changes);
            for record in &changes.records {
                self.deliver(record, context, outbox);
            }
            applied.push(changes);
        }
        if !applied.is_empty() {
            self.post_staff(context.map());
        }
        applied
    }

    /// Whether the store has committed the audit record of a person's arrival. It is true for somebody who is not in
    /// the world.
    pub fn has_committed_joining(&self, person: PersonId) -> bool {
        self.members.get(person).is_none_or(|member| member.joined_at <= self.committed.last_record())
    }

    pub fn restore_missed(&mut self, notices: BTreeMap<String, Vec<String>>) {
        self.missed = MissedNotices::restore(notices);
    }

    /// Sends a committed record to its addressees. A host who is watching a room also gets what is said to all in it.
    fn deliver(&mut self, record: &Record, context: &Context, outbox: &mut Outbox) {
        let is_public = record.receiver == "all";
        if record.addressees.is_empty() && !is_public {
            return;
        }
        let is_personal = matches!(record.kind, RecordKind::Sanction | RecordKind::Expulsion | RecordKind::Notice);
        if is_personal && context.people.connected().all(|(_, name)| name != record.by) {
            self.missed.add(&record.by, &record.text);
        }

        let place = place_named(context.map(), &record.institution, &record.place);
        let room = place.zip(record.instance).map(|(place, instance)| Location { place, instance });
        let mut addressees = Vec::from_iter(record.addressees.iter().map(String::as_str));
        addressees.sort_unstable();
        for (person, name) in context.people.connected() {
            let watching = self.members[person].watching;
            let is_on_show = is_public && room.is_some() && watching == room;
            let is_addressed = addressees.binary_search(&name).is_ok();
            if is_on_show || is_addressed {
                // A watching host's screen may be on a projector, so their client is told what is not for the class.
                let is_confided = watching.is_some() && !is_on_show;
                outbox.tell(person, event_of(record, is_confided));
            }
        }
    }
}

fn event_of(record: &Record, is_confided: bool) -> Event {
    let text = record.text.clone();
    match record.kind {
        RecordKind::Message if is_confided => {
            Event::Confided { by: record.by.clone(), message: record.message.clone(), text }
        }
        RecordKind::Move | RecordKind::Message => {
            Event::Accepted { by: record.by.clone(), message: record.message.clone(), text }
        }
        _ => Event::Notice { text },
    }
}
