//! What an SSH client may ask for: one screen. russh refuses every kind of forwarding that has no method here.

use ratatui::layout::Rect;
use russh::server::{Auth, ChannelOpenHandle, Handler, Msg, Session};
use russh::{Channel, ChannelId, Error, MethodKind, MethodSet, Pty};
use tokio::sync::{mpsc, oneshot, watch};

use super::terminal::{self, Terminal};
use crate::classroom::listener::CodeCheck;
use crate::classroom::session::{Intake, window};

const WAITING_INPUTS: usize = 64;

pub struct Login {
    check: CodeCheck,
    name: String,
    client: Option<oneshot::Sender<Terminal>>,
    window: Option<watch::Sender<Rect>>,
    input: Option<mpsc::Sender<Vec<u8>>>,
    intake: Intake,
}

impl Login {
    pub fn new(check: CodeCheck) -> (Login, oneshot::Receiver<Terminal>) {
        let (sender, client) = oneshot::channel();
        let intake = Intake::default();
        (Login { check, name: String::new(), client: Some(sender), window: None, input: None, intake }, client)
    }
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
        if let Some(name) = self.check.admits(user).await {
            self.name = name;
            return Ok(Auth::Accept);
        }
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
        let opened = terminal::Channel { handle: session.handle(), id: channel, input, window };
        _ = client.send(Terminal::new(self.name.clone(), opened));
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
        if let (true, Some(input)) = (self.intake.admits(bytes.len()), &self.input) {
            _ = input.try_send(bytes.to_vec());
        }
        self.intake.pause().await;
        Ok(())
    }

    async fn channel_close(&mut self, _: ChannelId, _: &mut Session) -> Result<(), Error> {
        self.input = None;
        Ok(())
    }
}
