//! One viewer, from the first frame to the goodbye. A frame is painted only when the last one has gone out,
//! so a slow viewer skips states and holds up nobody.

mod display;
mod lecture_viewer;
mod private_copy;
mod shared_room;
mod throttle;
mod viewer;

use std::fmt;
use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use ratatui::layout::Rect;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

pub use display::{Display, Encoding, Update};
pub use shared_room::{PresenterScreen, SharedRoom};
pub use throttle::Intake;
pub use viewer::Mode;

use crate::model::words::Mistake;
use crate::tui::{Event, Key, Mouse, Reaction, Ticket, Trail, crash};
use throttle::Throttle;
use viewer::Viewer;

pub const SEND_TIME: Duration = Duration::from_secs(20);
/// A window that is being dragged reports many sizes.
const RESIZE_TIME: Duration = Duration::from_millis(15);
const MOST_SIZE: (u32, u32) = (500, 200);
/// For a client that reports no size.
const USUAL_SIZE: (u32, u32) = (80, 24);

/// What carries one viewer's keys and frames. `None` means that the viewer has vanished.
pub trait Transport: Send + 'static {
    const ENCODING: Encoding;

    fn ticket(&self) -> Ticket;
    fn window(&self) -> Rect;
    /// `trail` is given, for a client that can keep it, whenever it has changed.
    fn send(&mut self, update: Update, trail: Option<Trail>) -> impl Future<Output = Option<()>> + Send;
    /// It loses nothing if it is cancelled.
    fn receive(&mut self) -> impl Future<Output = Option<Input>> + Send;
    fn close(&mut self, ending: Ending) -> impl Future<Output = ()> + Send;
}

pub enum Input {
    Events(Vec<Event>),
    /// The keys of a whole line, from a button or a phone's keyboard. They are for the line that was open on its screen.
    Line(Vec<Event>),
    Resized,
    /// What the client has kept from an earlier visit.
    Trail(Trail),
}

pub enum Ending {
    Left,
    ClassOver,
    /// With so many seats.
    Full(usize),
    Crashed(Mistake),
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Ending::Left => write!(formatter, "You have left the class. Goodbye."),
            Ending::ClassOver => write!(formatter, "The class is over. Goodbye."),
            Ending::Full(seats) => write!(formatter, "The class is full: it has {seats} seats."),
            Ending::Crashed(bug) => write!(formatter, "Your visit has ended: {bug}."),
        }
    }
}

/// Of the size that a client reports, within the limit.
pub fn window(columns: u32, rows: u32) -> Rect {
    let (columns, rows) = if columns == 0 || rows == 0 { USUAL_SIZE } else { (columns, rows) };
    Rect::new(0, 0, columns.min(MOST_SIZE.0) as u16, rows.min(MOST_SIZE.1) as u16)
}

pub async fn run(mut client: impl Transport, mode: &Mode, mut is_closing: watch::Receiver<bool>) {
    let ending = tokio::select! {
        ending = contained(serve(&mut client, mode)) => ending,
        _ = is_closing.wait_for(|&is_closing| is_closing) => Some(Ending::ClassOver),
    };
    if let Some(ending) = ending {
        _ = timeout(SEND_TIME, client.close(ending)).await;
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

/// `None` if the viewer has vanished or stalled.
async fn serve<T: Transport>(client: &mut T, mode: &Mode) -> Option<Ending> {
    let (mut display, mut throttle) = (Display::new(T::ENCODING), Throttle::default());
    let mut viewer = Viewer::new(mode, client.ticket(), &mut throttle).await;
    loop {
        let pictures = viewer.pictures(client.window(), &mut throttle).await;
        let (update, trail) = throttle.work(|| (display.update(pictures), viewer.fresh_trail()));
        timeout(SEND_TIME, client.send(update.ok()?, trail)).await.ok()??;
        throttle.rest().await;
        let input = tokio::select! {
            input = client.receive() => input?,
            () = viewer.await_change(&mut throttle) => continue,
        };
        match input {
            Input::Resized => {
                display.forget();
                sleep(RESIZE_TIME).await;
            }
            Input::Trail(trail) => viewer.resume(&trail, &mut throttle),
            // A poll may have closed while the answer was on its way, and its letters must not act as keys.
            Input::Line(_) if !viewer.has_open_line(client.window(), &mut throttle).await => {}
            Input::Events(events) | Input::Line(events) => {
                if handle_all(events, &mut viewer, &mut display, &mut throttle).await == Reaction::Quit {
                    return Some(Ending::Left);
                }
            }
        }
    }
}

async fn handle_all(
    events: Vec<Event>,
    viewer: &mut Viewer,
    display: &mut Display,
    throttle: &mut Throttle,
) -> Reaction {
    for (place, event) in events.into_iter().enumerate() {
        throttle.rest().await;
        match event {
            // A click refers to the last frame, which an earlier event has outdated.
            Event::Mouse(Mouse::Click, _) if place > 0 => {}
            Event::Key(Key::CTRL_L) => display.forget(),
            _ if viewer.handle(event, throttle).await == Reaction::Quit => return Reaction::Quit,
            _ => {}
        }
    }
    Reaction::Redraw
}
