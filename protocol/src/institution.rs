//! What a person is shown of the institutions, and what a host can do to them.

use serde::{Deserialize, Serialize};

/// The credit, goods, obligations and role of the person who receives this. It shows only what the server has saved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub credit: i64,
    pub goods: Vec<Holding>,
    pub obligations: Vec<Owed>,
    /// The person's role in the institution that they are in, or `None` in the garden.
    pub role: Option<String>,
    pub is_host: bool,
    /// Whether the person's account has a password. Somebody whose own window started the world has none, and may leave
    /// a password field empty.
    pub has_password: bool,
}

/// An amount of one good that a person holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Holding {
    pub good: String,
    pub count: i64,
    /// Whether the good can be fed to a dog.
    pub is_treat: bool,
}

/// An obligation that a person has yet to discharge.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Owed {
    pub norm: String,
    /// What is owed, as a sentence.
    pub text: String,
    /// The message that the debtor must send to meet the obligation, such as `Pay(40)`.
    pub discharge: String,
    /// Whether the debtor must fill in some values of the `discharge` message, which then has field names in their
    /// place.
    pub has_blanks: bool,
    /// The places in which the debtor can send the `discharge` message, as indices into the map's places.
    pub rooms: Vec<u32>,
    /// The tick of the obligation's deadline, if it has one.
    pub due: Option<u64>,
    /// What a missed deadline brings, as a sentence.
    pub sanction: String,
}

/// The displayed state of the scene that the receiving person is in or is watching, as everybody in that scene sees it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Board {
    /// The scene's room, as an index into the map's places.
    pub place: u32,
    /// The number of this instance of the scene, from 1. A scene's instances share a room, but people in one do not see
    /// people in another.
    pub instance: u32,
    pub state: String,
    /// What is going on, in a line, such as `cod: 42`. It may be empty.
    pub headline: String,
    /// Why the scene is standing still, if it is.
    pub held: Option<String>,
    /// If the scene's present state has a timeout: the tick at which the state began, and the tick at which it times
    /// out.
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
    /// The message's illocutionary particle, which is its kind of speech act, such as `request`.
    pub particle: String,
    pub about: String,
    pub fields: Vec<Field>,
    /// Whether one key press sends the message, with the suggested value in each field.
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

/// Whether the person who receives this could pass a door in one direction.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passage {
    /// Nobody ever passes this way.
    #[default]
    NoWay,
    Open,
    /// The door is shut, for this reason.
    Shut(String),
}

/// Something that only a host may do. The name of a scene, a setting or a role may be prefixed with its institution's,
/// as in `DogShow.Ring`.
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
    /// Shows the host a scene's room, board and public messages. With no scene, it returns them to their own avatar's
    /// view.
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
    /// Descriptions of the latest errors in running the institutions' rules, oldest first.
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
    /// The setting's present value, written as [`HostOrder::Set`] takes it.
    pub value: String,
    /// For a setting that is a boolean or a choice, each value that it can have, written as [`HostOrder::Set`] takes
    /// it.
    pub choices: Vec<String>,
    /// For a setting that is a list of records, the columns of the table that shows it.
    pub columns: Vec<Field>,
    /// For a setting that is a list of records, the cells of each record. Any cell may be sent back as a quoted string.
    pub rows: Vec<Vec<String>>,
}
