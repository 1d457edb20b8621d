//! Accepts connections, within the limits on logins, guesses and viewers.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Weak};
use std::time::Duration;

use itertools::Itertools;
use russh::keys::PrivateKey;
use russh::server::{self, Config};
use russh::{MethodKind, MethodSet};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::{Mutex, Semaphore, oneshot, watch};
use tokio::time::{sleep, timeout};

use super::login::{Client, Login};
use super::viewer::Mode;
use super::{Code, session};

pub const MOST_VIEWERS: usize = 500;
/// A whole class may be at ssh's question about the host key.
pub const MOST_LOGINS: usize = 400;
const LOGIN_TIME: Duration = Duration::from_secs(120);
const KEEPALIVE: Duration = Duration::from_secs(30);
const SILENCE: Duration = Duration::from_secs(120);
/// For the client to take its goodbye and hang up.
const CLOSE_TIME: Duration = Duration::from_secs(1);
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

pub struct Listener {
    config: Arc<Config>,
    code: Code,
    mode: Mode,
    seats: Semaphore,
    /// Each viewer holds a receiver until it has had its goodbye.
    is_closing: watch::Sender<bool>,
}

impl Listener {
    pub fn new(key: PrivateKey, code: Code, mode: Mode) -> Listener {
        let mut config = Config::default();
        config.keys = vec![key];
        config.methods = MethodSet::from(&[MethodKind::None][..]);
        config.max_auth_attempts = 2;
        config.max_channels = 1;
        // Frames wait unpainted, and not in a queue.
        config.event_buffer_size = 1;
        config.window_size = 1 << 16;
        config.keepalive_interval = Some(KEEPALIVE);
        config.inactivity_timeout = Some(SILENCE);
        config.nodelay = true;
        let seats = Semaphore::new(MOST_VIEWERS);
        Listener { config: Arc::new(config), code, mode, seats, is_closing: watch::Sender::new(false) }
    }

    /// With too many unfinished logins one goes, so that idle connections cannot keep a class out.
    pub async fn accept_all(self: Arc<Listener>, socket: TcpListener) {
        let mut logins: Vec<(IpAddr, oneshot::Sender<()>)> = Vec::new();
        let mut queues: HashMap<IpAddr, Weak<Mutex<()>>> = HashMap::new();
        loop {
            let Ok((stream, peer)) = socket.accept().await else {
                sleep(ACCEPT_RETRY).await;
                continue;
            };
            logins.retain(|(_, login)| !login.is_closed());
            if logins.len() >= MOST_LOGINS {
                next_to_evict(logins.iter().map(|(address, _)| *address)).map(|place| logins.remove(place));
            }
            let (place, eviction) = oneshot::channel();
            logins.push((peer.ip(), place));
            queues.retain(|_, queue| queue.strong_count() > 0);
            let queue = queues.get(&peer.ip()).and_then(Weak::upgrade).unwrap_or_default();
            queues.insert(peer.ip(), Arc::downgrade(&queue));
            tokio::spawn(self.clone().connect(stream, queue, eviction));
        }
    }

    async fn connect(self: Arc<Listener>, stream: TcpStream, queue: Arc<Mutex<()>>, eviction: oneshot::Receiver<()>) {
        _ = stream.set_nodelay(true);
        let (login, client) = Login::new(self.code.clone(), queue);
        let mut connection = Box::pin(async {
            if let Ok((_, connection)) = server::start_stream(self.config.clone(), stream, login).await {
                _ = connection.await;
            }
        });
        let Ok(Ok(client)) = (tokio::select! {
            client = timeout(LOGIN_TIME, client) => client,
            _ = eviction => return,
            () = &mut connection => return,
        }) else {
            return;
        };
        let is_closing = self.is_closing.subscribe();
        let session = tokio::spawn(self.clone().seat(client));
        // The end of the connection ends the session, which then tidies up by itself.
        tokio::select! {
            _ = session => drop(timeout(CLOSE_TIME, connection).await),
            () = &mut connection => {}
        }
        drop(is_closing);
    }

    async fn seat(self: Arc<Listener>, client: Client) {
        match self.seats.try_acquire() {
            Ok(_seat) => session::run(client, &self.mode, self.is_closing.subscribe()).await,
            Err(_) => session::refuse(client, &format!("The class is full: it has {MOST_VIEWERS} seats.")).await,
        }
    }

    /// Says goodbye to everyone, without waiting long for a viewer that has stalled. No vote is lost.
    pub fn shut_down(&self, runtime: &Handle) {
        self.is_closing.send_replace(true);
        if let Mode::Lecture(shared) = &self.mode {
            shared.save_votes_at_exit();
        }
        _ = runtime.block_on(async { timeout(2 * CLOSE_TIME, self.is_closing.closed()).await });
    }
}

/// Of these unfinished logins, the oldest first, the place of the oldest from the address that has the most.
fn next_to_evict(logins: impl Iterator<Item = IpAddr> + Clone) -> Option<usize> {
    let counts = logins.clone().counts();
    logins.position_min_by_key(|address| Reverse(counts[&address]))
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use russh::keys::ssh_key::private::Ed25519Keypair;
    use tokio::runtime::Runtime;

    use super::*;
    use crate::tui::{Glyphs, Guest};

    #[test]
    fn the_address_with_the_most_logins_makes_way() {
        let evicted = |hosts: &[u8]| next_to_evict(hosts.iter().map(|&host| IpAddr::from([127, 0, 0, host])));
        assert_eq!(evicted(&[1, 2, 3, 2, 1, 2]), Some(1));
        assert_eq!(evicted(&[3, 2, 1]), Some(0));
    }

    #[cfg(unix)]
    #[test]
    fn with_no_seat_left_a_viewer_is_told_that_the_class_is_full() {
        let (runtime, key) = (Runtime::new().unwrap(), Ed25519Keypair::from_seed(&[7; 32]).into());
        let listener =
            Listener::new(key, "tiger".parse().unwrap(), Mode::SelfStudy(None, Glyphs::Unicode, Guest::pool()));
        listener.seats.try_acquire_many(MOST_VIEWERS as u32).unwrap().forget();
        let socket = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let port = format!("-p{}", socket.local_addr().unwrap().port());
        runtime.spawn(Arc::new(listener).accept_all(socket));
        let settings = ["-F/dev/null", "-oUserKnownHostsFile=/dev/null", "-oStrictHostKeyChecking=accept-new"];
        let ended = Command::new("ssh").args(settings).args(["-tt", &port, "tiger@127.0.0.1"]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&ended.stdout).trim(), "The class is full: it has 500 seats.");
        assert_eq!(ended.status.code(), Some(1));
    }
}
