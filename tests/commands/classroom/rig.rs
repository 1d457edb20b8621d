//! A server on loopback, and OpenSSH clients in pseudo-terminals.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{self, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Ended, Folder, JETON};

pub const CODE: &str = "tiger";
pub const RIGHT: &str = "\x1b[C";
pub const ESCAPE: &str = "\x1b";
pub const SMALL: (u16, u16) = (80, 24);
pub const RACE: [&str; 1] = ["ricart-agrawala-race"];
const PATIENCE: Duration = Duration::from_secs(30);

/// Polls until the test passes, and returns whether it did in time.
pub fn eventually(mut test: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !test() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        thread::sleep(Duration::from_millis(10));
    }
    true
}

fn signal(process: u32, signal: Signal) {
    kill_process(Pid::from_raw(process as i32).unwrap(), signal).unwrap();
}

/// A program in a terminal that is always being read.
pub struct Window {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    parser: Arc<Mutex<vt100::Parser>>,
}

impl Window {
    pub fn open(command: CommandBuilder, (cols, rows): (u16, u16)) -> Window {
        let pty = portable_pty::native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let parser = Arc::new(Mutex::new(vt100::Parser::new(rows.try_into().unwrap(), cols.try_into().unwrap(), 0)));
        let (mut output, screen) = (pty.master.try_clone_reader().unwrap(), parser.clone());
        let child = pty.slave.spawn_command(command).unwrap();
        thread::spawn(move || {
            let mut bytes = [0; 1 << 14];
            while let Ok(length @ 1..) = output.read(&mut bytes) {
                screen.lock().unwrap().process(&bytes[..length]);
            }
        });
        Window { child, keyboard: pty.master.take_writer().unwrap(), master: pty.master, parser }
    }

    pub fn text(&self) -> String {
        self.parser.lock().unwrap().screen().contents()
    }

    #[track_caller]
    pub fn awaits(&mut self, text: &str) -> &mut Window {
        assert!(eventually(|| self.text().contains(text)), "no `{text}` in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, text: &str) -> &mut Window {
        assert!(!self.text().contains(text), "`{text}` in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn loses(&mut self, text: &str) -> &mut Window {
        eventually(|| !self.text().contains(text));
        self.lacks(text)
    }

    pub fn press(&mut self, keys: &str) -> &mut Window {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&mut self, cols: u16, rows: u16) -> &mut Window {
        self.parser.lock().unwrap().screen_mut().set_size(rows.try_into().unwrap(), cols.try_into().unwrap());
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    pub fn signal(&self, which: Signal) {
        signal(self.child.process_id().unwrap(), which);
    }

    /// The program ends well, with these words.
    #[track_caller]
    pub fn ends_with(&mut self, words: &str) {
        self.awaits(words);
        assert_eq!(self.ends(), 0);
    }

    /// The program leaves the terminal as it found it. Returns its status.
    #[track_caller]
    pub fn ends(&mut self) -> u32 {
        assert!(eventually(|| self.child.try_wait().unwrap().is_some()), "it is still running");
        let is_restored = |screen: &vt100::Screen| {
            let is_deaf = screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None;
            is_deaf && !screen.alternate_screen() && !screen.hide_cursor()
        };
        assert!(eventually(|| is_restored(self.parser.lock().unwrap().screen())), "the terminal is not restored");
        self.child.wait().unwrap().exit_code()
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            self.signal(Signal::KILL);
        }
    }
}

/// The way to a server, for clients that read none of the user's settings.
pub struct Address {
    pub port: String,
    known_hosts: String,
}

impl Address {
    /// From the join line in that text.
    pub fn shown_in(text: &str, folder: &Folder) -> Address {
        let port = text.split_once("ssh -p ").expect(text).1.split(' ').next().unwrap().to_string();
        Address { port, known_hosts: folder.path("known_hosts").display().to_string() }
    }

    fn arguments(&self, user: &str) -> Vec<String> {
        let (port, hosts) = (format!("-oPort={}", self.port), format!("-oUserKnownHostsFile={}", self.known_hosts));
        let fixed =
            ["-F/dev/null", "-oStrictHostKeyChecking=accept-new", "-oIdentityAgent=none", "-oIdentityFile=none"];
        fixed.map(String::from).into_iter().chain([port, hosts, format!("{user}@127.0.0.1")]).collect()
    }

    pub fn join(&self, user: &str, size: (u16, u16)) -> Window {
        let mut command = CommandBuilder::new("ssh");
        command.args(self.arguments(user));
        Window::open(command, size)
    }

    /// Runs ssh or sftp with no terminal.
    pub fn call(&self, program: &str, flags: &[&str], user: &str, command: &[&str]) -> Ended {
        let mut client = assert_cmd::Command::new(program);
        let output = client.args(flags).args(self.arguments(user)).args(command).timeout(PATIENCE).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ended { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

/// `jeton serve` in a terminal, past the page that says how to join.
pub fn present(folder: &Folder, arguments: &[&str]) -> (Window, Address) {
    let mut command = CommandBuilder::new(JETON);
    command.args([&["serve", "--listen", "127.0.0.1:0", "--code", CODE], arguments].concat());
    command.env("JETON_DATA", folder.path("data"));
    command.cwd(folder.path("."));
    let mut presenter = Window::open(command, SMALL);
    let address = Address::shown_in(&presenter.awaits("Join the class").awaits("0 viewers").text(), folder);
    presenter.press("\r").loses("Join the class");
    (presenter, address)
}

/// `jeton serve --no-presenter`, with no terminal and no environment but its data folder.
pub struct Server {
    child: process::Child,
    pub address: Address,
    pub fingerprint: String,
    pub announcement: String,
}

pub fn serve_command(folder: &Folder, arguments: &[&str]) -> Command {
    let mut command = Command::new(JETON);
    command.env_clear().env("JETON_DATA", folder.path("data")).current_dir(folder.path("."));
    command.arg("serve").args(arguments).stdin(Stdio::null());
    command
}

impl Server {
    pub fn start(folder: &Folder, arguments: &[&str]) -> Server {
        let mut command = serve_command(folder, &["--no-presenter", "--listen", "127.0.0.1:0", "--code", CODE]);
        let mut child = command.args(arguments).stdout(Stdio::piped()).spawn().unwrap();
        let lines: Vec<String> =
            BufReader::new(child.stdout.take().unwrap()).lines().take(3).collect::<io::Result<_>>().unwrap();
        let fingerprint = lines[1].strip_prefix("Host key: ").unwrap().to_string();
        Server { child, address: Address::shown_in(&lines[0], folder), fingerprint, announcement: lines.join("\n") }
    }

    pub fn stop(&mut self) -> Option<i32> {
        signal(self.child.id(), Signal::TERM);
        assert!(eventually(|| self.child.try_wait().unwrap().is_some()), "it is still running");
        self.child.wait().unwrap().code()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
