//! Accepts connections of either kind, within the limits on logins, guesses and viewers.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, PoisonError, Weak};
use std::time::Duration;

use itertools::Itertools;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::{Mutex, Semaphore, oneshot, watch};
use tokio::time::{sleep, timeout};

use super::Code;
use super::session::{self, Ending, Mode, Transport};

pub const MOST_VIEWERS: usize = 500;
/// A whole class may be at ssh's question about the host key.
pub const MOST_LOGINS: usize = 400;
const LOGIN_TIME: Duration = Duration::from_secs(120);
/// How long a wrong code holds up the next login from its address.
const GUESS_TIME: Duration = Duration::from_millis(100);
/// A viewer that answers nothing for this long has gone.
pub const SILENCE: Duration = Duration::from_secs(120);
/// For the client to take its goodbye and hang up.
pub const CLOSE_TIME: Duration = Duration::from_secs(1);
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

pub struct Listener {
    code: Code,
    mode: Mode,
    pub(super) seats: Semaphore,
    queues: std::sync::Mutex<HashMap<IpAddr, Weak<Mutex<()>>>>,
    /// Each viewer holds a receiver until it has had its goodbye.
    is_closing: watch::Sender<bool>,
}

/// A connection that has not yet given the code.
pub struct Arrival {
    pub stream: TcpStream,
    pub check: CodeCheck,
    pub deadline: Deadline,
}

pub struct CodeCheck {
    code: Code,
    /// Shared by the logins from one address. A right code waits its turn too: otherwise a guesser
    /// would take any delay for a no, and hang up.
    queue: Arc<Mutex<()>>,
}

/// It ends a login that takes too long, or that must make way for others.
pub struct Deadline(oneshot::Receiver<()>);

impl CodeCheck {
    /// As [`Code::admits`], and slow to refuse.
    pub async fn admits(&self, user: &str) -> Option<String> {
        let _turn = self.queue.lock().await;
        let name = self.code.admits(user);
        if name.is_none() {
            sleep(GUESS_TIME).await;
        }
        name
    }
}

impl Deadline {
    pub async fn limit<T>(self, login: impl Future<Output = Option<T>>) -> Option<T> {
        tokio::select! {
            outcome = timeout(LOGIN_TIME, login) => outcome.ok()?,
            _ = self.0 => None,
        }
    }
}

impl Listener {
    pub fn new(code: Code, mode: Mode) -> Arc<Listener> {
        let (seats, is_closing) = (Semaphore::new(MOST_VIEWERS), watch::Sender::new(false));
        Arc::new(Listener { code, mode, seats, queues: Default::default(), is_closing })
    }

    /// With too many unfinished logins one goes, so that idle connections cannot keep a class out.
    pub async fn accept_all<F>(self: Arc<Listener>, socket: TcpListener, connect: impl Fn(Arc<Listener>, Arrival) -> F)
    where
        F: Future<Output: Send> + Send + 'static,
    {
        let mut logins: Vec<(IpAddr, oneshot::Sender<()>)> = Vec::new();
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
            _ = stream.set_nodelay(true);
            let arrival = Arrival { stream, check: self.check_for(peer.ip()), deadline: Deadline(eviction) };
            tokio::spawn(connect(self.clone(), arrival));
        }
    }

    fn check_for(&self, address: IpAddr) -> CodeCheck {
        let mut queues = self.queues.lock().unwrap_or_else(PoisonError::into_inner);
        queues.retain(|_, queue| queue.strong_count() > 0);
        let queue = queues.get(&address).and_then(Weak::upgrade).unwrap_or_default();
        queues.insert(address, Arc::downgrade(&queue));
        CodeCheck { code: self.code.clone(), queue }
    }

    /// While it is held, shutting down waits a moment.
    pub fn closing(&self) -> watch::Receiver<bool> {
        self.is_closing.subscribe()
    }

    pub async fn seat(self: Arc<Listener>, mut client: impl Transport) {
        match self.seats.try_acquire() {
            Ok(_seat) => session::run(client, &self.mode, self.closing()).await,
            Err(_) => client.close(Ending::Full(MOST_VIEWERS)).await,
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
    use std::pin::pin;
    use std::task::{Context, Poll, Waker};

    use super::*;
    use crate::tui::{Glyphs, Guest};

    fn host(number: u8) -> IpAddr {
        IpAddr::from([127, 0, 0, number])
    }

    #[test]
    fn the_address_with_the_most_logins_makes_way() {
        let evicted = |hosts: &[u8]| next_to_evict(hosts.iter().copied().map(host));
        assert_eq!(evicted(&[1, 2, 3, 2, 1, 2]), Some(1));
        assert_eq!(evicted(&[3, 2, 1]), Some(0));
    }

    /// No timer fires before the first `await`, however slow the machine.
    #[tokio::test]
    async fn a_wrong_code_holds_up_the_next_login_from_its_address_and_no_other() {
        let listener = Listener::new("tiger".parse().unwrap(), Mode::SelfStudy(None, Glyphs::Unicode, Guest::pool()));
        let context = &mut Context::from_waker(Waker::noop());
        let [guesser, neighbour, stranger] = [1, 1, 2].map(|number| listener.check_for(host(number)));
        let (mut guess, mut next) = (pin!(guesser.admits("lion")), pin!(neighbour.admits("tiger")));
        assert!(guess.as_mut().poll(context).is_pending());
        assert!(next.as_mut().poll(context).is_pending());
        assert!(matches!(pin!(stranger.admits("tiger")).poll(context), Poll::Ready(Some(_))));
        assert!(guess.await.is_none() && next.await.is_some());
    }
}
