//! The room in a browser.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use super::chromium::{Chromium, Device};
use super::rig::{CODE, SMALL, Server, Window, present};
use crate::support::Folder;

const WEB: [&str; 2] = ["--web", "127.0.0.1:0"];
const LESSON: &str = "title = '<b>Race</b> 競争'\nalgorithm = 'ricart-agrawala'
[[step]]\nsay = '<img src=x onerror=\"document.title = 1\">'\ndo = ['request p1 stamp=7', 'request p3 stamp=4']
[[step]]\nask = 'Who is first?'\nchoices = ['The lower id', 'The lower stamp']\ncorrect = 2\ndo = ['settle']
[[step]]\nask = 'How many messages?'\nanswer = 'messages.sent'";

fn link_in(text: &str) -> String {
    format!("http://{}", text.split_once("http://").expect(text).1.split_whitespace().next().unwrap())
}

fn lecture(folder: &Folder) -> (Window, super::rig::Address, String) {
    folder.write("race.toml", LESSON);
    let (presenter, address) = present(folder, &[&["race.toml"], &WEB[..]].concat());
    let link = link_in(&presenter.text());
    (presenter, address, link)
}

#[test]
fn a_terminal_a_laptop_and_a_phone_follow_vote_and_fork() {
    let (folder, browser) = (Folder::new(), Chromium::start());
    let (mut presenter, address, link) = lecture(&folder);
    let mut terminal = address.join(CODE, SMALL);
    let (laptop, phone) =
        (browser.open(&format!("{link}+Zo%C3%A9"), Device::Laptop), browser.open(&link, Device::Phone));
    presenter.awaits("3 viewers").press("\r");
    laptop.awaits("<b>Race</b> 競争").awaits("<img src=x").awaits("Zoé (").loses("your name");
    assert_eq!(
        laptop.eval("[document.title, document.images.length, performance.getEntriesByType('resource')]"),
        json!(["Jeton", 0, []])
    );
    assert_eq!(
        phone.awaits("p1").eval("document.documentElement.scrollWidth <= 390 && grid.rows[0].length >= 44"),
        true
    );

    presenter.press("\r").awaits("Poll: 0 of 3");
    terminal.awaits("Your answer").press("1\r");
    laptop.awaits("Your answer").press("ArrowDown ArrowDown Enter").awaits("You answered: The lower stamp");
    phone.tap("1. The lower id").awaits("You answered: The lower id");
    presenter.awaits("Poll: 3 of 3");

    // It wakes with a dead socket, and later is reloaded.
    phone.eval("socket.onmessage = socket.close = () => {}; heard = 0; checkConnection()");
    phone
        .reload()
        .awaits("You answered: The lower id")
        .tap("answer")
        .tap("2. The lower stamp")
        .awaits("You answered: The lower stamp");
    presenter.awaits("Poll: 3 of 3").awaits("3 viewers").press("\r");
    phone.awaits("✓ Right");
    terminal.awaits("✗ Not so");

    phone.tap("your own copy").awaits("Your own copy").tap("← step").tap("rejoin the class").awaits("✓ Right");
    laptop.press("y").awaits("Your own copy").press("Home").awaits("0 sent").press("y").awaits("✓ Right");
    terminal.press("y").awaits("Your own copy");

    presenter.press("\r").awaits("How many messages?");
    phone.awaits("Send").eval("entry.value = 'eight'");
    phone.tap("Send").awaits("You answered: 8");
    presenter.press("qq").awaits("polls-1.csv");
    phone.awaits("The class is over");
    let votes = folder.read("polls-1.csv");
    assert!(votes.lines().count() == 5 && votes.contains("Zoé,The lower stamp,yes"), "{votes}");
}

#[test]
fn a_browser_keeps_its_own_progress_and_its_place() {
    let (folder, browser) = (Folder::new(), Chromium::start());
    let server = Server::start(&folder, &WEB);
    let tab = browser.open(&link_in(&server.announcement), Device::Laptop);
    let second_row = "(y => y > 0 && [200, (y + 0.5) * grid.height])(grid.text().split('\\n').findIndex(row => row.includes('Lamport clocks')))";
    tab.awaits("First steps")
        .click(second_row)
        .awaits("› Lamport clocks")
        .press("Enter")
        .awaits("Network")
        .press("Enter Enter")
        .awaits("step 2 of");
    tab.eval("grid.clear([1, 1]); element('text').textContent = ''; socket.close()");
    tab.awaits("step 2 of").awaits("where you left it");
    tab.reload().awaits("Lessons: 0 of").awaits("… ").press("ArrowDown Enter").awaits("where you left it");
    browser
        .open(&link_in(&server.announcement), Device::Laptop)
        .awaits("First steps")
        .press("ArrowDown Enter")
        .awaits("Press enter to go on");
    tab.eval("store.jetonProgress = 'format = 2'");
    tab.reload().awaits("from a newer Jeton").press("Enter").awaits("Network").press("Enter").awaits("step 1 of");
    assert_eq!(tab.eval("store.jetonProgress"), "format = 2");
    assert!(!folder.path("data/progress.toml").exists());
}

fn host_of(link: &str) -> &str {
    link.split('/').nth(2).unwrap()
}

fn ask(link: &str, request: &str) -> String {
    let (mut stream, mut answer) = (TcpStream::connect(host_of(link)).unwrap(), Vec::new());
    stream.write_all(request.as_bytes()).unwrap();
    _ = stream.read_to_end(&mut answer);
    String::from_utf8(answer).unwrap()
}

fn socket(link: &str, origin: &str) -> Option<WebSocket<TcpStream>> {
    let mut request = link.replace("http", "ws").into_client_request().unwrap();
    request.headers_mut().insert("origin", origin.parse().unwrap());
    let (mut socket, _) = tungstenite::client(request, TcpStream::connect(host_of(link)).unwrap()).ok()?;
    let hello = json!({ "name": "\u{1b}[2J", "token": [1, 2, 3, 4], "size": [9999, 9999] });
    socket.send(Message::text(hello.to_string())).unwrap();
    Some(socket)
}

#[test]
fn only_the_code_and_the_pages_own_origin_get_in_and_sizes_have_limits() {
    let folder = Folder::new();
    let server = Server::start(&folder, &WEB);
    let link = link_in(&server.announcement);
    let status = |request: &str| ask(&link, &format!("{request} HTTP/1.1\r\n\r\n")).lines().next().unwrap().to_string();
    for (request, code) in [
        ("GET /TIGER/", "200"),
        ("GET /", "404"),
        ("GET /lion", "404"),
        ("GET /../host_key", "404"),
        ("POST /tiger", "400"),
    ] {
        assert!(status(request).contains(code), "{request}");
    }
    assert!(!ask(&link, &format!("GET /tiger HTTP/1.1\r\nA: {}\r\n\r\n", "a".repeat(17_000))).contains("200"));
    let own = format!("http://{}", host_of(&link));
    assert!(socket(&link, "http://example.org").is_none() && socket(&link.replace(CODE, "lion"), &own).is_none());
    let mut socket = socket(&link, &own).unwrap();
    let first: Value = serde_json::from_slice(&socket.read().unwrap().into_data()).unwrap();
    assert_eq!(first[0]["size"], json!([500, 200]));
    _ = socket.send(Message::text("x".repeat(300_000)));
    assert!(socket.read().is_err());
}

#[test]
fn a_tab_that_reads_nothing_holds_nobody_up() {
    let folder = Folder::new();
    let (mut presenter, address, link) = lecture(&folder);
    let mut stalled = socket(&link, &format!("http://{}", host_of(&link))).unwrap();
    (0..2000).for_each(|_| stalled.send(Message::text(r#"{"size": [500, 200]}"#)).unwrap());
    let mut terminal = address.join(CODE, SMALL);
    presenter.awaits("2 viewers").press("\r");
    terminal.awaits("step 1 of 3");
}

#[test]
fn an_older_ssh_client_finds_a_cipher_and_a_key_exchange() {
    let folder = Folder::new();
    let server = Server::start(&folder, &[]);
    let ended = server.address.call("ssh", &["-caes128-ctr", "-oKexAlgorithms=ecdh-sha2-nistp256"], CODE, &["ls"]);
    ended.complains(&["Jeton runs no commands"]);
}
