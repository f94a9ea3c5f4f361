//! Tests of who may register and sign in: invitations, names, origins and the rate limiting of guesses.

use super::*;
use crate::bad_input::assert_join_fails;
use crate::harness::server_command;
use crate::market::{go, tamper};

const VIA_PROXY: [(&str, &str); 1] = [("x-forwarded-for", "192.0.2.7")];

#[test]
fn beyond_loopback_or_through_a_proxy_a_new_account_needs_an_invitation() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    assert!(refusal(&server, &VIA_PROXY, password("bo", "secret")).contains("needs an invitation"));
    server.join("ann");
    assert_eq!(refusal(&server, &VIA_PROXY, password("ann", "secret")), "let in");
    drop(server);

    let server = Server::spawn_at(&mut server_command(data.path()), "0.0.0.0:0");
    assert_join_fails(&server.url, "bo", "secret", "needs an invitation");
    assert_joins(&format!("{}/any/prefix{}", server.url, invite(data.path(), "")), "bo", "secret");
    drop(server);

    let server = Server::spawn_at(server_command(data.path()).args(["--registration", "open"]), "0.0.0.0:0");
    server.join("cy");
    drop(server);
    let server = Server::start(data.path(), &["--registration", "closed"]);
    assert_join_fails(&server.url, "di", "secret", "takes no new ones");
    server.join("cy");
}

#[test]
fn one_code_admits_a_class_and_no_more() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &["--registration", "invited", "--lockstep"]);
    let code = invite(data.path(), "--people 30");
    let url = &server.url;
    assert_join_fails(&format!("{url}#2222-2222-2222"), "ann", "secret", "mistyped");
    let typed = format!("{url}{}", code.to_lowercase().replace('-', " "));
    let mut class = Vec::from_iter((0..33).map(|pupil| Bot::start(&typed, &format!("pupil {pupil}"), "secret", &[])));
    assert_eq!(class.iter_mut().map(Bot::read).filter(|answer| answer["ok"] == true).count(), 30);
    assert!(host(data.path(), "list").starts_with("Accounts: 30. Here now: 30."));
    assert!(!holds(data.path(), &code.as_bytes()[1..]) && !holds(data.path(), code[1..].replace('-', "").as_bytes()));

    let [withdrawn, expired] = [(); 2].map(|()| format!("{url}{}", invite(data.path(), "")));
    host(data.path(), "uninvite 2");
    assert_host_fails(data.path(), "uninvite 2", "is not open");
    assert_joins(&expired, "ann", "secret");
    tamper(data.path(), "UPDATE invitations SET expires_at = unixepoch() - 1");
    for address in [withdrawn, expired] {
        assert_join_fails(&address, "bo", "secret", "withdrawn or expired");
    }
}

#[test]
fn nobody_takes_a_name_that_passes_for_another() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &["--lockstep", "--host", "Ann"]);
    let _distinct = ["bo", "Ian", "Оля", "pupil 1", "pupil 11"].map(|name| server.join(name));
    for (name, cause) in [
        ("b\u{43e}", "like bo"),
        ("\u{412}\u{41e}", "like bo"),
        ("lan", "like Ian"),
        ("\u{410}nn", "like Ann"),
        ("All", "everybody"),
    ] {
        assert_join_fails(&server.url, name, "secret", cause);
    }
    assert_host_fails(data.path(), "invite --name b\u{43e}", "like bo");
    server.join("Ann");
}

#[test]
fn a_pupil_cannot_take_the_hosts_name_first() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::spawn_at(server_command(data.path()).args(["--host", "Zoë"]), "0.0.0.0:0");
    let [for_all, for_her] = ["", "--name zoë"].map(|flags| format!("{}{}", server.url, invite(data.path(), flags)));
    assert_join_fails(&for_all, "ZOE\u{308}", "secret", "needs its own invitation");
    assert_join_fails(&for_her, "bo", "secret", "is for zoë");
    assert_joins(&for_her, "Zoë", "secret").run(&["host list"]);
    assert_join_fails(&for_all, "ZOE\u{308}\u{ad}", "another", "wrong password for Zoë");
    drop(server);

    // Repeat on loopback with invitations required, as a host behind a tunnel would run it.
    let server = Server::start(data.path(), &["--host", "ann", "--registration", "invited"]);
    assert_join_fails(&format!("{}{}", server.url, invite(data.path(), "")), "ann", "secret", "its own invitation");
}

#[test]
fn guessing_is_slowed_at_the_door_and_at_login_but_locks_nobody_else_out() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let token = earn_token(&server, "ann");
    let answers = Vec::from_iter((0..12).map(|_| refusal(&server, &VIA_PROXY, password("ann", "guess"))));
    assert!(answers[7].contains("wrong password for") && answers[11].contains("try again in"), "{answers:?}");
    assert!(refusal(&server, &VIA_PROXY, password("ann", "secret")).contains("too many wrong passwords"));
    assert_eq!(refusal(&server, &VIA_PROXY, token), "let in");
    go(&mut server.join("ann"), "Registration");
    let new = host(data.path(), "reset-password ann").split_whitespace().last().unwrap().to_owned();
    for _ in 0..310 {
        let mut guesser = JsonClient::connect(&server, &VIA_PROXY).unwrap();
        guesser.send([json!({"Hello": {"version": 1}}), json!({"Invited": {"code": "2222"}}), password("bo", "x")]);
        assert!(guesser.reason_for_closing().contains("mistyped"));
    }
    assert_eq!(refusal(&server, &VIA_PROXY, password("ann", &new)), "let in");
    assert_joins(&server.url, "ann", &new).run(&[&format!("account password {new} secret")]);
    assert_eq!(server.stop(), Some(0));

    // Reconnecting must not reset the limit on guesses.
    let server = Server::start(data.path(), &[]);
    let mut reasons = Vec::new();
    let token = earn_token(&server, "ann");
    for _ in 0..12 {
        let (mut ann, _) = JsonClient::sign_in(&server, &[], token.clone()).unwrap();
        ann.send([json!({"Intent": {"Say": {"text": "Login(ann, guess)"}}})]);
        let mut messages = std::iter::repeat_with(|| ann.receive().unwrap()).flatten();
        reasons.extend(messages.find_map(|it| it["Event"]["Refused"]["reason"].as_str().map(String::from)));
    }
    assert!(!reasons[7].contains("too many") && reasons[11].contains("too many wrong passwords"), "{reasons:?}");
}

#[test]
fn a_page_from_another_origin_is_refused_unless_the_host_allows_it() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &["--allow-origin", "https://class.example"]);
    assert!(refusal(&server, &[("origin", "https://other.example")], password("ann", "secret")).contains("403"));
    assert_eq!(refusal(&server, &[("origin", "https://class.example")], password("ann", "secret")), "let in");
}

#[test]
fn an_address_alone_never_earns_a_hosts_name() {
    for flags in [&["--host", "ann"][..], &["--host", "ann", "--public-url", "wss://dogs.example.org"]] {
        let data = tempfile::tempdir().unwrap();
        let server = Server::start(data.path(), flags);
        // This is all that the server sees of a stranger who comes through a tunnel.
        assert!(refusal(&server, &[], password("Ann", "secret")).contains("needs its own invitation"));
        server.join("ann").run(&["host list"]);
    }
}

#[test]
fn with_a_public_address_this_machine_needs_an_invitation_like_any_other() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &["--host", "ann", "--public-url", "wss://dogs.example.org"]);
    assert_join_fails(&server.url, "bo", "secret", "needs an invitation");
}

#[test]
fn nobody_takes_the_name_of_scripted_staff() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    for name in ["auctioneer", "\u{410}uctioneer"] {
        assert_join_fails(&server.url, name, "secret", "one of this world's staff");
    }
}
