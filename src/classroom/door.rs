//! Who gets in: the limits on connections and on guessing, and the life of one connection.

use std::collections::{HashMap, VecDeque};
use std::net::IpAddr;
use std::sync::{Arc, Weak};
use std::time::Duration;

use russh::keys::PrivateKey;
use russh::server::{self, Config};
use russh::{MethodKind, MethodSet};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Mutex, Semaphore, oneshot, watch};
use tokio::time::{sleep, timeout};

use super::attendee::Programme;
use super::login::{Arrival, Login};
use super::{Code, visit};

pub const MOST_VIEWERS: usize = 500;
/// A whole class may be at ssh's question about the host key.
pub const MOST_LOGINS: usize = 400;
const LOGIN_TIME: Duration = Duration::from_secs(120);
const KEEPALIVE: Duration = Duration::from_secs(30);
const SILENCE: Duration = Duration::from_secs(120);
/// For the client to take its goodbye and hang up.
const PARTING_TIME: Duration = Duration::from_secs(1);
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

pub struct Door {
    config: Arc<Config>,
    code: Code,
    programme: Programme,
    seats: Semaphore,
    /// Each viewer holds a receiver until it has had its goodbye.
    is_closing: watch::Sender<bool>,
}

impl Door {
    pub fn new(key: PrivateKey, code: Code, programme: Programme) -> Door {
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
        Door { config: Arc::new(config), code, programme, seats, is_closing: watch::Sender::new(false) }
    }

    /// With too many unfinished logins the oldest goes, so that idle connections cannot keep a class out.
    pub async fn admit(self: Arc<Door>, listener: TcpListener) {
        let mut logins: VecDeque<oneshot::Sender<()>> = VecDeque::new();
        let mut queues: HashMap<IpAddr, Weak<Mutex<()>>> = HashMap::new();
        loop {
            let Ok((stream, peer)) = listener.accept().await else {
                sleep(ACCEPT_RETRY).await;
                continue;
            };
            logins.retain(|login| !login.is_closed());
            logins.drain(..logins.len().saturating_sub(MOST_LOGINS - 1));
            let (place, eviction) = oneshot::channel();
            logins.push_back(place);
            queues.retain(|_, queue| queue.strong_count() > 0);
            let queue = queues.get(&peer.ip()).and_then(Weak::upgrade).unwrap_or_default();
            queues.insert(peer.ip(), Arc::downgrade(&queue));
            tokio::spawn(self.clone().connect(stream, queue, eviction));
        }
    }

    async fn connect(self: Arc<Door>, stream: TcpStream, queue: Arc<Mutex<()>>, eviction: oneshot::Receiver<()>) {
        _ = stream.set_nodelay(true);
        let (login, arrival) = Login::new(self.code.clone(), queue);
        let mut session = Box::pin(async {
            if let Ok((_, session)) = server::start_stream(self.config.clone(), stream, login).await {
                _ = session.await;
            }
        });
        let Ok(Ok(arrival)) = (tokio::select! {
            arrival = timeout(LOGIN_TIME, arrival) => arrival,
            _ = eviction => return,
            () = &mut session => return,
        }) else {
            return;
        };
        let is_closing = self.is_closing.subscribe();
        let visit = tokio::spawn(self.clone().seat(arrival));
        // The end of the session ends the visit, which then tidies up by itself.
        tokio::select! {
            _ = visit => drop(timeout(PARTING_TIME, session).await),
            () = &mut session => {}
        }
        drop(is_closing);
    }

    async fn seat(self: Arc<Door>, arrival: Arrival) {
        match self.seats.try_acquire() {
            Ok(_seat) => visit::attend(arrival, &self.programme, self.is_closing.subscribe()).await,
            Err(_) => visit::turn_away(arrival, &format!("The class is full: it has {MOST_VIEWERS} seats.")).await,
        }
    }

    /// Says goodbye to everyone, without waiting long for a viewer that has stalled.
    pub async fn close(&self) {
        self.is_closing.send_replace(true);
        _ = timeout(2 * PARTING_TIME, self.is_closing.closed()).await;
    }
}
