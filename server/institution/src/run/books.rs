//! The books: all the persistent state of running institutions, as tables of rows. Times are milliseconds of world
//! time.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::{Record, Value, Values};

/// Identifies one running copy of a scene.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Instance {
    /// The name of the institution.
    pub institution: String,
    /// The name of the scene.
    pub scene: String,
    /// Which copy of the scene this is, counted from 1.
    pub number: u32,
}

/// The running state of one instance of a scene: its protocol state, timer and variables.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub state: String,
    /// Whether the scene is outside its first state. If so, an edit of the rules must not remove what it is using.
    pub is_under_way: bool,
    /// The time at which the current state's timer started, in milliseconds of world time.
    pub since: u64,
    /// Whether the scene's timer is running and its scripted staff are acting.
    pub is_running: bool,
    pub paused_since: Option<u64>,
    pub variables: Values,
    /// The lines that scripted staff have said since the scene entered its current state, each as the speaker's name
    /// and the line's number.
    pub said: BTreeSet<String>,
    /// The time, in milliseconds of world time, at which the scene gives up waiting for somebody who has left and
    /// restarts, unless it makes progress first.
    pub stalls_at: Option<u64>,
}

/// One person's stay in an institution: where they are, and in what role.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Visit {
    /// The name of the institution.
    pub institution: String,
    /// The name of the scene or transition that the person is in.
    pub place: String,
    /// Which copy of the scene the person is in, or `None` in a transition.
    pub instance: Option<u32>,
    /// The role that the person is playing now.
    pub role: String,
    /// Every role that the person has played during this visit.
    #[doc(hidden)]
    pub played: BTreeSet<String>,
    /// The scene that the person came from, while they are in a transition.
    #[doc(hidden)]
    pub came_from: Option<String>,
    /// Id of the group that a transition has gathered the person into.
    #[doc(hidden)]
    pub group: Option<u64>,
    /// The number of the audit record that brought the person to this place, which orders arrivals.
    #[doc(hidden)]
    pub arrived: u64,
    /// The time at which the person dropped out, as by losing their connection, in milliseconds of world time. `None`
    /// while they are present.
    #[doc(hidden)]
    pub away_since: Option<u64>,
    #[doc(hidden)]
    pub variables: Values,
    #[doc(hidden)]
    pub facts: BTreeMap<String, String>,
}

impl Visit {
    /// Returns the instance of the scene that the person is in, or `None` in a transition.
    pub fn scene(&self) -> Option<Instance> {
        Some(Instance { institution: self.institution.clone(), scene: self.place.clone(), number: self.instance? })
    }

    pub(crate) fn is_in(&self, instance: &Instance) -> bool {
        self.instance == Some(instance.number)
            && self.place == instance.scene
            && self.institution == instance.institution
    }
}

/// Something that a person owes under a norm, until they discharge it or its deadline passes.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Obligation {
    pub institution: String,
    pub norm: String,
    pub debtor: String,
    /// The variables that were bound by the message that created the obligation.
    pub terms: Values,
    /// The scene in which the obligation was created. Its deadline waits while that scene is paused.
    pub scene: String,
    pub due: Option<u64>,
}

/// A host's value for a setting. It is dropped when the rule file's own value for that setting is edited.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Override {
    pub value: Value,
    pub in_file: Value,
}

/// Somebody who can hold credit and goods. Each transfer takes from one party what it gives to another, so the holdings
/// of credit, and of each good, sum to zero. Only a person cannot go below zero.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Party {
    /// A person, by name.
    Person(String),
    /// An institution's own account, by the institution's name. Its scripted staff pay and are paid from it.
    House(String),
    /// The source of newcomers' credit and of a host's grants, and the sink for goods that are used up.
    World,
}

/// A table of rows that also keeps the old value of each changed row, so that a step can be undone or saved.
#[derive(Clone, Debug)]
pub(crate) struct Table<Key, Row> {
    rows: BTreeMap<Key, Row>,
    before: BTreeMap<Key, Option<Row>>,
}

impl<Key: Ord + Clone, Row: Clone + PartialEq> Table<Key, Row> {
    pub fn put(&mut self, key: Key, row: Option<Row>) {
        let old = put(&mut self.rows, key.clone(), row);
        self.before.entry(key).or_insert(old);
    }

    /// Changes a row in place. Does nothing if there is no such row.
    pub fn edit(&mut self, key: &Key, change: impl FnOnce(&mut Row)) {
        if let Some(row) = self.rows.get_mut(key) {
            self.before.entry(key.clone()).or_insert_with(|| Some(row.clone()));
            change(row);
        }
    }

    /// Returns the earlier value of each row that the current step (one atomic change to the books) has touched. `None`
    /// means that the row did not exist.
    pub fn touched(&self) -> &BTreeMap<Key, Option<Row>> {
        &self.before
    }
}

impl<Key, Row> Deref for Table<Key, Row> {
    type Target = BTreeMap<Key, Row>;

    fn deref(&self) -> &Self::Target {
        &self.rows
    }
}

fn put<Key: Ord, Row>(rows: &mut BTreeMap<Key, Row>, key: Key, row: Option<Row>) -> Option<Row> {
    match row {
        Some(row) => rows.insert(key, row),
        None => rows.remove(&key),
    }
}

/// Serialises a table as a list of key-row pairs, since JSON allows only strings as the keys of a map.
mod pairs {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(rows: &BTreeMap<impl Serialize, impl Serialize>, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(rows)
    }

    pub fn deserialize<'de, D, Key, Row>(from: D) -> Result<BTreeMap<Key, Row>, D::Error>
    where
        D: Deserializer<'de>,
        Key: Deserialize<'de> + Ord,
        Row: Deserialize<'de>,
    {
        Vec::<(Key, Row)>::deserialize(from).map(BTreeMap::from_iter)
    }
}

/// Declares the tables of the books once, and generates three structs from them: the saved [`Books`], the rows in
/// [`Changes`], and the live `Tables`, which can undo a change.
macro_rules! tables {
    ($($(#[$doc:meta])* $table:ident: $key:ty => $row:ty,)*) => {
        /// The saved state of a society: its visits, scenes, credit, goods and obligations. Get it from
        /// [`Society::books`](crate::Society::books), store it with serde, and give it to
        /// [`Society::open`](crate::Society::open).
        ///
        /// The format must be self-describing, as JSON is. Later versions read what this one writes.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct Books {
            /// The number of the latest record in the audit log.
            #[doc(hidden)]
            pub last_record: u64,
            $($(#[$doc])* #[doc(hidden)] #[serde(with = "pairs")] pub $table: BTreeMap<$key, $row>,)*
        }

        /// All that has happened in a society since the last call of
        /// [`Society::take_changes`](crate::Society::take_changes).
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Changes {
            /// The new audit records, oldest first.
            pub records: Vec<Record>,
            // The changed rows, which must be saved in the same transaction as the records. `None` is a deleted row.
            $(#[doc(hidden)] pub $table: BTreeMap<$key, Option<$row>>,)*
        }

        impl Changes {
            /// Merges later changes into these. A later row replaces an earlier one.
            #[doc(hidden)]
            pub fn absorb(&mut self, later: Self) {
                self.records.extend(later.records);
                $(self.$table.extend(later.$table);)*
            }
        }

        #[derive(Clone, Debug)]
        pub(crate) struct Tables {
            pub last_record: u64,
            $(pub $table: Table<$key, $row>,)*
        }

        impl Tables {
            pub fn new(books: Books) -> Self {
                Self { last_record: books.last_record, $($table: Table { rows: books.$table, before: BTreeMap::new() },)* }
            }

            pub fn books(&self) -> Books {
                Books { last_record: self.last_record, $($table: self.$table.rows.clone(),)* }
            }

            pub fn undo(&mut self) {
                $(for (key, row) in std::mem::take(&mut self.$table.before) {
                    put(&mut self.$table.rows, key, row);
                })*
            }

            pub fn keep(&mut self, changes: &mut Changes) {
                $(for (key, before) in std::mem::take(&mut self.$table.before) {
                    let now = self.$table.rows.get(&key);
                    if now != before.as_ref() {
                        changes.$table.insert(key, now.cloned());
                    }
                })*
            }

            pub fn follow(&mut self, changes: &Changes) {
                self.last_record = changes.records.last().map_or(self.last_record, |record| record.number);
                $(for (key, row) in &changes.$table {
                    put(&mut self.$table.rows, key.clone(), row.clone());
                })*
            }
        }
    };
}

tables! {
    /// The text of the rule file that each institution last ran with.
    rule_files: String => String,
    scenes: Instance => Progress,
    /// The visit of each person who is inside an institution, by the person's name.
    visits: String => Visit,
    /// Each party's credit. Everybody who has ever joined has a row.
    credit: Party => i64,
    /// How many of each good each party holds. A count of zero has no row.
    goods: (Party, String) => i64,
    /// The open obligations, by the number of the audit record that created each.
    obligations: u64 => Obligation,
    /// The staff roles that hosts have given, by person and institution.
    appointments: (String, String) => String,
    /// The settings that hosts have changed, by institution and setting.
    settings: (String, String) => Override,
}

impl Changes {
    /// Returns whether nothing has happened, so that there is nothing to save.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }
}
