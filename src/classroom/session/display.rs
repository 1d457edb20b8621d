//! Pictures, and the bytes that take a viewer's screen from one to the next.

use std::io;
use std::sync::{Arc, OnceLock, Weak};

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use crate::tui::FrameInfo;

/// How a kind of client is told which cells have changed.
#[derive(Clone, Copy)]
pub struct Encoding {
    /// No two kinds have the same, since a picture keeps a patch for each.
    pub slot: usize,
    pub patch: fn(before: &Buffer, after: &Buffer, bytes: &mut Vec<u8>) -> io::Result<()>,
}

/// A band of the screen. Viewers who see the same thing share one.
pub struct Picture {
    cells: Buffer,
    pub frame_info: FrameInfo,
    /// The patch from the picture that the first viewer had before, which most others had too.
    usual_patches: [OnceLock<(Weak<Picture>, Vec<u8>)>; 2],
}

impl Picture {
    pub fn new(area: Rect, paint: impl FnOnce(&mut Buffer) -> FrameInfo) -> Arc<Picture> {
        let mut cells = Buffer::empty(area);
        let frame_info = paint(&mut cells);
        Arc::new(Picture { cells, frame_info, usual_patches: Default::default() })
    }

    pub fn area(&self) -> Rect {
        self.cells.area
    }

    fn patch_from(&self, before: &Arc<Picture>, encoding: Encoding, bytes: &mut Vec<u8>) -> io::Result<()> {
        let (start, usual) = (bytes.len(), &self.usual_patches[encoding.slot]);
        match usual.get() {
            Some((from, patch)) if from.as_ptr() == Arc::as_ptr(before) => bytes.extend(patch),
            _ => {
                (encoding.patch)(&before.cells, &self.cells, bytes)?;
                usual.get_or_init(|| (Arc::downgrade(before), bytes[start..].to_vec()));
            }
        }
        Ok(())
    }
}

/// What one viewer's screen shows.
pub struct Display {
    encoding: Encoding,
    shown: Vec<Arc<Picture>>,
}

/// It must be sent: the next one builds on it.
pub struct Update {
    /// Whether the patch starts from an empty screen.
    pub is_fresh: bool,
    pub patch: Vec<u8>,
    pictures: Vec<Arc<Picture>>,
}

impl Update {
    pub fn frame_infos(&self) -> impl Iterator<Item = &FrameInfo> {
        self.pictures.iter().map(|picture| &picture.frame_info)
    }

    pub fn cursor(&self) -> Option<Position> {
        self.frame_infos().find_map(|frame_info| frame_info.cursor)
    }
}

impl Display {
    pub fn new(encoding: Encoding) -> Display {
        Display { encoding, shown: Vec::new() }
    }

    /// After a resize, or when its user asks for a repaint, a screen may show anything.
    pub fn forget(&mut self) {
        self.shown.clear();
    }

    pub fn update(&mut self, pictures: Vec<Arc<Picture>>) -> io::Result<Update> {
        let (mut patch, area) = (Vec::new(), |picture: &Arc<Picture>| picture.area());
        let is_fresh = !self.shown.iter().map(area).eq(pictures.iter().map(area));
        for (place, after) in pictures.iter().enumerate() {
            match self.shown.get(place).filter(|_| !is_fresh) {
                Some(before) if Arc::ptr_eq(before, after) => {}
                Some(before) => after.patch_from(before, self.encoding, &mut patch)?,
                None => (self.encoding.patch)(&Buffer::empty(area(after)), &after.cells, &mut patch)?,
            }
        }
        self.shown.clone_from(&pictures);
        Ok(Update { is_fresh, patch, pictures })
    }
}
