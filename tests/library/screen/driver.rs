//! Keys go in, and the text of the screen comes out.

use std::path::Path;
use std::time::{Duration, Instant};

use itertools::Itertools;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::{Buffer, Cell};

use crate::support;
use jeton::lesson::library::catalogue;
use jeton::lesson::{Lesson, Overrides};
use jeton::tui::{App, Console, Disk, Event, Glyphs, Key, KeyCode, Mouse, Opening, Reaction, Theme};

/// The app on a terminal of 80×24, with a clock that moves only when told to.
pub struct Screen {
    pub app: App,
    pub has_quit: bool,
    terminal: Terminal<TestBackend>,
    now: Instant,
}

impl Screen {
    pub fn new(lesson: Option<Lesson>, theme: Theme) -> Screen {
        let opening = lesson.map_or(Opening::Course, |lesson| Opening::Lesson(Box::new(lesson)));
        Screen::of_app(App::new(opening, Some(Disk::new(Overrides::default(), None)), theme))
    }

    pub fn of_app(app: App) -> Screen {
        let terminal = Terminal::new(TestBackend::new(80, 24));
        let mut screen = Screen { app, has_quit: false, terminal: terminal.unwrap(), now: Instant::now() };
        screen.draw();
        screen
    }

    pub fn catalogue() -> Screen {
        Screen::new(None, Theme::coloured(Glyphs::Unicode))
    }

    pub fn of(lesson: Lesson) -> Screen {
        Screen::new(Some(lesson), Theme::coloured(Glyphs::Unicode))
    }

    /// As `jeton play NAME`.
    pub fn play(name: impl AsRef<Path>) -> Screen {
        Screen::of(catalogue::find(name.as_ref(), None).unwrap())
    }

    pub fn sandbox(algorithm: &str, processes: u16) -> Screen {
        Screen::of(catalogue::find(Path::new(algorithm), Some(processes)).unwrap())
    }

    pub fn of_text(lesson: &str) -> Screen {
        Screen::of(support::lesson(lesson))
    }

    pub fn draw(&mut self) -> &mut Screen {
        self.terminal.draw(|frame| Console::frame(&mut self.app, frame, self.now)).unwrap();
        self
    }

    pub fn send(&mut self, event: Event) -> &mut Screen {
        self.has_quit |= self.app.handle(event, self.now) == Reaction::Quit;
        while self.app.is_jumping() {
            self.app.tick(self.now);
        }
        self.draw()
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Screen {
        self.terminal.backend_mut().resize(columns, rows);
        self.send(Event::Resize)
    }

    /// Keys by name, with spaces between: `"enter*3 left f esc"`.
    pub fn press(&mut self, keys: &str) -> &mut Screen {
        for word in keys.split_whitespace() {
            let (name, times) = word.split_once('*').map_or((word, 1), |(name, times)| (name, times.parse().unwrap()));
            (0..times).for_each(|_| _ = self.send(Event::Key(key(name))));
        }
        self
    }

    pub fn write(&mut self, text: &str) -> &mut Screen {
        for letter in text.chars() {
            self.app.handle(Event::Key(KeyCode::Char(letter).into()), self.now);
        }
        self.draw()
    }

    /// Types an action at the prompt.
    pub fn act(&mut self, action: &str) -> &mut Screen {
        self.press(":").write(action).press("enter")
    }

    pub fn mouse(&mut self, kind: Mouse, column: u16, row: u16) -> &mut Screen {
        self.send(Event::Mouse(kind, (column, row).into()))
    }

    /// Clicks on the first place that shows this text.
    #[track_caller]
    pub fn click(&mut self, text: &str) -> &mut Screen {
        let (column, row) = self.find(text);
        self.mouse(Mouse::Click, column, row)
    }

    /// Lets time pass, and draws the frames that the app asks for meanwhile.
    pub fn wait(&mut self, time: Duration) -> &mut Screen {
        let end = self.now + time;
        while let Some(next) = self.app.next_frame(self.now).filter(|&next| next <= end) {
            self.now = next;
            self.app.tick(next);
        }
        self.now = end;
        self.draw()
    }

    pub fn await_search(&mut self) -> &mut Screen {
        while self.app.is_searching() {
            std::thread::sleep(Duration::from_millis(2));
            self.wait(Duration::from_millis(50));
        }
        self
    }

    pub fn is_idle(&self) -> bool {
        self.app.next_frame(self.now).is_none()
    }

    pub fn buffer(&self) -> &Buffer {
        self.terminal.backend().buffer()
    }

    pub fn rows(&self) -> Vec<String> {
        let rows = self.buffer().content.chunks(self.buffer().area.width.max(1).into());
        rows.map(|row| row.iter().map(Cell::symbol).collect::<String>().trim_end().to_string()).collect()
    }

    pub fn text(&self) -> String {
        self.rows().join("\n")
    }

    /// The column and row at which the text first stands.
    #[track_caller]
    pub fn find(&self, text: &str) -> (u16, u16) {
        let place = |(row, line): (u16, &String)| Some((line[..line.find(text)?].chars().count() as u16, row));
        let found = (0..).zip(&self.rows()).find_map(place);
        found.unwrap_or_else(|| panic!("no `{text}` in:\n{}", self.text()))
    }

    /// The rows inside the frame whose title starts so.
    #[track_caller]
    pub fn pane_rows(&self, title: &str) -> Vec<String> {
        let text = self.text();
        let corner = ["┌", "┏", "╭"].map(|corner| format!("{corner} {title}"));
        let (left, top) = self.find(corner.iter().find(|corner| text.contains(*corner)).unwrap_or(&corner[0]));
        let at = |x, y| self.buffer()[(x, y)].symbol();
        let right = (left..).find(|&x| "┐┓╮".contains(at(x, top))).unwrap();
        let rows = (top + 1..).take_while(|&y| !"└┗╰".contains(at(left, y)));
        rows.map(|y| (left + 1..right).map(|x| at(x, y)).collect()).collect()
    }

    /// The words inside that frame, with one space between them.
    #[track_caller]
    pub fn pane(&self, title: &str) -> String {
        flowed(&self.pane_rows(title).join(" "))
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Screen {
        self.find(text);
        self
    }

    #[track_caller]
    pub fn shows_in(&mut self, pane: &str, words: &str) -> &mut Screen {
        assert!(self.pane(pane).contains(&flowed(words)), "no `{words}` in {pane}:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, text: &str) -> &mut Screen {
        assert!(!self.text().contains(text), "`{text}` is in:\n{}", self.text());
        self
    }
}

pub fn flowed(text: &str) -> String {
    text.split_whitespace().join(" ")
}

pub fn key(name: &str) -> Key {
    name.parse().unwrap_or_else(|()| panic!("no key is called `{name}`"))
}
