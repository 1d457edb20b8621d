//! Pictures, and the bytes that take a viewer's terminal from one to the next.

use std::io;
use std::sync::{Arc, OnceLock, Weak};

use crossterm::cursor::{Hide, MoveTo, Show};
use crossterm::queue;
use crossterm::terminal::{Clear, ClearType};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use crate::tui::FrameInfo;

/// The other screen, no cursor, no wrapping, and reports of clicks but not of every movement.
pub const ENTER_SCREEN: &str = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?1000h\x1b[?1006h";
pub const LEAVE_SCREEN: &str = "\x1b[?1006l\x1b[?1000l\x1b[?7h\x1b[0m\x1b[?1049l\x1b[?25h";

/// A band of the screen. Viewers who see the same thing share one.
pub struct Picture {
    cells: Buffer,
    pub frame_info: FrameInfo,
    /// The patch from the picture that the first viewer had before, which most others had too.
    usual_patch: OnceLock<(Weak<Picture>, Vec<u8>)>,
}

impl Picture {
    pub fn new(area: Rect, paint: impl FnOnce(&mut Buffer) -> FrameInfo) -> Arc<Picture> {
        let mut cells = Buffer::empty(area);
        let frame_info = paint(&mut cells);
        Arc::new(Picture { cells, frame_info, usual_patch: OnceLock::new() })
    }

    pub fn area(&self) -> Rect {
        self.cells.area
    }

    fn patch_from(&self, before: &Arc<Picture>, bytes: &mut Vec<u8>) -> io::Result<()> {
        let start = bytes.len();
        match self.usual_patch.get() {
            Some((from, patch)) if from.as_ptr() == Arc::as_ptr(before) => bytes.extend(patch),
            _ => {
                patch(&before.cells, &self.cells, bytes)?;
                self.usual_patch.get_or_init(|| (Arc::downgrade(before), bytes[start..].to_vec()));
            }
        }
        Ok(())
    }
}

fn patch(before: &Buffer, after: &Buffer, bytes: &mut Vec<u8>) -> io::Result<()> {
    let mut changes = before.diff_iter(after).peekable();
    if changes.peek().is_none() { Ok(()) } else { CrosstermBackend::new(bytes).draw(changes) }
}

/// What one viewer's terminal shows.
#[derive(Default)]
pub struct Display {
    shown: Vec<Arc<Picture>>,
    cursor: Option<Position>,
}

impl Display {
    /// After a resize, or when its user asks for a repaint, a terminal may show anything.
    pub fn forget(&mut self) {
        self.shown.clear();
    }

    /// The bytes must all be sent: the next ones build on them.
    pub fn update(&mut self, pictures: Vec<Arc<Picture>>) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let area = |picture: &Arc<Picture>| picture.area();
        if self.shown.iter().map(area).eq(pictures.iter().map(area)) {
            let mut pairs = self.shown.iter().zip(&pictures).filter(|(before, after)| !Arc::ptr_eq(before, after));
            pairs.try_for_each(|(before, after)| after.patch_from(before, &mut bytes))?;
        } else {
            queue!(bytes, Clear(ClearType::All))?;
            pictures.iter().try_for_each(|picture| patch(&Buffer::empty(area(picture)), &picture.cells, &mut bytes))?;
        }
        let cursor = pictures.iter().find_map(|picture| picture.frame_info.cursor);
        match cursor {
            _ if bytes.is_empty() && cursor == self.cursor => {}
            Some(Position { x, y }) => queue!(bytes, MoveTo(x, y), Show)?,
            None if self.cursor.is_some() => queue!(bytes, Hide)?,
            None => {}
        }
        (self.shown, self.cursor) = (pictures, cursor);
        Ok(bytes)
    }
}
