//! All that running institutions remember, as rows. Times are milliseconds of world time.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::{Record, Value, Values};

/// One running copy of a scene. Instances count from 1.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Instance {
    pub institution: String,
    pub scene: String,
    pub number: u32,
}

/// How far an instance has got.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Visit {
    pub institution: String,
    /// A scene or a transition.
    pub place: String,
    /// None in a transition.
    pub instance: Option<u32>,
    pub role: String,
    /// Every role of this visit.
    pub played: BTreeSet<String>,
    /// In a transition, the scene before it.
    pub came_from: Option<String>,
    /// Shared by those whom a transition has gathered.
    pub group: Option<u64>,
    /// The number of the record that brought them to this place.
    pub arrived: u64,
    /// When they dropped out, if they have not come back.
    pub away_since: Option<u64>,
    pub variables: Values,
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

#[derive(Clone, Debug, PartialEq, Eq)]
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
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Override {
    pub value: Value,
    pub in_file: Value,
}

/// Somebody who can hold credit and goods. Only a person cannot go below zero, so all holdings of one kind sum to zero.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Party {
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

/// Lists the tables once, for the three forms that they take.
macro_rules! tables {
    ($($(#[$doc:meta])* $table:ident: $key:ty => $row:ty,)*) => {
        /// Every row, as a store keeps them.
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Books {
            /// The number of the latest record in the audit log.
            pub last_record: u64,
            $($(#[$doc])* pub $table: BTreeMap<$key, $row>,)*
        }

        /// New records, and the rows that they changed. None is a row that has gone. Save them all or none.
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Changes {
            pub records: Vec<Record>,
            $(pub $table: BTreeMap<$key, Option<$row>>,)*
        }

        impl Changes {
            /// Lays later changes over these.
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
    /// No row changes without a record.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }
}
