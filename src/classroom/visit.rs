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

use super::attendee::{Attendee, Programme};
use super::display::{Display, GIVE_BACK, TAKE_OVER};
use super::keyboard::{ESCAPE_TIME, Keyboard};
use super::login::Arrival;
use super::pace::Pace;
use crate::model::words::Mistake;
use crate::tui::{Reaction, crash};

const SEND_TIME: Duration = Duration::from_secs(20);
/// A window that is being dragged reports many sizes.
const RESIZE_TIME: Duration = Duration::from_millis(15);

enum Ending {
    Left,
    ClassOver,
    Lost,
    Crashed(Mistake),
}

pub async fn attend(arrival: Arrival, programme: &Programme, mut is_closing: watch::Receiver<bool>) {
    let line = Line::to(&arrival);
    let ending = tokio::select! {
        ending = contained(converse(arrival, programme)) => ending.unwrap_or(Ending::Lost),
        _ = is_closing.wait_for(|&is_closing| is_closing) => Ending::ClassOver,
    };
    match ending {
        Ending::Left => line.part(&format!("{GIVE_BACK}You have left the class. Goodbye."), 0).await,
        Ending::ClassOver => line.part(&format!("{GIVE_BACK}The class is over. Goodbye."), 0).await,
        Ending::Crashed(bug) => line.part(&format!("{GIVE_BACK}Your visit has ended: {bug}."), 1).await,
        Ending::Lost => {}
    }
}

/// A viewer gets their terminal back even after a panic outside their copy.
async fn contained(visit: impl Future<Output = Option<Ending>>) -> Option<Ending> {
    let mut visit = pin!(visit);
    poll_fn(|context| {
        crash::contain(|| visit.as_mut().poll(context)).unwrap_or_else(|bug| Poll::Ready(Some(Ending::Crashed(bug))))
    })
    .await
}

pub async fn turn_away(arrival: Arrival, why: &str) {
    Line::to(&arrival).part(why, 1).await;
}

/// `None` if the viewer has vanished or stalled.
async fn converse(mut arrival: Arrival, programme: &Programme) -> Option<Ending> {
    let (line, mut keyboard, mut display) = (Line::to(&arrival), Keyboard::default(), Display::default());
    let (mut pace, mut last_input) = (Pace::default(), Instant::now());
    let mut attendee = Attendee::arrive(programme, &arrival.name, &mut pace).await;
    line.send(TAKE_OVER.into()).await?;
    loop {
        let window = *arrival.window.borrow();
        let pictures = attendee.pictures(window, &mut pace).await;
        line.send(pace.work(|| display.update(pictures)).ok()?).await?;
        pace.rest().await;
        let events = tokio::select! {
            bytes = arrival.input.recv() => {
                last_input = Instant::now();
                keyboard.read(&bytes?)
            }
            () = sleep_until((last_input + ESCAPE_TIME).into()), if keyboard.holds_escape() && arrival.input.is_empty() => {
                Vec::from_iter(keyboard.lone_escape())
            }
            resized = arrival.window.changed() => {
                resized.ok()?;
                display.forget();
                sleep(RESIZE_TIME).await;
                continue;
            }
            () = attendee.await_change(&mut pace) => continue,
        };
        for (place, event) in events.into_iter().enumerate() {
            // A click refers to the last frame, which an earlier event has outdated.
            if place > 0 && event.as_mouse_event().is_some_and(|mouse| mouse.kind.is_down()) {
                continue;
            }
            pace.rest().await;
            if attendee.handle(event, &mut pace).await == Reaction::Quit {
                return Some(Ending::Left);
            }
        }
    }
}

/// The way to one viewer's terminal.
struct Line {
    handle: Handle,
    channel: ChannelId,
}

impl Line {
    fn to(arrival: &Arrival) -> Line {
        Line { handle: arrival.handle.clone(), channel: arrival.channel }
    }

    async fn send(&self, bytes: Vec<u8>) -> Option<()> {
        if bytes.is_empty() {
            return Some(());
        }
        timeout(SEND_TIME, self.handle.data(self.channel, bytes)).await.ok()?.ok()
    }

    async fn part(&self, words: &str, status: u32) {
        let parting = async {
            self.handle.data(self.channel, format!("{words}\r\n")).await.map_err(drop)?;
            self.handle.exit_status_request(self.channel, status).await?;
            self.handle.close(self.channel).await
        };
        _ = timeout(SEND_TIME, parting).await;
    }
}
