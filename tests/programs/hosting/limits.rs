//! Tests of the limits on connections, of rate limiting, and of the timeouts for silent clients.

use super::*;
use crate::market::events;

#[test]
fn connections_are_limited_in_all_and_for_each_address_and_a_place_comes_free() {
    let data = tempfile::tempdir().unwrap();
    let flags = ["--connections", "5", "--connections-per-address", "3", "--registration", "open"];
    let server = Server::start(data.path(), &flags);
    let from =
        |address: &str, name: &str| JsonClient::sign_in(&server, &[("x-forwarded-for", address)], password(name, "x"));
    let mut class = Vec::from_iter(["a", "b", "c"].map(|name| from("192.0.2.1", name).unwrap()));
    assert!(from("192.0.2.1", "d").err().unwrap().contains("takes 3 from each"));
    let _others = ["d", "e"].map(|name| from("192.0.2.2", name).unwrap());
    assert!(from("192.0.2.3", "f").err().unwrap().contains("the server is full"));
    assert!(get(&server, "/healthz").ends_with("ok\n"));
    let crowd = Vec::from_iter((0..80).map(|_| JsonClient::connect(&server, &[("x-forwarded-for", "192.0.2.1")])));
    assert!(crowd.iter().any(|it| it.as_ref().is_err_and(|error| error.contains("503"))));
    assert!(get(&server, "/healthz").ends_with("ok\n"));
    class.pop();
    eventually("a place comes free", || from("192.0.2.1", "f").is_ok());
}

#[test]
fn a_flood_is_cut_off_with_a_reason_and_a_large_file_is_no_flood() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &[]);
    let (mut flooder, _) = JsonClient::sign_in(&server, &[], password("bo", "secret")).unwrap();
    for _ in 0..200 {
        flooder.send(vec![json!({"Intent": "Stop"}); 500]);
    }
    assert!(flooder.reason_for_closing().contains("too many messages"));

    let file = data.path().join("large.dog");
    let mut ann = server.join("ann");
    std::fs::write(&file, vec![b' '; 6 << 20]).unwrap();
    ann.run(&[&format!("import {}", file.display())]);
    eventually("the file is read", || events([&ann.run(&["wait 0.1"])], "refused", "message") == ["import"]);
}

#[test]
fn bytes_that_never_make_a_message_are_a_flood_too() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &[]);
    let (mut flooder, _) = JsonClient::sign_in(&server, &[], password("bo", "secret")).unwrap();
    let socket = flooder.0.get_mut();
    let [first, further, ping] = [0x01, 0x00, 0x89].map(|it| [it, 0x80, 0, 0, 0, 0]);
    let megabyte = [&further.repeat(166_666)[..], &ping].concat();
    std::io::Write::write_all(socket, &first).unwrap();
    assert!((0..200).any(|_| std::io::Write::write_all(socket, &megabyte).is_err()));
    assert!(get(&server, "/metrics").contains("courtyard_refusals_total{cause=\"flood\"} 1\n"));
}

/// Checks several timeouts on one server, since each takes real time.
#[test]
fn the_silent_lose_their_seats_unless_their_agent_is_on_an_errand() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &[]);
    let mut idle = TcpStream::connect(server.address()).unwrap();
    let unsigned = JsonClient::connect(&server, &[]).unwrap();
    let [mut ann, bo, mut cy] = ["ann", "bo", "cy"].map(|name| server.join(name));
    cy.run(&["Do:Buy(cod, 1)", "wait 0.2"]);
    for bot in &[&bo, &cy] {
        bot.signal("STOP");
    }
    eventually("two are missed", || host(data.path(), "list").contains("Here now: 1."));
    eventually("one avatar goes", || get(&server, "/metrics").contains("\ncourtyard_avatars 2\n"));
    assert_eq!(select(data.path(), "SELECT goal FROM orders"), ["Buy(cod, 1)"]);
    assert!(!ann.run(&["wait 0.1"])["avatars"].to_string().contains("\"bo\""));

    assert_eq!(idle.read(&mut [0]).unwrap(), 0);
    let mut unsigned = unsigned.0;
    let closing = std::iter::repeat_with(|| unsigned.read().unwrap()).find(Message::is_close).unwrap();
    assert!(closing.to_string().contains("no sign-in within"), "{closing}");
}

#[test]
fn every_question_gets_a_reply() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let (mut ann, _) = JsonClient::sign_in(&server, &[], password("ann", "secret")).unwrap();
    ann.send((0..100).map(|ticket| json!({"Ask": {"ticket": ticket, "question": "Graph"}})));
    let replies = std::iter::repeat_with(|| ann.receive().unwrap()).flatten().filter(|it| it["Reply"].is_object());
    assert_eq!(replies.take(100).filter(|it| it.to_string().contains("too many questions")).count(), 36);
}
