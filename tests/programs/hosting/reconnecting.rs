//! Tests that a client reconnects after a lost connection or a restart, with nothing done twice.

use std::net::{Shutdown, TcpListener};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use super::*;
use crate::harness::server_command;
use crate::market::{edited_rules, events, export, log_in_and_go};

const PATIENT: [&str; 2] = ["--reconnect", "60"];

/// A TCP relay between a bot and its server, which can drop bytes and cut connections.
#[derive(Default)]
struct Relay {
    clients: Mutex<Vec<TcpStream>>,
    /// Whether bytes are being dropped on the way to the server, and on the way to the client.
    loses: [AtomicBool; 2],
    is_down: AtomicBool,
}

impl Relay {
    /// Starts a relay to a server. Returns it with the URL to connect to.
    fn to(server: &Server) -> (Arc<Self>, String) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Arc::new(Self::default());
        let url = format!("ws://{}", listener.local_addr().unwrap());
        let target = server.address().to_owned();
        let shared = relay.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                if shared.is_down.load(SeqCst) {
                    continue;
                }
                let Ok(server) = TcpStream::connect(&target) else { return };
                shared.clients.lock().unwrap().push(client.try_clone().unwrap());
                for (way, [from, to]) in [[&client, &server], [&server, &client]].into_iter().enumerate() {
                    let shared = shared.clone();
                    let mut from = from.try_clone().unwrap();
                    let mut to = to.try_clone().unwrap();
                    std::thread::spawn(move || {
                        let mut bytes = [0; 4096];
                        while let Ok(count @ 1..) = from.read(&mut bytes) {
                            if !shared.loses[way].load(SeqCst) {
                                to.write_all(&bytes[..count]).ok();
                            }
                        }
                    });
                }
            }
        });
        (relay, url)
    }

    /// Cuts the clients' connections without telling the server, as a pulled cable does.
    fn cut(&self) {
        for client in self.clients.lock().unwrap().drain(..) {
            _ = client.shutdown(Shutdown::Both);
        }
        std::thread::sleep(Duration::from_millis(30));
        for loses in &self.loses {
            loses.store(false, SeqCst);
        }
    }
}

fn patient(url: &str, name: &str) -> Bot {
    let mut bot = Bot::start(url, name, "secret", &PATIENT);
    assert_eq!(bot.read()["ok"], true);
    bot
}

#[test]
fn a_click_and_a_bid_count_once_whichever_way_the_connection_failed() {
    for lost_way in 0..2 {
        let data = tempfile::tempdir().unwrap();
        let rules = data.path().join("market.toml");
        std::fs::write(&rules, edited_rules(&[])).unwrap();
        let server = Server::start(data.path(), &["--lockstep", "--world", rules.to_str().unwrap()]);
        let (relay, url) = Relay::to(&server);
        let mut ann = patient(&url, "ann");
        log_in_and_go(&mut ann, "Trade");
        crate::market::wait_until(&mut [&mut ann], |answer| answer["scene"]["state"] == "bidding");
        let before = ann.run(&["look"]);

        relay.loses[lost_way].store(true, SeqCst);
        ann.run(&["click", "Bid(60)"]);
        ann.send("wait 0.5");
        std::thread::sleep(Duration::from_millis(300));
        relay.cut();
        let answers = [ann.read(), ann.run(&["wait 2"])];
        assert!(events(&answers, "notice", "text").iter().any(|it| it.contains("is back")), "{answers:?}");
        assert_eq!(events(&answers, "refused", "reason"), [""; 0]);
        assert_eq!(events(&answers, "accepted", "message").iter().filter(|it| *it == "Bid(60)").count(), 1);
        // A click's echo is momentary, so one that was lost on the way to the client is not sent again.
        assert_eq!(events(&answers, "click", "by").len(), 1 - lost_way);
        assert_eq!(export(data.path(), "log").iter().filter(|row| row["message"] == "Bid(60)").count(), 1);
        for field in ["pos", "place", "role"] {
            assert_eq!(answers[1]["me"][field], before["me"][field]);
        }
    }
}

#[test]
fn a_client_that_comes_back_does_not_oust_a_later_sign_in() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let (relay, url) = Relay::to(&server);
    let mut first = patient(&url, "ann");
    relay.is_down.store(true, SeqCst);
    relay.cut();
    let mut second = server.join("ann");
    relay.is_down.store(false, SeqCst);
    assert_refused(first.ask("wait 1"), "signed in somewhere else");
    second.run(&["wait 1"]);
}

#[test]
fn a_client_finds_its_way_back_after_a_stop_and_after_a_crash() {
    let data = tempfile::tempdir().unwrap();
    // Use another loopback address, so that no other test's server can take the port between restarts.
    let start = |address: &str| Server::spawn_at(server_command(data.path()).arg("--lockstep"), address);
    let server = start(if cfg!(target_os = "linux") { "127.0.0.2:0" } else { "127.0.0.1:0" });
    let address = server.address().to_owned();
    let mut ann = patient(&server.url, "ann");
    log_in_and_go(&mut ann, "Meeting");
    ann.run(&["account password secret other"]);
    assert_eq!(server.stop(), Some(0));
    for _ in 0..2 {
        let _server = start(&address);
        let me = &ann.run(&["wait 1"])["me"];
        assert_eq!([&me["place"], &me["role"]], ["Meeting", "guest"]);
    }
}
