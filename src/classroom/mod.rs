//! The screen over SSH and in a browser. It carries keys and frames, and knows nothing of what they mean.

mod identity;
mod listener;
mod session;
mod ssh;
mod web;

use std::io::{self, Write};
use std::net::SocketAddr;
use std::sync::Arc;

use russh::keys::{HashAlg, PrivateKey};
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::{self, Runtime};

pub use identity::Code;

use crate::lesson::Lesson;
use crate::model::words::Mistake;
use crate::tui::{Console, Glyphs, Guest, Room};
use listener::{Listener, MOST_VIEWERS};
use session::{Mode, PresenterScreen, SharedRoom};

/// A server that has its key and its port, and accepts no connection yet.
pub struct Server {
    runtime: Runtime,
    key: PrivateKey,
    pub ssh: Port,
    pub web: Option<Port>,
}

pub struct Port {
    socket: TcpListener,
    pub address: SocketAddr,
}

/// Dropping it restores every viewer's terminal, with a goodbye, and saves the votes.
struct RunningServer {
    runtime: Runtime,
    listener: Arc<Listener>,
}

impl Server {
    pub fn bind(ssh: SocketAddr, web: Option<SocketAddr>) -> Result<Server, Mistake> {
        let key = identity::host_key()?;
        let runtime = runtime::Builder::new_multi_thread().thread_name("viewer").enable_all().build();
        let runtime =
            runtime.map_err(|error| Mistake::new(format!("cannot start the server: {error}"), "try again"))?;
        let bind = |address, flag| {
            runtime.block_on(async { listen(address) }).map_err(|error| {
                let remedy = format!("give {flag} an address of this machine, and a free port above 1023");
                Mistake::new(format!("cannot listen on {address}: {error}"), remedy)
            })
        };
        let (ssh, web) = (bind(ssh, "--listen")?, web.map(|address| bind(address, "--web")).transpose()?);
        Ok(Server { runtime, key, ssh, web })
    }

    /// As ssh shows it on a first connection.
    pub fn fingerprint(&self) -> String {
        self.key.fingerprint(HashAlg::Sha256).to_string()
    }

    /// Shows the room on this terminal, until the presenter quits.
    pub fn lecture(self, code: Code, room: Room) -> io::Result<()> {
        let (shared, console) = (SharedRoom::new(room), Console::new());
        self.runtime.spawn(shared.clone().redraw_presenter(console.redraw_trigger()));
        let running = self.open(code, Mode::Lecture(shared.clone()));
        let (runtime, listener) = (running.runtime.handle().clone(), running.listener.clone());
        console.show(PresenterScreen::new(shared), move || listener.shut_down(&runtime))?;
        _ = writeln!(io::stdout(), "The class is over.");
        Ok(())
    }

    /// Serves until the process is told to stop. `announce` is called once the signal would be caught.
    pub fn self_study(
        self,
        code: Code,
        lesson: Option<Lesson>,
        glyphs: Glyphs,
        announce: impl FnOnce(),
    ) -> io::Result<()> {
        self.open(code, Mode::SelfStudy(lesson.map(Box::new), glyphs, Guest::pool())).runtime.block_on(async {
            let stop = stop_signal()?;
            announce();
            stop.await;
            Ok(())
        })
    }

    fn open(self, code: Code, mode: Mode) -> RunningServer {
        #[cfg(unix)]
        allow_many_sockets();
        // The server's own NO_COLOR says nothing about viewers' terminals.
        crossterm::style::force_color_output(true);
        let listener = Listener::new(code, mode);
        self.runtime.spawn(ssh::accept_all(listener.clone(), self.ssh.socket, self.key));
        self.web.map(|port| self.runtime.spawn(web::accept_all(listener.clone(), port.socket)));
        RunningServer { runtime: self.runtime, listener }
    }
}

/// The backlog has room for a class that joins all at once.
fn listen(address: SocketAddr) -> io::Result<Port> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    Ok(Port { address: socket.local_addr()?, socket: socket.listen(MOST_VIEWERS as u32)? })
}

/// Some systems start a process with room for only 256 open files.
#[cfg(unix)]
fn allow_many_sockets() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let limit = getrlimit(Resource::Nofile);
    let wanted = (2 * (MOST_VIEWERS + 2 * listener::MOST_LOGINS) as u64).min(limit.maximum.unwrap_or(u64::MAX));
    _ = setrlimit(Resource::Nofile, Rlimit { current: limit.current.map(|current| current.max(wanted)), ..limit });
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future> {
    Ok(tokio::signal::ctrl_c())
}

impl Drop for RunningServer {
    fn drop(&mut self) {
        self.listener.shut_down(self.runtime.handle());
    }
}
