//! Converting the parts of a person's institution panel to the protocol's types. All of them come from the committed
//! books.

use courtyard_institution as rules;
use courtyard_protocol::{Board, Door, Field, FieldKind, Holding, Map, Owed, Passage, Sayable, Standing};

use super::doors::{instance_at, passage};
use super::{Institutions, MS_PER_TICK};
use crate::context::Context;
use crate::ids::PersonId;
use crate::space::place_named;

impl Institutions {
    /// Returns a person's credit, goods, obligations and role.
    pub fn standing(&self, person: PersonId, context: &Context) -> Standing {
        let society = &self.committed;
        let name = context.people.name(person);
        let goods = society.goods(name).map(|(good, count)| Holding {
            good: good.into(),
            count,
            is_treat: society.treat(good).is_some(),
        });
        let obligations = society.obligations(name).into_iter().map(|owed| Owed {
            norm: owed.norm,
            text: owed.text,
            discharge: owed.discharge,
            has_blanks: owed.has_blanks,
            rooms: owed
                .scenes
                .iter()
                .filter_map(|scene| place_named(context.map(), &owed.institution, scene))
                .collect(),
            due: owed.due.map(tick_at),
            sanction: owed.sanction,
        });
        Standing {
            credit: society.credit(name),
            goods: goods.collect(),
            obligations: obligations.collect(),
            role: self.committed_role(name).map(String::from),
            is_host: self.members[person].is_host,
            has_password: self.members[person].has_password,
        }
    }

    /// Returns the role that a visitor has, as others are shown it.
    pub fn committed_role(&self, name: &str) -> Option<&str> {
        self.committed.visit(name).map(|visit| visit.role.as_str())
    }

    /// Returns the board of the scene that a person is in, or is watching. What a host watches may be on a projector,
    /// so it has nobody's private lines.
    pub fn board(&self, person: PersonId, context: &Context) -> Option<Board> {
        let society = &self.committed;
        let name = context.people.name(person);
        let (instance, reader) = match self.members[person].watching {
            Some(room) => (instance_at(context.map(), room)?, None),
            None => (society.visit(name)?.scene()?, Some(name)),
        };
        let board = society.board(&instance, reader)?;
        Some(Board {
            place: place_named(context.map(), &instance.institution, &instance.scene)?,
            instance: instance.number,
            state: board.state,
            headline: board.headline,
            held: board.held,
            timer: board.timer.map(|(since, until)| (tick_at(since), tick_at(until))),
            lines: board.lines,
            members: society.members(&instance).into_iter().map(|member| (member.name, member.role)).collect(),
        })
    }

    /// Returns the messages that a person may say now. `board` is that of their scene, whose members are the choices
    /// for any field that names a person.
    pub fn sayables(&self, name: &str, board: Option<&Board>) -> Vec<Sayable> {
        let present = board.map_or(&[][..], |board| &board.members);
        let sayables = self.committed.sayables(name).into_iter().map(|sayable| Sayable {
            message: sayable.message,
            particle: sayable.particle,
            about: sayable.about,
            fields: sayable.fields.into_iter().map(|each| field(each, present)).collect(),
            is_quick: sayable.is_quick,
        });
        sayables.collect()
    }

    /// Returns whether a door is open to a person, from its first side and from its second.
    pub fn passages(&self, name: &str, door: &Door, map: &Map) -> [Passage; 2] {
        let [first, second] = door.between;
        [(first, second), (second, first)].map(|(from, to)| match passage(&self.committed, map, name, from, to) {
            rules::Passage::NoWay => Passage::NoWay,
            rules::Passage::Open => Passage::Open,
            rules::Passage::Shut(reason) => Passage::Shut(reason),
        })
    }
}

/// Converts a message's field to the protocol's. One that names a person becomes a choice among those `present`.
pub(super) fn field(field: rules::Field, present: &[(String, String)]) -> Field {
    let kind = match field.kind {
        rules::FieldKind::Number => FieldKind::Number,
        rules::FieldKind::Truth => FieldKind::Truth,
        rules::FieldKind::Password => FieldKind::Password,
        rules::FieldKind::Choice(options) => FieldKind::Choice(options),
        rules::FieldKind::Person if !present.is_empty() => {
            FieldKind::Choice(present.iter().map(|(name, _)| name.clone()).collect())
        }
        _ => FieldKind::Text,
    };
    Field { name: field.name, kind, suggestion: field.suggestion }
}

/// Returns the first tick at or after a time of the books.
fn tick_at(milliseconds: u64) -> u64 {
    milliseconds.div_ceil(MS_PER_TICK)
}
