//! The terminal of a viewer who has given the code.

use std::io;
use std::time::Instant;

use crossterm::cursor::{Hide, MoveTo, Show};
use crossterm::queue;
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use russh::ChannelId;
use russh::server::Handle;
use tokio::sync::{mpsc, watch};
use tokio::time::sleep_until;

use super::keyboard::{ESCAPE_TIME, Keyboard};
use crate::classroom::session::{Encoding, Ending, Input, Transport, Update};
use crate::tui::{Ticket, Trail};

/// The other screen, no cursor, no wrapping, and reports of clicks but not of every movement.
const ENTER_SCREEN: &str = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?1000h\x1b[?1006h";
const LEAVE_SCREEN: &str = "\x1b[?1006l\x1b[?1000l\x1b[?7h\x1b[0m\x1b[?1049l\x1b[?25h";
const CLEAR: &str = "\x1b[2J";

pub struct Channel {
    pub handle: Handle,
    pub id: ChannelId,
    pub input: mpsc::Receiver<Vec<u8>>,
    pub window: watch::Receiver<Rect>,
}

pub struct Terminal {
    name: String,
    channel: Channel,
    keyboard: Keyboard,
    last_input: Instant,
    cursor: Option<Position>,
    has_entered: bool,
}

impl Terminal {
    pub fn new(name: String, channel: Channel) -> Terminal {
        Terminal {
            name,
            channel,
            keyboard: Keyboard::default(),
            last_input: Instant::now(),
            cursor: None,
            has_entered: false,
        }
    }

    fn bytes_of(&mut self, update: &Update) -> io::Result<Vec<u8>> {
        let enter = if std::mem::replace(&mut self.has_entered, true) { "" } else { ENTER_SCREEN };
        let mut bytes = [enter.as_bytes(), if update.is_fresh { CLEAR } else { "" }.as_bytes(), &update.patch].concat();
        match (std::mem::replace(&mut self.cursor, update.cursor()), self.cursor) {
            (before, after) if bytes.is_empty() && before == after => {}
            (_, Some(Position { x, y })) => queue!(bytes, MoveTo(x, y), Show)?,
            (Some(_), None) => queue!(bytes, Hide)?,
            (None, None) => {}
        }
        Ok(bytes)
    }
}

fn patch(before: &Buffer, after: &Buffer, bytes: &mut Vec<u8>) -> io::Result<()> {
    let mut changes = before.diff_iter(after).peekable();
    if changes.peek().is_none() { Ok(()) } else { CrosstermBackend::new(bytes).draw(changes) }
}

impl Transport for Terminal {
    const ENCODING: Encoding = Encoding { slot: 0, patch };

    fn ticket(&self) -> Ticket {
        Ticket { name: self.name.clone(), token: None }
    }

    fn window(&self) -> Rect {
        *self.channel.window.borrow()
    }

    async fn send(&mut self, update: Update, _: Option<Trail>) -> Option<()> {
        let bytes = self.bytes_of(&update).ok()?;
        if bytes.is_empty() { Some(()) } else { self.channel.handle.data(self.channel.id, bytes).await.ok() }
    }

    async fn receive(&mut self) -> Option<Input> {
        let Channel { input, window, .. } = &mut self.channel;
        let awaits_sequence = self.keyboard.holds_escape() && input.is_empty();
        tokio::select! {
            bytes = input.recv() => {
                self.last_input = Instant::now();
                Some(Input::Events(self.keyboard.read(&bytes?)))
            }
            () = sleep_until((self.last_input + ESCAPE_TIME).into()), if awaits_sequence => {
                Some(Input::Events(Vec::from_iter(self.keyboard.lone_escape())))
            }
            resized = window.changed() => resized.ok().map(|()| Input::Resized),
        }
    }

    async fn close(&mut self, ending: Ending) {
        let (Channel { handle, id, .. }, leave) = (&self.channel, if self.has_entered { LEAVE_SCREEN } else { "" });
        let status = u32::from(matches!(ending, Ending::Full(_) | Ending::Crashed(_)));
        _ = handle.data(*id, format!("{leave}{ending}\r\n")).await;
        _ = handle.exit_status_request(*id, status).await;
        _ = handle.close(*id).await;
    }
}
