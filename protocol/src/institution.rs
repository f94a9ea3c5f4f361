//! What a person is shown of the institutions, and what a host can do to them.

use serde::{Deserialize, Serialize};

/// What the receiver has and owes. It never runs ahead of what the server has saved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub credit: i64,
    pub goods: Vec<Holding>,
    pub obligations: Vec<Owed>,
    /// Their role in the institution that they are in, or None in the garden.
    pub role: Option<String>,
    pub is_host: bool,
    /// Whether their account has a password. The owner of a window's own world has none, and may leave a password field
    /// empty.
    pub has_password: bool,
}

/// An amount of one good that a person holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Holding {
    pub good: String,
    pub count: i64,
    /// Whether it can be given to a dog.
    pub is_treat: bool,
}

/// An obligation that a person has yet to discharge.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Owed {
    pub norm: String,
    /// What is owed, as a sentence.
    pub text: String,
    /// The message that discharges it, such as `Pay(40)`.
    pub discharge: String,
    /// Whether the debtor chooses some of that message's values, for which it has the fields' names.
    pub has_blanks: bool,
    /// The places where that message can be said.
    pub rooms: Vec<u32>,
    /// The tick of its deadline.
    pub due: Option<u64>,
    /// What a missed deadline brings, as a sentence.
    pub sanction: String,
}

/// The scene that the receiver is in or is watching, as everybody in it sees it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Board {
    /// Its room, as an index into the map's places.
    pub place: u32,
    /// The instance's number, from 1. Instances share a room, and those in one do not see those in another.
    pub instance: u32,
    pub state: String,
    /// What is going on, in a line, such as `cod: 42`. It may be empty.
    pub headline: String,
    /// Why the scene is standing still, if it is.
    pub held: Option<String>,
    /// The ticks at which this state began, and at which it times out.
    pub timer: Option<(u64, u64)>,
    /// The board's lines, each a label and a value.
    pub lines: Vec<(String, String)>,
    /// The people in the scene, each with their role.
    pub members: Vec<(String, String)>,
}

/// A message that the receiver may send now, with [`crate::Intent::Say`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sayable {
    pub message: String,
    /// Its illocutionary particle, such as `request`.
    pub particle: String,
    pub about: String,
    pub fields: Vec<Field>,
    /// Whether one key sends it, with its suggestions.
    pub is_quick: bool,
}

/// One value that a message takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub kind: FieldKind,
    pub suggestion: Option<String>,
}

/// The type of a field's value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum FieldKind {
    #[default]
    Text,
    /// A whole number.
    Number,
    /// `true` or `false`.
    Truth,
    /// The sender's password, which must never be shown or kept.
    Password,
    Choice(Vec<String>),
}

/// Whether the receiver could pass a door in one direction.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passage {
    /// Nobody ever passes this way.
    #[default]
    NoWay,
    Open,
    /// The door is shut, for this reason.
    Shut(String),
}

/// Something that only a host may do. A name may have its institution before it: `DogShow.Ring`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum HostOrder {
    /// Lets a paused scene run.
    Open {
        scene: String,
    },
    Pause {
        scene: String,
    },
    Reset {
        scene: String,
    },
    /// Changes a setting. The value is written as in a rule file. A single word or number needs no quotes.
    Set {
        setting: String,
        value: String,
    },
    /// Sets one person's credit, or with no name, that of everybody who is here.
    Credit {
        person: Option<String>,
        amount: i64,
    },
    /// Gives a person a staff role.
    Appoint {
        person: String,
        role: String,
    },
    /// Takes back a person's staff roles.
    Dismiss {
        person: String,
    },
    /// Shows the host a scene's room, board and public messages, or with none, their own again.
    Watch {
        scene: Option<String>,
    },
}

/// The host's desk: all that a host can change. Each name in it is one that a [`HostOrder`] takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Desk {
    pub institutions: Vec<InstitutionDesk>,
    /// Everybody who has ever joined, with their credit and any staff roles.
    pub people: Vec<(String, i64, Vec<String>)>,
    /// The latest rules that failed to run, oldest first.
    pub faults: Vec<String>,
}

/// One institution on the host's desk.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InstitutionDesk {
    pub name: String,
    pub scenes: Vec<SceneDesk>,
    pub settings: Vec<Setting>,
    pub staff_roles: Vec<String>,
}

/// One scene on the host's desk.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SceneDesk {
    pub name: String,
    pub is_paused: bool,
    /// The state of each instance, and how many people are in it.
    pub instances: Vec<(String, u32)>,
}

/// A value of a rule file that a host can change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub name: String,
    pub about: String,
    /// The present value, written as [`HostOrder::Set`] takes it.
    pub value: String,
    /// For a truth or a choice, each value that it can have, written in the same way.
    pub choices: Vec<String>,
    /// If the value is a list of records, the columns of its table. `rows` has the cells, and any cell may be sent back
    /// as a quoted string.
    pub columns: Vec<Field>,
    pub rows: Vec<Vec<String>>,
}
