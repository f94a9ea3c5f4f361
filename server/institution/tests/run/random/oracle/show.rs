//! The dog show.

use std::collections::{BTreeMap, BTreeSet};

use super::building::Visitor;
use super::ledger::MONEY;
use super::{Oracle, Said, Verdict};

pub struct Show {
    pub state: &'static str,
    since: u64,
    called: i64,
    trick: String,
    scores: BTreeMap<String, i64>,
    answered: BTreeSet<String>,
}

impl Default for Show {
    fn default() -> Self {
        Self {
            state: "open",
            since: Default::default(),
            called: Default::default(),
            trick: Default::default(),
            scores: Default::default(),
            answered: Default::default(),
        }
    }
}

impl Oracle<'_> {
    pub(super) fn hear_in_ring(&mut self, said: &Said) -> Verdict {
        let show = &mut self.show;
        let sender = &said.record.by;
        let calls = self.settings["calls"];
        let before = show.state;
        match (said.record.role.as_str(), said.name, show.state) {
            ("handler", "Compete", "open" | "entries") => {
                ensure!(
                    self.visitors[sender].has_dog && show.scores.insert(sender.clone(), 0).is_none(),
                    "they cannot enter"
                );
                show.state = "entries";
            }
            ("judge", "Call", "between") if show.called < calls => {
                show.state = "performing";
                show.called += 1;
                show.trick = said.values[0].into();
                show.answered.clear();
            }
            ("", "Answered", "performing") if sender == "world" => {
                let score = show.scores.get_mut(said.values[0]).filter(|_| show.answered.insert(said.values[0].into()));
                *score.ok_or("that dog is not in the running")? += i64::from(said.values[1] == show.trick);
            }
            ("judge", "Award", "between") if show.called >= calls => {
                show.state = "finished";
                let can_win = |it: &Visitor| {
                    it.is_in("Ring", Some(1)) && it.role == "handler" && it.away_since.is_none() && it.has_dog
                };
                show.scores.retain(|handler, _| self.visitors.get(handler).is_some_and(can_win));
                let top = show.scores.values().copied().max().unwrap_or(0);
                let winners: Vec<&String> =
                    show.scores.keys().filter(|it| top > 0 && show.scores[*it] == top).collect();
                for winner in &winners {
                    let share = self.settings["prize"].max(0) * top / (show.called * winners.len() as i64);
                    self.ledger.add(winner, MONEY, share)?;
                    self.tally.note("prize");
                }
            }
            (.., state) => return Err(format!("that role cannot say it in the state {state}")),
        }
        if show.state != before {
            show.since = self.now;
        }
        Ok(())
    }

    pub(super) fn move_show_on(&mut self) -> Verdict {
        let (seconds, next) = match self.show.state {
            "entries" => (10, "between"),
            "performing" => (8, "between"),
            "finished" => (10, "open"),
            state => return Err(format!("the state {state} has no timeout")),
        };
        ensure!(self.now >= self.show.since + 1000 * seconds, "it timed out early");
        self.show.state = next;
        self.show.since = self.now;
        if next == "open" {
            self.show = Show::default();
        }
        Ok(())
    }
}
