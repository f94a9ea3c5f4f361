//! Electronic institutions from a text file: roles, scenes with protocols, transitions and norms.
//!
//! [`Rules::read`] checks a file, and a [`Society`] enforces any number of them. It knows nothing of
//! space, sockets or disks. Courtyard's `docs/institutions.md` describes the file.
//!
//! ```
//! use courtyard_institution::{Books, Rules, Senses, Society};
//!
//! let file = r#"
//!     name = "Kiosk"
//!     roles.customer = {}
//!     goods.tea = {}
//!     messages.Buy = { particle = "request", fields = { cups = "int" } }
//!     [scenes.Counter]
//!     roles.customer = { max = 3 }
//!     [[scenes.Counter.arcs]]
//!     message = "Buy(cups)"
//!     sender = "customer"
//!     guard = { if = "cups > 0", else = "buy at least one cup" }
//!     effects = ["pay(sender, house, 4 * cups)", "give(house, sender, 'tea', cups)"]
//! "#;
//! let rules = Rules::read(file, &Senses::default())?;
//! let mut society = Society::open(vec![rules], Books::default(), 1, 0)?;
//! society.join("ann", 10);
//! society.walk("ann", "Kiosk", Some("Counter"))?;
//! society.say("ann", society.read("ann", "buy(2)")?)?;
//! assert_eq!(society.credit("ann"), 2);
//!
//! let refusal = society.say("ann", society.read("ann", "Buy(1)")?).unwrap_err();
//! assert_eq!(refusal.reason, "ann does not have 4 credit");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod diagram;
mod errand;
mod expression;
pub mod limits;
mod name;
mod plan;
mod read;
mod report;
mod rules;
mod run;
mod value;

pub use plan::{Plan, ScenePlan, TransitionPlan};
pub use report::{Finding, Report};
pub use rules::{Rules, Senses};
pub use run::{
    Board, Books, Changes, Conflicts, Deed, Draft, Field, FieldKind, Goal, GoalForm, Instance, Interlude, Member,
    Obligation, Opening, Order, Override, Owed, Party, Passage, Progress, Prospect, Record, RecordKind, Refusal,
    Sayable, Setting, Society, Tally, Transfer, Visit,
};
pub use value::{Value, Values};
