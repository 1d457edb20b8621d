//! Logins, refusals and limits, on a server with no terminal and no `TERM`.

use std::fs::{self, Permissions};
use std::io::Read;
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use super::rig::{CODE, RACE, RIGHT, SMALL, Server, serve_command};
use crate::support::{Folder, jeton};

#[test]
fn each_student_has_a_private_course_and_gets_a_goodbye() {
    let folder = Folder::new();
    let mut server = Server::start(&folder, &RACE);
    let (mut first, mut second) = (server.address.join(CODE, SMALL), server.address.join("TIGER", SMALL));
    first.awaits("? help").press(":crash p2\r").awaits("p2 crashes");
    second.awaits("? help").press(RIGHT).awaits("step 1 of").lacks("crashes").press("c").awaits("Lessons");
    first.press("q").ends_with("You have left the class. Goodbye.");
    assert_eq!(server.stop(), Some(0));
    second.ends_with("The class is over. Goodbye.");
}

#[test]
fn the_screen_takes_the_size_of_the_window_up_to_a_limit() {
    let folder = Folder::new();
    let server = Server::start(&folder, &RACE);
    let mut viewer = server.address.join(CODE, SMALL);
    viewer.awaits("? help").lacks("The rule that").resize(160, 50).awaits("The rule that");
    viewer.resize(20, 5).awaits("Too small").resize(600, 250).awaits("? help");
    let text = viewer.text();
    assert_eq!((text.lines().map(|line| line.chars().count()).max(), text.lines().count()), (Some(500), 200));
}

#[test]
fn escape_is_a_key_and_a_flood_is_dropped() {
    let folder = Folder::new();
    let server = Server::start(&folder, &RACE);
    let mut viewer = server.address.join(CODE, SMALL);
    viewer.awaits("? help").press(":κλειδί").awaits(": κλειδί").press("\x1b").awaits("? help");
    viewer.press(&"y".repeat(200_000));
    assert!(super::rig::eventually(|| viewer.press("d").text().contains("esc back")));
}

#[test]
fn a_viewer_has_no_files_and_a_small_budget() {
    let folder = Folder::new();
    folder.write("secret-name.toml", "algorithm = 'le-lann'");
    let server = Server::start(&folder, &["secret-name.toml"]);
    let mut viewer = server.address.join(CODE, SMALL);
    viewer.awaits("? help").press("soxa?").awaits("Keys").lacks("save").lacks("secret-name");
    viewer.press("y:step 20000\r").awaits("limit of 10000 events").press("\x1b").awaits("? help");
    viewer.press("c/sandboxes lann\r").awaits("Sandbox ").press(":step 20000\r").awaits("limit of 10000 events");
    assert_eq!(fs::read_dir(folder.path("data")).unwrap().count(), 1, "only the host key is there");
}

#[test]
fn a_viewers_search_stops_at_a_small_budget() {
    let folder = Folder::new();
    let server = Server::start(&folder, &["lamport", "--processes", "6"]);
    let mut viewer = server.address.join(CODE, SMALL);
    viewer.awaits("? help").press("/\r").awaits("The search").awaits("200,000");
}

#[test]
fn a_wrong_code_gets_nothing_and_locks_nobody_out() {
    let folder = Folder::new();
    let server = Server::start(&folder, &RACE);
    for guess in ["tige", "tigers", "root", "lion+tiger"] {
        let refused = server.address.call("ssh", &["-tt"], guess, &[]).exits(255).complains(&["Permission denied"]);
        assert_eq!(refused.stdout, "");
    }
    server.address.join(CODE, SMALL).awaits("? help");
}

#[test]
fn commands_files_and_forwarding_are_refused() {
    let folder = Folder::new();
    let server = Server::start(&folder, &RACE);
    let (address, itself) = (&server.address, format!("127.0.0.1:{}", server.address.port));
    address.call("ssh", &[], CODE, &["touch", "made"]).exits(1).complains(&["runs no commands"]);
    assert!(!folder.path("made").exists());
    address.call("ssh", &["-T"], CODE, &[]).exits(1).complains(&["ssh -t"]);
    address.call("sftp", &[], CODE, &[]).exits(255).complains(&["subsystem request failed"]);
    address.call("ssh", &["-W", &itself], CODE, &[]).exits(255).complains(&["administratively prohibited"]);
    let back = ["-N", "-oExitOnForwardFailure=yes", "-R", &format!("127.0.0.1:0:{itself}")];
    address.call("ssh", &back, CODE, &[]).exits(255).complains(&["remote port forwarding failed"]);
}

#[test]
fn unfinished_logins_make_way_for_a_student() {
    const MOST_LOGINS: usize = 400;
    let folder = Folder::new();
    let server = Server::start(&folder, &RACE);
    let connect = |_| TcpStream::connect(format!("127.0.0.1:{}", server.address.port)).unwrap();
    let mut idle: Vec<TcpStream> = (0..MOST_LOGINS).map(connect).collect();
    server.address.join(CODE, SMALL).awaits("? help");
    idle[0].set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    idle[0].read_to_end(&mut Vec::new()).expect("the oldest is closed");
}

#[test]
fn the_host_key_is_private_and_reused_and_its_fingerprint_is_the_one_ssh_sees() {
    let folder = Folder::new();
    let (first, second) = (Server::start(&folder, &[]), Server::start(&folder, &[]));
    assert_eq!(first.fingerprint, second.fingerprint);
    second.address.call("ssh", &["-v", "-T"], CODE, &[]).complains(&[&format!("ssh-ed25519 {}", first.fingerprint)]);
    let key = folder.path("data/host_key");
    assert_eq!(fs::metadata(&key).unwrap().permissions().mode() & 0o777, 0o600);

    let complaint = |listen: &str| {
        let output = serve_command(&folder, &["--no-presenter", "--listen", listen]).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(complaint(&first.address.port).contains("cannot listen on 127.0.0.1:"));
    fs::write(&key, "not a key").unwrap();
    assert!(complaint("0").contains("is damaged"));
    fs::set_permissions(&key, Permissions::from_mode(0o644)).unwrap();
    assert!(complaint("0").contains("chmod 600"));
}

#[test]
fn bad_arguments_say_what_to_write() {
    jeton(&["serve", "--code", "two words"]).exits(2).complains(&["letters, digits"]);
    jeton(&["serve", "--host="]).exits(2).complains(&["one name or address"]);
    jeton(&["serve"]).exits(2).complains(&["needs a terminal", "--no-presenter"]);
    jeton(&["serve", "--listen", "the room"]).exits(2).complains(&["0.0.0.0:2222"]);
}
