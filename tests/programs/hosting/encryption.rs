//! Tests of TLS on a friend's visit from another machine. Each machine is a network namespace that the test creates.

use std::process::{Command, Stdio};

use super::*;
use crate::harness::{Running, program, server_command};

const SERVER: &str = "10.77.0.1:7878";
/// A Python script that captures packets. tcpdump will not run in a user namespace, where it cannot change its groups.
const CAPTURE: &str = "
import socket, sys
packets, file = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(3)), open(sys.argv[1], 'wb', 0)
packets.bind(('cable', 3))
print()
while True:
    file.write(packets.recv(1 << 17))
";

/// A network namespace, and the process that holds it.
struct Machine(Running);

impl Machine {
    /// Runs a command that creates a namespace, and returns once it exists.
    fn new(mut unshare: Command) -> Self {
        unshare.args(["sh", "-c", "echo; exec sleep 600"]).stdout(Stdio::piped());
        let mut holder = Running(unshare.spawn().unwrap());
        assert_eq!(holder.0.stdout.take().unwrap().read(&mut [0]).unwrap(), 1, "no namespace can be made here");
        Self(holder)
    }

    /// Creates two machines joined by a virtual cable. The first has the address in [`SERVER`].
    fn pair() -> [Self; 2] {
        let mut unshare = Command::new("unshare");
        unshare.args(["--map-root-user", "--net"]);
        let home = Self::new(unshare);
        let away = Self::new(home.runs(Command::new("unshare").arg("--net")));
        home.shell(&format!("ip link add cable type veth peer name cable netns {}", away.0.0.id()));
        for (machine, address) in [(&home, "10.77.0.1/24"), (&away, "10.77.0.2/24")] {
            machine.shell(&format!("ip address add {address} dev cable && ip link set cable up && ip link set lo up"));
        }
        [home, away]
    }

    fn runs(&self, command: &Command) -> Command {
        let mut inside = Command::new("nsenter");
        inside.args(["--user", "--net", "--preserve-credentials", "--target", &self.0.0.id().to_string()]);
        inside.arg(command.get_program()).args(command.get_args());
        inside.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        inside
    }

    fn shell(&self, line: &str) {
        let line = format!("PATH=$PATH:/usr/sbin:/sbin; {line}");
        assert!(self.runs(Command::new("sh").args(["-c", &line])).status().unwrap().success(), "{line}");
    }

    fn serve(&self, data: &Path, flags: &[&str]) -> Server {
        Server::spawn_at(&mut self.runs(server_command(data).args(flags)), "0.0.0.0:7878")
    }

    fn invite(&self, data: &Path) -> String {
        let printed = self.runs(server_command(data).arg("invite")).output().unwrap().stdout;
        String::from_utf8(printed).unwrap().trim().into()
    }

    fn visit(&self, address: &str, password: &str) -> Bot {
        let mut bot = program("courtyard-bot");
        Bot::spawn(
            &mut self.runs(bot.args([address, "--name", "bo", "--reconnect", "5"]).env("COURTYARD_PASSWORD", password)),
        )
    }

    /// Starts to write the packets on this machine's cable to a file, and returns once the capture is running.
    fn capture(&self, file: &Path) -> Running {
        let mut python = Command::new("python3");
        python.args(["-u", "-c", CAPTURE]).arg(file);
        let mut capture = Running(self.runs(&python).stdout(Stdio::piped()).spawn().unwrap());
        assert_eq!(capture.0.stdout.take().unwrap().read(&mut [0]).unwrap(), 1, "the capture did not start");
        capture
    }
}

#[test]
fn a_friends_visit_is_encrypted_and_another_server_at_that_address_is_told_nothing() {
    let [home, away] = Machine::pair();
    let folder = tempfile::tempdir().unwrap();
    let [data, other, packets] = ["data", "other", "packets"].map(|name| folder.path().join(name));
    let server = home.serve(&data, &[]);
    let capture = away.capture(&packets);
    let address = home.invite(&data);
    let (pinned, code) = address.split_once('#').unwrap();
    assert!(pinned.starts_with(&format!("wss://{SERVER}/?pin=")), "{address}");

    assert_refused(away.visit(&format!("ws://{SERVER}#{code}"), "marmalade").read(), "use the whole wss:// address");
    assert_refused(away.visit(&format!("wss://{SERVER}#{code}"), "marmalade").read(), "use the whole address");
    let mut bo = away.visit(&address, "marmalade");
    assert_eq!(bo.read()["ok"], true);
    let export = format!("account export {}", folder.path().join("mine").display());
    assert_eq!(bo.run(&["adopt Marzipan", "wait 0.3", &export, "wait 0.3"])["dogs"][0]["name"], "Marzipan");
    drop(capture);
    let packets = std::fs::read(packets).unwrap();
    let holds = |text: &str| packets.windows(text.len()).any(|window| window == text.as_bytes());
    // Clients mask their frames, so the sure sign of plain text is the response that begins a websocket.
    assert!(holds("426 Upgrade Required") && packets.len() > 10_000, "the visit was not captured");
    assert!(["101 Switching", "marmalade", code, "Marzipan"].iter().all(|text| !holds(text)));

    // The certificate outlasts a restart.
    assert_eq!(server.stop(), Some(0));
    let server = home.serve(&data, &[]);
    bo.run(&["wait 0.1"]);
    assert_eq!(server.stop(), Some(0));
    let _impostor = home.serve(&other, &["--registration", "open"]);
    assert_eq!(bo.ask("wait 0.1")["ok"], false);
    assert_refused(away.visit(pinned, "marmalade").read(), "it is not the world that the address is for");
    assert_eq!(select(&other, "SELECT name FROM accounts"), [""; 0]);
}

#[test]
fn a_trusted_proxy_needs_no_tls_and_lockstep_works_with_it() {
    let [home, away] = Machine::pair();
    let data = tempfile::tempdir().unwrap();
    let _server = home.serve(data.path(), &["--trust-proxy", "10.77.0.2", "--lockstep"]);
    let address = home.invite(data.path());
    for address in [format!("ws://{SERVER}#{}", address.split_once('#').unwrap().1), address] {
        let mut bo = away.visit(&address, "secret");
        assert_eq!(bo.read()["ok"], true, "{address}");
        bo.run(&["wait 5"]);
    }
}
