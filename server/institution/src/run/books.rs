//! All that running institutions remember, as rows. Times are milliseconds of world time.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::{Record, Value, Values};

/// One running copy of a scene. Instances count from 1.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Instance {
    /// The name of the institution.
    pub institution: String,
    /// The name of the scene.
    pub scene: String,
    /// Which copy it is.
    pub number: u32,
}

/// How far an instance has got.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub state: String,
    /// Whether it has left its first state. An edit must not then take away what it is in the middle of.
    pub is_under_way: bool,
    /// When the state's clock started.
    pub since: u64,
    /// Whether its clock runs and its staff act.
    pub is_running: bool,
    pub paused_since: Option<u64>,
    pub variables: Values,
    /// What its scripts have said in this state.
    pub said: BTreeSet<String>,
    /// When it gives up on somebody who has gone, unless anything happens first.
    pub stalls_at: Option<u64>,
}

/// One person's stay in an institution.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Visit {
    /// The name of the institution.
    pub institution: String,
    /// A scene or a transition.
    pub place: String,
    /// None in a transition.
    pub instance: Option<u32>,
    /// The role that they are playing now.
    pub role: String,
    /// Every role of this visit.
    #[doc(hidden)]
    pub played: BTreeSet<String>,
    /// In a transition, the scene before it.
    #[doc(hidden)]
    pub came_from: Option<String>,
    /// Shared by those whom a transition has gathered.
    #[doc(hidden)]
    pub group: Option<u64>,
    /// The number of the record that brought them to this place.
    #[doc(hidden)]
    pub arrived: u64,
    /// When they dropped out, if they have not come back.
    #[doc(hidden)]
    pub away_since: Option<u64>,
    #[doc(hidden)]
    pub variables: Values,
    #[doc(hidden)]
    pub facts: BTreeMap<String, String>,
}

impl Visit {
    /// The instance that they are in, unless they are in a transition.
    pub fn scene(&self) -> Option<Instance> {
        Some(Instance { institution: self.institution.clone(), scene: self.place.clone(), number: self.instance? })
    }

    pub(crate) fn is_in(&self, instance: &Instance) -> bool {
        self.instance == Some(instance.number)
            && self.place == instance.scene
            && self.institution == instance.institution
    }
}

#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Obligation {
    pub institution: String,
    pub norm: String,
    pub debtor: String,
    /// The variables of the message that created it.
    pub terms: Values,
    /// Where it was created. Its deadline waits while that scene is paused.
    pub scene: String,
    pub due: Option<u64>,
}

/// A setting that a host has changed. It lapses when the file's own value is edited.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Override {
    pub value: Value,
    pub in_file: Value,
}

/// Somebody who can hold credit and goods. Only a person cannot go below zero, so all holdings of one kind sum to zero.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Party {
    /// A person, by name.
    Person(String),
    /// An institution, with its scripted staff.
    House(String),
    /// Where a newcomer's credit and a host's grants come from, and where eaten goods go.
    World,
}

/// Rows that remember what they were, so that a step can be undone or saved.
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

    /// Does nothing if there is no such row.
    pub fn edit(&mut self, key: &Key, change: impl FnOnce(&mut Row)) {
        if let Some(row) = self.rows.get_mut(key) {
            self.before.entry(key.clone()).or_insert_with(|| Some(row.clone()));
            change(row);
        }
    }

    /// Each row that this step has touched, as it was.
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

/// A table as a list of keys and rows, since JSON takes only text for a map's keys.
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

/// Lists the tables once, for the three forms that they take.
macro_rules! tables {
    ($($(#[$doc:meta])* $table:ident: $key:ty => $row:ty,)*) => {
        /// All that a society remembers, from [`Society::books`](crate::Society::books). Store it with serde, and give
        /// it to [`Society::open`](crate::Society::open).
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

        /// What [`Society::take_changes`](crate::Society::take_changes) hands over.
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Changes {
            /// All that happened, oldest first.
            pub records: Vec<Record>,
            // The rows that they changed, to be saved with them or not at all. None is a row that has gone.
            $(#[doc(hidden)] pub $table: BTreeMap<$key, Option<$row>>,)*
        }

        impl Changes {
            /// Lays later changes over these.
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
    /// By person.
    visits: String => Visit,
    /// Everybody who has ever joined has a row.
    credit: Party => i64,
    /// By holder and good. No row is zero.
    goods: (Party, String) => i64,
    /// By the number of the record that created each.
    obligations: u64 => Obligation,
    /// Staff roles, by person and institution.
    appointments: (String, String) => String,
    /// By institution and setting.
    settings: (String, String) => Override,
}

impl Changes {
    /// Whether nothing has happened, so that the books are as they were.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }
}
