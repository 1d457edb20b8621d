//! One viewer, from the first frame to the goodbye. A frame is painted only when the last one has gone out,
//! so a slow viewer skips states and holds up nobody.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::{Duration, Instant};

use russh::ChannelId;
use russh::server::Handle;
use tokio::sync::watch;
use tokio::time::{sleep, sleep_until, timeout};

use super::display::{Display, ENTER_SCREEN, LEAVE_SCREEN};
use super::keyboard::{ESCAPE_TIME, Keyboard};
use super::login::Client;
use super::throttle::Throttle;
use super::viewer::{Mode, Viewer};
use crate::model::words::Mistake;
use crate::tui::{Event, Key, Mouse, Reaction, crash};

const SEND_TIME: Duration = Duration::from_secs(20);
/// A window that is being dragged reports many sizes.
const RESIZE_TIME: Duration = Duration::from_millis(15);

enum Ending {
    Left,
    ClassOver,
    Lost,
    Crashed(Mistake),
}

pub async fn run(client: Client, mode: &Mode, mut is_closing: watch::Receiver<bool>) {
    let output = Output::to(&client);
    let ending = tokio::select! {
        ending = contained(serve(client, mode)) => ending.unwrap_or(Ending::Lost),
        _ = is_closing.wait_for(|&is_closing| is_closing) => Ending::ClassOver,
    };
    match ending {
        Ending::Left => output.close(&format!("{LEAVE_SCREEN}You have left the class. Goodbye."), 0).await,
        Ending::ClassOver => output.close(&format!("{LEAVE_SCREEN}The class is over. Goodbye."), 0).await,
        Ending::Crashed(bug) => output.close(&format!("{LEAVE_SCREEN}Your visit has ended: {bug}."), 1).await,
        Ending::Lost => {}
    }
}

/// A viewer gets their terminal back even after a panic outside their copy.
async fn contained(session: impl Future<Output = Option<Ending>>) -> Option<Ending> {
    let mut session = pin!(session);
    poll_fn(|context| {
        crash::contain(|| session.as_mut().poll(context)).unwrap_or_else(|bug| Poll::Ready(Some(Ending::Crashed(bug))))
    })
    .await
}

pub async fn refuse(client: Client, why: &str) {
    Output::to(&client).close(why, 1).await;
}

/// `None` if the viewer has vanished or stalled.
async fn serve(mut client: Client, mode: &Mode) -> Option<Ending> {
    let (output, mut keyboard, mut display) = (Output::to(&client), Keyboard::default(), Display::default());
    let (mut throttle, mut last_input) = (Throttle::default(), Instant::now());
    let mut viewer = Viewer::new(mode, &client.name, &mut throttle).await;
    output.send(ENTER_SCREEN.into()).await?;
    loop {
        let window = *client.window.borrow();
        let pictures = viewer.pictures(window, &mut throttle).await;
        output.send(throttle.work(|| display.update(pictures)).ok()?).await?;
        throttle.rest().await;
        let events = tokio::select! {
            bytes = client.input.recv() => {
                last_input = Instant::now();
                keyboard.read(&bytes?)
            }
            () = sleep_until((last_input + ESCAPE_TIME).into()), if keyboard.holds_escape() && client.input.is_empty() => {
                Vec::from_iter(keyboard.lone_escape())
            }
            resized = client.window.changed() => {
                resized.ok()?;
                display.forget();
                sleep(RESIZE_TIME).await;
                continue;
            }
            () = viewer.await_change(&mut throttle) => continue,
        };
        for (place, event) in events.into_iter().enumerate() {
            // A click refers to the last frame, which an earlier event has outdated.
            if place > 0 && matches!(event, Event::Mouse(Mouse::Click, _)) {
                continue;
            }
            if event == Event::Key(Key::CTRL_L) {
                display.forget();
                continue;
            }
            throttle.rest().await;
            if viewer.handle(event, &mut throttle).await == Reaction::Quit {
                return Some(Ending::Left);
            }
        }
    }
}

/// Writes to one viewer's terminal.
struct Output {
    handle: Handle,
    channel: ChannelId,
}

impl Output {
    fn to(client: &Client) -> Output {
        Output { handle: client.handle.clone(), channel: client.channel }
    }

    async fn send(&self, bytes: Vec<u8>) -> Option<()> {
        if bytes.is_empty() {
            return Some(());
        }
        timeout(SEND_TIME, self.handle.data(self.channel, bytes)).await.ok()?.ok()
    }

    async fn close(&self, message: &str, status: u32) {
        let closing = async {
            self.handle.data(self.channel, format!("{message}\r\n")).await.map_err(drop)?;
            self.handle.exit_status_request(self.channel, status).await?;
            self.handle.close(self.channel).await
        };
        _ = timeout(SEND_TIME, closing).await;
    }
}
