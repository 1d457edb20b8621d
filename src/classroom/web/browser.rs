//! The WebSocket of a page that has the code.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use ratatui::layout::{Position, Rect};
use serde_json::json;
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use super::protocol::{self, Hello, Said};
use crate::classroom::identity;
use crate::classroom::listener::{CLOSE_TIME, SILENCE};
use crate::classroom::session::{self, Encoding, Ending, Input, Intake, SEND_TIME, Transport, Update};
use crate::tui::{Controls, Ticket, Trail};

/// JSON escapes some of a trail's characters.
const MOST_MESSAGE_BYTES: usize = Trail::MOST_BYTES / 3 * 4;
const BUFFER_BYTES: usize = 2 << 10;
/// The page answers it, and takes two missing ones for a lost network. A proxy sees that the socket is in use.
const HEARTBEAT: Duration = Duration::from_secs(15);

pub struct Browser {
    socket: WebSocketStream<TcpStream>,
    ticket: Ticket,
    window: Rect,
    /// What the page was last told.
    cursor: Option<Position>,
    controls: Controls,
    intake: Intake,
    heard: Instant,
    next_heartbeat: Instant,
}

impl Browser {
    /// Waits for the page to say who it is.
    pub async fn greet(stream: TcpStream) -> Option<Browser> {
        let most = Some(MOST_MESSAGE_BYTES);
        let config =
            WebSocketConfig::default().max_message_size(most).max_frame_size(most).read_buffer_size(BUFFER_BYTES);
        let mut socket = WebSocketStream::from_raw_socket(stream, Role::Server, Some(config)).await;
        let Hello { name, token, size: [columns, rows] } =
            serde_json::from_slice(&socket.next().await?.ok()?.into_data()).ok()?;
        Some(Browser {
            socket,
            ticket: Ticket { name: identity::viewer_name(&name), token: Some(token) },
            window: session::window(columns, rows),
            cursor: None,
            controls: Controls::default(),
            intake: Intake::default(),
            heard: Instant::now(),
            next_heartbeat: Instant::now() + HEARTBEAT,
        })
    }

    /// `None` if the message asks for nothing.
    fn input(&mut self, said: Said) -> Option<Input> {
        Some(match said {
            Said::Size([columns, rows]) => {
                self.window = session::window(columns, rows);
                Input::Resized
            }
            Said::Trail(trail) => Input::Trail(trail),
            Said::Key(key) => Input::Events(vec![protocol::key(&key)?]),
            Said::Line(line) if self.intake.admits(line.len().min(protocol::MOST_LINE_CHARS)) => {
                Input::Line(protocol::line(&line))
            }
            Said::Line(_) => return None,
            Said::Mouse(mouse, x, y) => Input::Events(vec![crate::tui::Event::Mouse(mouse, Position { x, y })]),
        })
    }
}

impl Transport for Browser {
    const ENCODING: Encoding = Encoding { slot: 1, patch: protocol::patch };

    fn ticket(&self) -> Ticket {
        self.ticket.clone()
    }

    fn window(&self) -> Rect {
        self.window
    }

    async fn send(&mut self, update: Update, trail: Option<Trail>) -> Option<()> {
        let (mut news, cursor) = (serde_json::Map::new(), update.cursor());
        let controls = Controls::of(update.frame_infos());
        if update.is_fresh {
            news.insert("size".into(), json!([self.window.width, self.window.height]));
        }
        if std::mem::replace(&mut self.cursor, cursor) != cursor {
            news.insert("cursor".into(), json!(cursor.map(|Position { x, y }| [x, y])));
        }
        if controls != self.controls {
            news.insert("controls".into(), json!(controls));
            self.controls = controls;
        }
        news.extend(trail.map(|trail| ("trail".into(), json!(trail))));
        if news.is_empty() && update.patch.is_empty() {
            return Some(());
        }
        self.socket.send(Message::text(protocol::frame(news, &update.patch)?)).await.ok()
    }

    async fn receive(&mut self) -> Option<Input> {
        loop {
            self.intake.pause().await;
            let message = tokio::select! {
                message = self.socket.next() => message?.ok()?,
                () = sleep_until(self.heard + SILENCE) => return None,
                () = sleep_until(self.next_heartbeat) => {
                    self.next_heartbeat = Instant::now() + HEARTBEAT;
                    timeout(SEND_TIME, self.socket.send(Message::text("[{}]"))).await.ok()?.ok()?;
                    continue;
                }
            };
            self.heard = Instant::now();
            let said = self.intake.admits(protocol::cost(message.len())).then(|| message.into_data());
            if let Some(input) = said.and_then(|bytes| self.input(serde_json::from_slice(&bytes).ok()?)) {
                return Some(input);
            }
        }
    }

    async fn close(&mut self, ending: Ending) {
        _ = self.socket.send(Message::text(json!([{ "end": ending.to_string() }]).to_string())).await;
        // To hang up on unread input would reset the connection, and could lose the goodbye.
        tokio::select! {
            () = async { while let Some(Ok(_)) = self.socket.next().await {} } => {}
            () = sleep(CLOSE_TIME) => {}
        }
    }
}
