//! Electronic institutions from a text file: roles, scenes with protocols, transitions and norms.
//!
//! ```
//! use courtyard_institution::{Books, Rules, Senses, Society};
//!
//! let file = r#"
//!     name = "Kiosk"
//!     roles.customer = {}
//!     goods.tea = {}
//!     messages.Buy = { particle = "request", fields = { cups = "int" }, text = "{sender} buys {cups} cups" }
//!
//!     [scenes.Counter]
//!     roles.customer = { max = 1 }
//!
//!     [[scenes.Counter.arcs]]
//!     message = "Buy(cups)"
//!     sender = "customer"
//!     guard = { if = "cups > 0", else = "buy at least one cup" }
//!     effects = ["pay(sender, house, 4 * cups)", "give(house, sender, 'tea', cups)"]
//! "#;
//! let rules = Rules::read(file, &Senses::default())?;
//! let mut society = Society::open(vec![rules.clone()], Books::default(), 1, 0)?;
//! society.join("ann", 10);
//! society.join("bob", 10);
//!
//! // The counter has room for one.
//! society.walk("ann", "Kiosk", Some("Counter"))?;
//! assert!(society.walk("bob", "Kiosk", Some("Counter")).is_err());
//!
//! // A message is carried out whole, or refused with a reason.
//! society.say("ann", society.read("ann", "buy(2)")?)?;
//! assert_eq!(society.take_changes().records.last().unwrap().text, "ann buys 2 cups");
//! let mut refusal = |typed| society.say("ann", society.read("ann", typed).unwrap()).unwrap_err().reason;
//! assert_eq!(refusal("Buy(0)"), "buy at least one cup");
//! assert_eq!(refusal("Buy(1)"), "ann does not have 4 credit");
//!
//! // Save it, and go on a second later.
//! let saved = serde_json::to_string(&society.books())?;
//! let mut society = Society::open(vec![rules], serde_json::from_str(&saved)?, 1, 1000)?;
//! society.join("ann", 10);
//! assert_eq!(society.credit("ann"), 2);
//! assert_eq!(Vec::from_iter(society.goods("ann")), [("tea", 2)]);
//! assert_eq!(society.visit("ann").unwrap().place, "Counter");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # In a game
//!
//! A [`Society`] knows nothing of space, sockets or disks. A *scene* is a room, a *transition* is a corridor, and the
//! *garden* is everywhere outside. `docs/institutions.md` in Courtyard's repository describes the rule file.
//!
//! 1. **Read** each file with [`Rules::read`], which also checks it. [`Rules::plan`] lists the rooms to build.
//! 2. **Open** a society of them with [`Society::open`], and call [`Society::join`] as each person arrives.
//! 3. **Ask before anybody acts:** [`Society::walk`] for a door, [`Society::read`] and then [`Society::say`] for a
//!    message, and [`Society::order`] for a host. A [`Refusal`] changes nothing, and says why.
//! 4. **Tick** it with [`Society::advance`], which runs timeouts, deadlines and scripted staff. Then call
//!    [`Society::take_changes`], and show each [`Record`] to its addressees. The rules can expel somebody, so put each
//!    body where [`Society::visit`] has it.
//! 5. **Draw** from [`Society::board`], [`Society::members`], [`Society::door`], [`Society::sayables`] and
//!    [`Society::obligations`].
//! 6. **Save** [`Society::books`] with the time, and give both to [`Society::open`] to go on. If a crash must never
//!    take back what people have seen, save before you show the records.
//!
//! Items that are hidden from these docs serve Courtyard's own crates, and may change in any release.

#![warn(missing_docs)]

mod budget;
mod call;
mod check;
mod cost;
mod diagram;
mod errand;
mod expression;
#[doc(hidden)]
pub mod limits;
mod movement;
mod name;
mod plan;
mod read;
mod report;
mod rules;
mod run;
mod value;

use value::{Value, Values};

pub use plan::{Plan, ScenePlan, TransitionPlan};
pub use report::{Finding, Report};
pub use rules::{Rules, Senses};
pub use run::{
    Board, Books, Changes, Conflicts, Draft, Field, FieldKind, Instance, Member, Order, Owed, Party, Passage, Record,
    RecordKind, Refusal, Sayable, Setting, Society, Transfer, Visit,
};

/// Items for Courtyard's own agents and store. They may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::budget::{Budget, Cost, Rest};
    pub use crate::run::{
        Checkpoint, Deed, Goal, GoalForm, Obligation, Opening, Override, Progress, ReachabilityGraph, Tally,
        TransientState,
    };
    pub use crate::value::{Value, Values};
}
