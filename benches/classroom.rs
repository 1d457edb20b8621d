//! The real binary as presenter, and a class of SSH or WebSocket clients on loopback. Numbers as arguments replace the class sizes.

mod support;

use std::io::{Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use futures_util::{SinkExt, StreamExt};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use russh::ChannelMsg;
use russh::client::{self, Handle};
use russh::keys::PublicKeyOrCertificate;
use serde_json::{Value, json};
use support::*;
use tokio::net::TcpStream;
use tokio::runtime::{Builder, Runtime};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

const CLASSES: [usize; 2] = [200, 500];
const USUAL_SIZES: [(u16, u16); 8] =
    [(80, 24), (80, 25), (100, 30), (120, 30), (120, 40), (132, 43), (160, 48), (200, 50)];
const BROWSER_SIZES: [(u16, u16); 8] =
    [(48, 33), (48, 36), (49, 38), (51, 40), (132, 32), (136, 34), (139, 36), (137, 35)];
const STEPS: usize = 100;
const STEP_GAP: Duration = Duration::from_millis(100);
const PROMPT: Duration = Duration::from_millis(50);
const IDLE: Duration = Duration::from_secs(5);
/// In each, a class of this size joins, follows one step and leaves.
const WAVES: usize = 10;
const WAVE_SIZE: usize = 100;
const PATIENCE: Duration = Duration::from_secs(120);
const CODE: &str = "bench";

fn main() -> Result<()> {
    if is_benchmarking() {
        let asked: Vec<usize> = env::args().filter_map(|argument| argument.parse().ok()).collect();
        let classes = if asked.is_empty() { &CLASSES[..] } else { &asked };
        let clients = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        for &viewers in classes {
            println!("{viewers} viewers in {} window sizes, from 80x24 to 200x50", USUAL_SIZES.len());
            lecture(&clients, Client::Ssh, viewers, usual_size)?;
        }
        let most = classes[classes.len() - 1];
        println!("{most} browsers, half of them phones, in {} window sizes", BROWSER_SIZES.len());
        lecture(&clients, Client::Browser, most, |viewer| BROWSER_SIZES[viewer % BROWSER_SIZES.len()])?;
        println!("{} viewers, no two windows alike, from 80x24 to 160x48", classes[0]);
        lecture(&clients, Client::Ssh, classes[0], own_size)?;
        comings_and_goings(&clients, WAVE_SIZE.min(classes[0]))?;
    }
    Ok(())
}

fn usual_size(viewer: usize) -> (u16, u16) {
    USUAL_SIZES[viewer % USUAL_SIZES.len()]
}

/// 81 and 25 share no factor, so no size comes twice in 2,025.
fn own_size(viewer: usize) -> (u16, u16) {
    (80 + (viewer % 81) as u16, 24 + (viewer % 25) as u16)
}

fn lecture(clients: &Runtime, client: Client, viewers: usize, size: fn(usize) -> (u16, u16)) -> Result<()> {
    let mut presenter = Presenter::start()?;
    let class = presenter.admit(clients, client, viewers, size)?;
    let (start, mut keys) = (Instant::now(), Vec::new());
    let busy = cpu_time_during(presenter.child.process_id(), || {
        for step in 1..=STEPS {
            keys.push(presenter.step());
            thread::sleep((start + STEP_GAP * step as u32).saturating_duration_since(Instant::now()));
        }
    });
    await_silence(&class)?;
    let idle = cpu_time_during(presenter.child.process_id(), || thread::sleep(IDLE));

    let mut delays = class.iter().map(|viewer| viewer.delays(&keys)).collect::<Result<Vec<_>>>()?.concat();
    delays.sort_unstable();
    let [median, most, worst] = [50, 95, 100].map(|percent| delays[(delays.len() * percent).div_ceil(100) - 1]);
    let prompt = 100.0 * delays.partition_point(|&delay| delay <= PROMPT) as f64 / delays.len() as f64;
    println!("  {:28}median {median:.1?}, 95% {most:.1?}, worst {worst:.1?}", "from key to frame");
    println!("  {:28}{prompt:.1}% of {}", format!("frames within {PROMPT:?}"), delays.len());
    println!("  {:28}CPU time {busy}", format!("{STEPS} steps in {:?}", STEP_GAP * STEPS as u32));
    println!("  {:28}CPU time {idle}", format!("idle for {IDLE:?}"));
    println!("  {:28}{}", "peak memory", megabytes(presenter.child.process_id().and_then(peak_kibibytes)));
    Ok(())
}

fn comings_and_goings(clients: &Runtime, wave_size: usize) -> Result<()> {
    println!("Resident memory of an empty room, as classes of {wave_size} join and leave");
    let mut presenter = Presenter::start()?;
    for wave in 0..=WAVES {
        presenter.awaits(" 0 viewers")?;
        if [0, 1, WAVES / 2, WAVES].contains(&wave) {
            let memory = megabytes(presenter.child.process_id().and_then(resident_kibibytes));
            println!("  {:28}{memory}", format!("after {} joins", wave * wave_size));
        }
        if wave < WAVES {
            let class = presenter.admit(clients, Client::Ssh, wave_size, usual_size)?;
            presenter.step();
            await_silence(&class)?;
            for session in class.into_iter().filter_map(|viewer| viewer.session) {
                clients.block_on(session.disconnect(russh::Disconnect::ByApplication, "", ""))?;
            }
        }
    }
    Ok(())
}

fn await_that(what: &str, test: impl Fn() -> bool) -> Result<()> {
    let start = Instant::now();
    while !test() {
        if start.elapsed() > PATIENCE {
            return Err(format!("waited in vain for {what}").into());
        }
        thread::sleep(Duration::from_millis(20));
    }
    Ok(())
}

fn await_silence(class: &[Viewer]) -> Result<()> {
    const SILENCE: Duration = Duration::from_millis(500);
    let is_quiet =
        |viewer: &Viewer| viewer.received.lock().unwrap().last().is_some_and(|(time, _)| time.elapsed() > SILENCE);
    await_that("silence", || class.iter().all(is_quiet))
}

struct Presenter {
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    terminal: Arc<Mutex<vt100::Parser>>,
    ssh_port: u16,
    web_port: u16,
    _master: Box<dyn MasterPty + Send>,
}

impl Presenter {
    /// Each step of its lesson is one event of Ricart-Agrawala among five processes.
    fn start() -> Result<Presenter> {
        let lesson = Path::new(SCRATCH).join("lecture.toml");
        let head = "algorithm = 'ricart-agrawala'\ntopology.processes = 5\nworkload.requests = 10\n";
        fs::write(&lesson, head.to_string() + &"[[step]]\nsay = 'One more event.'\ndo = ['step']\n".repeat(STEPS))?;
        let mut command = CommandBuilder::new(JETON);
        command.args(["serve", "--listen", "127.0.0.1:0", "--web", "127.0.0.1:0", "--code", CODE]);
        command.arg(lesson);
        command.env("JETON_DATA", SCRATCH);
        let pty = portable_pty::native_pty_system().openpty(PtySize { rows: 30, cols: 100, ..PtySize::default() })?;
        let terminal = Arc::new(Mutex::new(vt100::Parser::new(30.try_into()?, 100.try_into()?, 0)));
        let (mut output, screen, mut bytes) = (pty.master.try_clone_reader()?, terminal.clone(), [0; 1 << 14]);
        thread::spawn(move || {
            while let Ok(length @ 1..) = output.read(&mut bytes) {
                screen.lock().unwrap().process(&bytes[..length]);
            }
        });
        let (child, keyboard) = (pty.slave.spawn_command(command)?, pty.master.take_writer()?);
        let mut presenter = Presenter { child, keyboard, terminal, ssh_port: 0, web_port: 0, _master: pty.master };
        presenter.awaits(" 0 viewers")?;
        presenter.ssh_port = number_between(&presenter.text(), "ssh -p ", " ")?.try_into()?;
        presenter.web_port = number_between(&presenter.text(), "http://127.0.0.1:", "/")?.try_into()?;
        // The first key only closes the page that says how to join.
        presenter.step();
        Ok(presenter)
    }

    fn text(&self) -> String {
        self.terminal.lock().unwrap().screen().contents()
    }

    fn awaits(&self, text: &str) -> Result<()> {
        await_that(text, || self.text().contains(text))
    }

    fn step(&mut self) -> Instant {
        let now = Instant::now();
        self.keyboard.write_all(b"\r").expect("the presenter is running");
        now
    }

    fn admit(
        &self,
        clients: &Runtime,
        client: Client,
        viewers: usize,
        size: fn(usize) -> (u16, u16),
    ) -> Result<Vec<Viewer>> {
        let join = |viewer| match client {
            Client::Ssh => clients.block_on(Viewer::join(self.ssh_port, size(viewer))),
            Client::Browser => clients.block_on(Viewer::browse(self.web_port, viewer, size(viewer))),
        };
        let class = (0..viewers).map(join).collect::<Result<Vec<_>>>()?;
        self.awaits(&format!(" {viewers} viewer"))?;
        await_silence(&class).map(|()| class)
    }
}

impl Drop for Presenter {
    fn drop(&mut self) {
        _ = self.child.kill();
    }
}

/// Each piece with the moment of its arrival.
type Received = Vec<(Instant, Vec<u8>)>;

#[derive(Clone, Copy)]
enum Client {
    Ssh,
    Browser,
}

struct Viewer {
    /// A browser has none.
    session: Option<Handle<OwnServer>>,
    size: (u16, u16),
    /// It is parsed afterwards, so that parsing takes no time from the server.
    received: Arc<Mutex<Received>>,
}

struct OwnServer;

impl client::Handler for OwnServer {
    type Error = russh::Error;

    async fn check_server_key(&mut self, _: &PublicKeyOrCertificate) -> std::result::Result<bool, russh::Error> {
        Ok(true)
    }
}

impl Viewer {
    async fn join(port: u16, size: (u16, u16)) -> Result<Viewer> {
        let mut config = client::Config::default();
        config.nodelay = true;
        let mut session = client::connect(Arc::new(config), ("127.0.0.1", port), OwnServer).await?;
        session.authenticate_none(CODE).await?;
        let mut channel = session.channel_open_session().await?;
        channel.request_pty(false, "xterm", size.0.into(), size.1.into(), 0, 0, &[]).await?;
        channel.request_shell(false).await?;
        let viewer = Viewer { session: Some(session), size, received: Arc::default() };
        let received = viewer.received.clone();
        tokio::spawn(async move {
            while let Some(message) = channel.wait().await {
                if let ChannelMsg::Data { data } = message {
                    received.lock().unwrap().push((Instant::now(), data.to_vec()));
                }
            }
        });
        Ok(viewer)
    }

    /// It speaks as the page does, and draws nothing.
    async fn browse(port: u16, number: usize, size: (u16, u16)) -> Result<Viewer> {
        let mut request = format!("ws://127.0.0.1:{port}/{CODE}").into_client_request()?;
        request.headers_mut().insert("origin", format!("http://127.0.0.1:{port}").parse()?);
        let config = WebSocketConfig::default().read_buffer_size(1 << 12);
        let stream = TcpStream::connect(("127.0.0.1", port)).await?;
        let (mut socket, _) = tokio_tungstenite::client_async_with_config(request, stream, Some(config)).await?;
        let hello = json!({ "name": "", "token": [number, 0, 0, 0], "size": [size.0, size.1] });
        socket.send(Message::text(hello.to_string())).await?;
        let viewer = Viewer { session: None, size, received: Arc::default() };
        let received = viewer.received.clone();
        tokio::spawn(async move {
            while let Some(Ok(message)) = socket.next().await {
                received.lock().unwrap().push((Instant::now(), message.into_data().to_vec()));
            }
        });
        Ok(viewer)
    }

    /// For each key, the time until this screen showed its step or a later one.
    fn delays(&self, keys: &[Instant]) -> Result<Vec<Duration>> {
        let mut terminal = vt100::Parser::new(self.size.1.try_into()?, self.size.0.try_into()?, 0);
        let mut delays = Vec::new();
        for (arrival, bytes) in self.received.lock().unwrap().iter() {
            terminal.process(&if self.session.is_some() { bytes.clone() } else { for_a_terminal(bytes)? });
            let shown = number_between(&terminal.screen().contents(), "Lesson: step ", " of").unwrap_or(0) as usize;
            delays.extend(keys.iter().take(shown).skip(delays.len()).map(|key| arrival.duration_since(*key)));
        }
        if delays.len() < keys.len() {
            return Err(format!("a viewer never saw the last step:\n{}", terminal.screen().contents()).into());
        }
        Ok(delays)
    }
}

/// The text of a page's frame.
fn for_a_terminal(frame: &[u8]) -> Result<Vec<u8>> {
    let frame: Vec<Value> = serde_json::from_slice(frame)?;
    let runs = frame.iter().filter_map(Value::as_array).map(|run| {
        let [column, row] = [0, 1].map(|place| run[place].as_u64().unwrap_or(0) + 1);
        format!("\x1b[{row};{column}H{}", String::from_iter(run.iter().filter_map(Value::as_str)))
    });
    Ok(String::from_iter(runs).into_bytes())
}
