//! What an SSH client may ask for: one screen. russh refuses every kind of forwarding that has no method here.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ratatui::layout::Rect;
use russh::server::{Auth, ChannelOpenHandle, Handle, Handler, Msg, Session};
use russh::{Channel, ChannelId, Error, MethodKind, MethodSet, Pty};
use tokio::sync::{Mutex, mpsc, oneshot, watch};
use tokio::time::sleep;

use super::Code;

const MOST_SIZE: (u32, u32) = (500, 200);
/// For a terminal that reports no size.
const USUAL_SIZE: (u32, u32) = (80, 24);
/// How long a wrong code holds up the next login from its address.
const GUESS_TIME: Duration = Duration::from_millis(100);
const INPUT_BYTES_PER_SECOND: usize = 1024;
const WAITING_INPUTS: usize = 64;
/// A flood is read this slowly, so that it costs little to decrypt.
const FLOOD_PAUSE: Duration = Duration::from_millis(50);

/// A viewer that has given the code and has a terminal.
pub struct Client {
    pub name: String,
    pub handle: Handle,
    pub channel: ChannelId,
    pub input: mpsc::Receiver<Vec<u8>>,
    pub window: watch::Receiver<Rect>,
}

pub struct Login {
    code: Code,
    /// Shared by the logins from one address. A right code waits its turn too: otherwise a guesser
    /// would take any delay for a no, and hang up.
    queue: Arc<Mutex<()>>,
    name: String,
    client: Option<oneshot::Sender<Client>>,
    window: Option<watch::Sender<Rect>>,
    input: Option<mpsc::Sender<Vec<u8>>>,
    /// When the present second began, and the bytes that have come in it.
    intake: (Instant, usize),
}

impl Login {
    pub fn new(code: Code, queue: Arc<Mutex<()>>) -> (Login, oneshot::Receiver<Client>) {
        let (sender, client) = oneshot::channel();
        let intake = (Instant::now(), 0);
        (Login { code, queue, name: String::new(), client: Some(sender), window: None, input: None, intake }, client)
    }

    fn is_flood(&mut self, bytes: usize) -> bool {
        if self.intake.0.elapsed() >= Duration::from_secs(1) {
            self.intake = (Instant::now(), 0);
        }
        self.intake.1 += bytes;
        self.intake.1 > INPUT_BYTES_PER_SECOND
    }
}

fn window(columns: u32, rows: u32) -> Rect {
    let (columns, rows) = if columns == 0 || rows == 0 { USUAL_SIZE } else { (columns, rows) };
    Rect::new(0, 0, columns.min(MOST_SIZE.0) as u16, rows.min(MOST_SIZE.1) as u16)
}

/// A bare failure would make ssh print only "request failed".
fn refuse(channel: ChannelId, why: &str, session: &mut Session) -> Result<(), Error> {
    const STDERR: u32 = 1;
    session.channel_success(channel)?;
    session.extended_data(channel, STDERR, format!("{why}\r\n"))?;
    session.exit_status_request(channel, 1)?;
    session.close(channel)
}

impl Handler for Login {
    type Error = Error;

    async fn auth_none(&mut self, user: &str) -> Result<Auth, Error> {
        let _turn = self.queue.lock().await;
        if let Some(name) = self.code.admits(user) {
            self.name = name;
            return Ok(Auth::Accept);
        }
        sleep(GUESS_TIME).await;
        // Offered no method at all, ssh would ask for a password.
        Ok(Auth::Reject {
            proceed_with_methods: Some(MethodSet::from(&[MethodKind::None][..])),
            partial_success: false,
        })
    }

    async fn channel_open_session(
        &mut self,
        _: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Error> {
        if self.client.is_some() {
            reply.accept().await;
        }
        Ok(())
    }

    async fn pty_request(
        &mut self,
        channel: ChannelId,
        _: &str,
        columns: u32,
        rows: u32,
        _: u32,
        _: u32,
        _: &[(Pty, u32)],
        session: &mut Session,
    ) -> Result<(), Error> {
        self.window.get_or_insert_default().send_replace(window(columns, rows));
        session.channel_success(channel)
    }

    async fn window_change_request(
        &mut self,
        _: ChannelId,
        columns: u32,
        rows: u32,
        _: u32,
        _: u32,
        _: &mut Session,
    ) -> Result<(), Error> {
        self.window.iter().for_each(|slot| _ = slot.send_replace(window(columns, rows)));
        Ok(())
    }

    async fn shell_request(&mut self, channel: ChannelId, session: &mut Session) -> Result<(), Error> {
        let Some(window) = self.window.as_ref().map(watch::Sender::subscribe) else {
            return refuse(channel, "Jeton needs a terminal: join with `ssh -t`.", session);
        };
        let Some(client) = self.client.take() else { return session.channel_failure(channel) };
        let (keys, input) = mpsc::channel(WAITING_INPUTS);
        self.input = Some(keys);
        _ = client.send(Client { name: self.name.clone(), handle: session.handle(), channel, input, window });
        session.channel_success(channel)
    }

    async fn exec_request(&mut self, channel: ChannelId, _: &[u8], session: &mut Session) -> Result<(), Error> {
        refuse(channel, "Jeton runs no commands: join with nothing after the host's name.", session)
    }

    async fn subsystem_request(&mut self, channel: ChannelId, _: &str, session: &mut Session) -> Result<(), Error> {
        session.channel_failure(channel)
    }

    async fn x11_request(
        &mut self,
        channel: ChannelId,
        _: bool,
        _: &str,
        _: &str,
        _: u32,
        session: &mut Session,
    ) -> Result<(), Error> {
        session.channel_failure(channel)
    }

    async fn data(&mut self, _: ChannelId, bytes: &[u8], _: &mut Session) -> Result<(), Error> {
        if self.is_flood(bytes.len()) {
            sleep(FLOOD_PAUSE).await;
        } else if let Some(input) = &self.input {
            _ = input.try_send(bytes.to_vec());
        }
        Ok(())
    }

    async fn channel_close(&mut self, _: ChannelId, _: &mut Session) -> Result<(), Error> {
        self.input = None;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::task::{Context, Poll, Waker};

    use super::*;

    /// No timer fires before the first `await`, however slow the machine.
    #[tokio::test]
    async fn a_wrong_code_holds_up_the_next_login_from_its_address_and_no_other() {
        let (shared, context) = (Arc::default(), &mut Context::from_waker(Waker::noop()));
        let [mut guesser, mut neighbour, mut stranger] =
            [Arc::clone(&shared), shared, Arc::default()].map(|queue| Login::new("tiger".parse().unwrap(), queue).0);
        let (mut guess, mut next) = (pin!(guesser.auth_none("lion")), pin!(neighbour.auth_none("tiger")));
        assert!(guess.as_mut().poll(context).is_pending());
        assert!(next.as_mut().poll(context).is_pending());
        assert!(matches!(pin!(stranger.auth_none("tiger")).poll(context), Poll::Ready(Ok(Auth::Accept))));
        assert!(matches!(guess.await, Ok(Auth::Reject { .. })));
        assert!(matches!(next.await, Ok(Auth::Accept)));
    }
}
