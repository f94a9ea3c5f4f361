//! Tests that the store gives back exactly what was saved, and survives failed commits.

use courtyard_institution::{Order, Rules, Society};
use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;
use tempfile::TempDir;

use super::*;
use crate::metrics::Metrics;

const MARKET: &str = "SimpleInstitution";

async fn open_store(folder: &TempDir) -> Store {
    let store = Store::open(folder.path(), Arc::new(Metrics::new())).await.unwrap();
    store.load_world(None).await.unwrap();
    store
}

impl Store {
    pub(crate) async fn load_books(&self) -> anyhow::Result<Books> {
        books::load(&mut *self.database().await?).await
    }
}

/// The shipped fish market's institution, connected to a real store.
struct Market {
    folder: TempDir,
    store: Store,
    society: Society,
    now: u64,
}

impl Market {
    async fn open() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = open_store(&folder).await;
        store.skip_fsync();
        let file = include_str!("../../world/worlds/simple-institution.toml");
        let rules = Rules::read(file, &courtyard_world::senses()).unwrap();
        let society = Society::open(vec![rules], store.load_books().await.unwrap(), 7, 0).unwrap();
        Self { folder, store, society, now: 0 }
    }

    fn changes(&mut self) -> Changes {
        let mut changes = Changes::default();
        changes.institutions = self.society.take_changes();
        changes
    }

    /// Saves what has changed, and checks that identical books load back.
    async fn save(&mut self) -> Books {
        let changes = self.changes();
        self.store.save(changes);
        self.store.flush().await.unwrap();
        assert_eq!(*self.store.committed().borrow(), self.society.last_record());
        let books = self.store.load_books().await.unwrap();
        assert_eq!(books, self.society.books());
        books
    }

    async fn walk(&mut self, person: &str, goal: &str) {
        for place in self.society.route(person, MARKET, Some(goal)).unwrap() {
            self.society.walk(person, MARKET, place.as_deref()).unwrap();
            self.save().await;
        }
    }

    async fn say(&mut self, person: &str, typed: &str) {
        let mut draft = self.society.read(person, typed).unwrap();
        draft.vouch();
        self.society.say(person, draft).unwrap();
        self.save().await;
    }

    async fn order(&mut self, order: Order) {
        self.society.order("host", order).unwrap();
        self.save().await;
    }

    async fn enter(&mut self, person: &str) {
        self.society.join(person, 1000);
        self.walk(person, "Registration").await;
        self.say(person, &format!("Login({person}, secret)")).await;
        self.walk(person, "Trade").await;
    }

    async fn wait_for(&mut self, has_happened: impl Fn(&Books) -> bool) {
        for _ in 0..2000 {
            self.now += 250;
            self.society.advance(self.now);
            if has_happened(&self.save().await) {
                return;
            }
        }
        panic!("it never happened");
    }

    /// Opens a second connection to the database, as another program would.
    async fn other_connection(&self) -> SqliteConnection {
        SqliteConnectOptions::new().filename(self.folder.path().join("world.db")).connect().await.unwrap()
    }
}

#[tokio::test]
async fn books_load_as_they_were_after_every_change_of_an_auction() {
    let mut market = Market::open().await;
    market.enter("Zoë").await;
    market.wait_for(|books| books.scenes.values().any(|scene| scene.state == "bidding")).await;
    market.say("Zoë", "Bid()").await;
    market.wait_for(|books| !books.obligations.is_empty()).await;
    market.order(Order::Pause { scene: "Trade".into() }).await;
    market.order(Order::Open { scene: "Trade".into() }).await;
    market.say("Zoë", "Pay()").await;
    market.society.use_up("Zoë", "cod").unwrap();

    market.say("Zoë", "HouseBuyers(true)").await;
    market.wait_for(|books| books.obligations.values().any(|debt| debt.debtor.ends_with('\u{2060}'))).await;

    market.society.join("bo", 0);
    market.order(Order::Appoint { person: "bo".into(), role: "auctioneer".into() }).await;
    market.order(Order::Dismiss { person: "bo".into() }).await;
    market.order(Order::Set { setting: "step".into(), value: "7".into() }).await;
    market.order(Order::Set { setting: "step".into(), value: "5".into() }).await;
    market.society.drop_out("Zoë");
    market.wait_for(|books| books.visits.is_empty()).await;

    market.store.close(None).await.unwrap();
    let store = open_store(&market.folder).await;
    assert_eq!(*store.committed().borrow(), market.society.last_record());
    assert_eq!(store.load_books().await.unwrap(), market.society.books());
}

#[tokio::test]
async fn a_failed_commit_announces_nothing_and_its_retry_writes_each_record_once() {
    let mut market = Market::open().await;
    let before = market.save().await.last_record;
    let mut other_connection = market.other_connection().await;
    let refuse = "CREATE TRIGGER full BEFORE INSERT ON credit BEGIN SELECT raise(ABORT, 'the disk is full'); END";
    sqlx::raw_sql(refuse).execute(&mut other_connection).await.unwrap();

    market.society.join("ann", 1000);
    let joining = market.changes();
    market.store.save(joining.clone());
    assert!(market.store.flush().await.is_err() && market.store.save_error().is_some());
    assert_eq!(*market.store.committed().borrow(), before);
    assert_eq!(audit_log::last_record(&mut other_connection).await.unwrap(), before);

    sqlx::raw_sql("DROP TRIGGER full").execute(&mut other_connection).await.unwrap();
    market.save().await;
    // Save the same changes again, as happens when a commit that succeeded is reported to have failed.
    market.store.save(joining);
    market.save().await;
    let transfers = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM transfers").fetch_one(&mut other_connection);
    assert_eq!(transfers.await.unwrap(), 1);
}

#[tokio::test]
async fn a_damaged_row_is_named() {
    let mut market = Market::open().await;
    market.enter("ann").await;
    let mut other_connection = market.other_connection().await;
    for (damage, name) in [
        ("UPDATE visits SET played = '[1'", "(ann) of the table visits"),
        ("UPDATE scenes SET since_ms = -1 WHERE scene = 'Trade'", "(SimpleInstitution, Trade, 1) of the table scenes"),
    ] {
        sqlx::raw_sql(damage).execute(&mut other_connection).await.unwrap();
        let error = describe(&market.store.load_books().await.unwrap_err());
        assert!(error.contains(name), "{error}");
    }
}

#[tokio::test]
async fn dogs_load_as_they_were_after_each_change_whoever_else_has_written() {
    use courtyard_protocol::Intent;
    use courtyard_world::{Garden, World};

    let folder = tempfile::tempdir().unwrap();
    let store = open_store(&folder).await;
    let mut world = World::new(Garden::shipped("garden").unwrap(), SavedWorld::new(1));
    store.skip_fsync();
    // 22 owners with four dogs each fill a batch of every size.
    let mut owners = Vec::new();
    for name in (0..22).map(|number| format!("owner {number}")) {
        let (row, _) = accounts::add(&mut store.database().await.unwrap(), &name, None).await.unwrap();
        world.join(row.id, &name, SavedPerson::default()).unwrap();
        for dog in 0..4 {
            world.submit(row.id, 0, Intent::Adopt { name: format!("dog {dog}") });
        }
        owners.push(row.id);
    }
    let mut other_connection =
        SqliteConnectOptions::new().filename(folder.path().join("world.db")).connect().await.unwrap();
    let mut latest = Changes::default();
    let mut cues = Vec::new();
    for round in 0..40 {
        for tick in 0..60 {
            let seen = world.now();
            let intent = match (round, tick) {
                (30, 0..30) => Some(Intent::ForgetCue { cue: tick }),
                (_, 40) => Some(Intent::TypeWord { word: "sit".into(), seen }),
                (_, 50) => Some(Intent::Treat { seen }),
                (5 | 25, 55) => Some(Intent::Allow { person: "cy".into(), allowed: round == 5 }),
                _ => None,
            };
            if let Some(intent) = intent {
                for owner in &owners {
                    world.submit(*owner, 0, intent.clone());
                }
            }
            world.tick();
        }
        let mut changes = world.take_changes();
        // Drop the oldest trials, as a long-lived dog does.
        for memory in changes.memories.values_mut() {
            memory.trials = memory.trials.iter().skip(memory.trials.len().saturating_sub(5)).cloned().collect();
        }
        if round == 20 {
            sqlx::raw_sql("DELETE FROM tuples").execute(&mut other_connection).await.unwrap();
            changes.memories = latest.memories.clone().into_iter().chain(changes.memories).collect();
        }
        latest.absorb(changes.clone());
        store.save(changes);
        store.flush().await.unwrap();
        for (id, dog, memory) in people::load(&mut other_connection, owners[round % owners.len()]).await.unwrap().dogs {
            assert_eq!((&dog, &memory), (&latest.dogs[&id], &latest.memories[&id]), "round {round}");
        }
        cues.push(latest.memories.values().map(|memory| memory.cues.len()).sum::<usize>());
    }
    assert!(cues[30] < cues[29], "{cues:?}");
}
