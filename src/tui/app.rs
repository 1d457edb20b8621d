//! The whole screen as a state machine: input goes in, frames come out.

use std::path::Path;
use std::time::Instant;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;

use super::catalogue::Catalogue;
use super::files::{self, NotSaved};
use super::keys::{self, Direction, Intent};
use super::layout::split_bottom;
use super::menu::{Choice, Item, Menu};
use super::panes::{Stage, status};
use super::player::Player;
use super::prompt::{Prompt, Purpose};
use super::selection::Selection;
use super::surface::{Imprint, Surface, Target, centred, wrapped};
use super::theme::Theme;
use super::{Glyphs, help, offers};
use crate::engine::Command;
use crate::lesson::save::IfExists;
use crate::lesson::{Diagnostic, Lesson, Overrides};
use crate::model::words::{self, Mistake};

/// What lies over the screen and takes the keys.
enum Overlay {
    Menu(Menu),
    Prompt(Prompt),
    Help { scroll: usize },
    Mistake { text: String, scroll: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reaction {
    None,
    Redraw,
    Quit,
}

pub struct App {
    theme: Theme,
    overrides: Overrides,
    catalogue: Catalogue,
    /// With none, the catalogue is on screen.
    player: Option<Player>,
    overlay: Option<Overlay>,
    /// Takes the place of the key hints until the next key.
    notice: Option<String>,
    history: Vec<String>,
    imprint: Imprint,
}

impl App {
    pub fn new(lesson: Option<Lesson>, overrides: Overrides, theme: Theme) -> App {
        let (catalogue, player) = (Catalogue::new(), lesson.map(Player::new));
        App {
            theme,
            overrides,
            catalogue,
            player,
            overlay: None,
            notice: None,
            history: Vec::new(),
            imprint: Imprint::default(),
        }
    }

    pub fn handle(&mut self, event: Event, now: Instant) -> Reaction {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.on_key(key, now),
            Event::Mouse(mouse) => self.on_mouse(mouse, now),
            Event::Resize(..) => Reaction::Redraw,
            _ => Reaction::None,
        }
    }

    pub fn tick(&mut self, now: Instant) {
        if let Some(player) = &mut self.player {
            player.tick(now);
        }
    }

    /// `None` while nothing moves.
    pub fn next_frame(&self, now: Instant) -> Option<Instant> {
        self.player.as_ref()?.next_frame(now)
    }

    /// The file of the lesson on screen.
    pub fn file(&self) -> Option<&Path> {
        self.player.as_ref()?.lesson.source.path.as_deref()
    }

    /// If the file has a mistake, its last good version stays on screen.
    pub fn reload(&mut self) {
        let (Some(path), Some(player)) = (self.file(), &self.player) else { return };
        match files::open(path, self.overrides) {
            Ok((lesson, failures)) => {
                if lesson.source.text != player.lesson.source.text {
                    self.player = Some(player.reloaded(lesson));
                    (self.overlay, self.notice) = (None, Some("The file has changed, and was reloaded.".into()));
                }
                self.overlay.take_if(|overlay| matches!(overlay, Overlay::Mistake { .. }));
                failures.first().inspect(|failure| self.show_mistake(failure));
            }
            Err(mistake) => self.show_mistake(&mistake),
        }
    }

    fn show_mistake(&mut self, mistake: &Diagnostic) {
        self.cover_with(Overlay::Mistake { text: mistake.to_string(), scroll: 0 });
    }

    fn cover_with(&mut self, overlay: Overlay) {
        self.overlay = Some(overlay);
        if let Some(player) = &mut self.player {
            player.playback.pause();
        }
    }

    fn on_key(&mut self, key: KeyEvent, now: Instant) -> Reaction {
        if key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL {
            return Reaction::Quit;
        }
        self.notice = None;
        match (self.overlay.take(), keys::intent(key.code)) {
            (Some(Overlay::Prompt(prompt)), _) => self.on_prompt_key(prompt, key),
            (_, Some(Intent::Quit)) => return Reaction::Quit,
            (Some(Overlay::Menu(menu)), _) => self.on_menu_key(menu, key.code),
            (Some(mut page), Some(Intent::Select(way))) => {
                if let Overlay::Help { scroll } | Overlay::Mistake { scroll, .. } = &mut page {
                    *scroll = way.nudge(*scroll, self.imprint.most_scroll);
                }
                self.overlay = Some(page);
            }
            (None, Some(intent)) => self.obey(intent, now),
            _ => {}
        }
        Reaction::Redraw
    }

    fn obey(&mut self, intent: Intent, now: Instant) {
        match (intent, &mut self.player) {
            (Intent::Help, _) => self.cover_with(Overlay::Help { scroll: 0 }),
            (Intent::Open, _) => self.ask(Purpose::Open, String::new()),
            (Intent::Continue | Intent::PlayOrPause, None) => {
                self.player = Some(Player::new(self.catalogue.chosen().clone()))
            }
            (_, None) => self.catalogue.obey(intent),
            (Intent::Catalogue | Intent::NextLesson, Some(player)) => {
                let is_built_in = self.catalogue.point_at(&player.lesson);
                self.player = None;
                if is_built_in && intent == Intent::NextLesson {
                    self.catalogue.obey(Intent::Select(Direction::Forward));
                    self.obey(Intent::Continue, now);
                }
            }
            (Intent::Continue, Some(player)) if player.outlook.selection.is_some_and(Selection::has_menu) => {
                self.open_menu()
            }
            (Intent::Menu, _) => self.open_menu(),
            (Intent::Prompt, _) => self.ask(Purpose::Act, String::new()),
            (Intent::Save, Some(player)) => {
                let name = files::free_name(&player.lesson);
                self.ask(Purpose::Save, name);
            }
            (Intent::Branches, Some(player)) => {
                let menu = offers::branches(&player.timeline);
                self.cover_with(Overlay::Menu(menu));
            }
            (_, Some(player)) => self.notice = player.obey(intent, &self.imprint, now).map(str::to_string),
        }
    }

    fn ask(&mut self, purpose: Purpose, text: String) {
        let engine = self.player.as_ref().map(|player| player.timeline.engine());
        self.cover_with(Overlay::Prompt(Prompt::new(purpose, text, engine)));
    }

    fn open_menu(&mut self) {
        let Some(player) = &self.player else { return };
        let stage = Stage::new(&player.lesson, &player.timeline, player.outlook, 0.0);
        self.cover_with(Overlay::Menu(offers::menu(&stage, player.outlook.selection)));
    }

    fn on_menu_key(&mut self, mut menu: Menu, key: KeyCode) {
        match (key, keys::intent(key)) {
            (KeyCode::Esc | KeyCode::Left | KeyCode::Backspace, _) => return self.choose(Choice::Cancel),
            (KeyCode::Enter | KeyCode::Right | KeyCode::Char(' '), _) => {
                return self.choose(menu.items.swap_remove(menu.cursor).choice);
            }
            (KeyCode::Char(letter), _) => menu.jump_to(letter),
            (_, Some(Intent::Select(way) | Intent::Focus(way))) => {
                menu.cursor = way.cycle(Some(menu.cursor), menu.items.len()).unwrap_or(0)
            }
            _ => {}
        }
        self.overlay = Some(Overlay::Menu(menu));
    }

    fn choose(&mut self, choice: Choice) {
        let Some(player) = &mut self.player else { return };
        player.outlook.selection.take_if(|selection| selection.has_menu() && !matches!(choice, Choice::Submenu(_)));
        match choice {
            Choice::Act(command) => self.notice = player.act(command).err().map(|mistake| mistake.to_string()),
            Choice::Type(text) => self.ask(Purpose::Act, text),
            Choice::Submenu(menu) => self.overlay = Some(Overlay::Menu(menu)),
            Choice::MenuOf(selection) => {
                player.outlook.selection = Some(selection);
                self.open_menu();
            }
            Choice::FilterLog(process) => {
                player.outlook.filter = (player.outlook.filter != Some(process)).then_some(process)
            }
            Choice::Branch(branch) => player.switch_to(branch),
            Choice::Replace(path) => {
                _ = self.save(&path, IfExists::Replace).map_err(|mistake| self.show_mistake(&mistake.into()))
            }
            Choice::Cancel => {}
        }
    }

    fn on_prompt_key(&mut self, mut prompt: Prompt, key: KeyEvent) {
        match key.code {
            KeyCode::Esc => return,
            KeyCode::Enter if prompt.text().is_empty() => return,
            KeyCode::Enter => match self.submit(prompt.purpose, prompt.text()) {
                Ok(()) => return,
                Err(mistake) => prompt.error = Some(mistake),
            },
            _ => prompt.edit(key, &self.history, self.player.as_ref().map(|player| player.timeline.engine())),
        }
        self.overlay = Some(Overlay::Prompt(prompt));
    }

    fn submit(&mut self, purpose: Purpose, text: &str) -> Result<(), Mistake> {
        match (purpose, &mut self.player) {
            (Purpose::Act, Some(player)) => {
                self.history.retain(|earlier| earlier != text);
                self.history.push(text.to_string());
                player.act(Command::parse(text, &player.lesson.setup)?)?;
            }
            (Purpose::Save, _) => self.save(&files::path(text), IfExists::Refuse)?,
            _ => match files::open(&files::path(text), Overrides::default()) {
                Ok((lesson, _)) => (self.player, self.overrides) = (Some(Player::new(lesson)), Overrides::default()),
                Err(mistake) => self.show_mistake(&mistake),
            },
        }
        Ok(())
    }

    fn save(&mut self, path: &Path, if_exists: IfExists) -> Result<(), Mistake> {
        let Some(player) = &self.player else { return Ok(()) };
        let name = words::clean_line(&path.display().to_string());
        match files::save(player, path, if_exists) {
            Ok(()) => self.notice = Some(format!("Saved {name}: open it with o, or `jeton play`.")),
            Err(NotSaved::Failed(mistake)) => return Err(mistake),
            Err(NotSaved::Exists) => {
                let keep = Item::new("keep it", "save nothing", Choice::Cancel);
                let replace = Item::new("replace it", "what it holds now is lost", Choice::Replace(path.to_owned()));
                self.cover_with(Overlay::Menu(Menu::new(format!("{name} already exists"), vec![keep, replace])));
            }
        }
        Ok(())
    }

    fn on_mouse(&mut self, mouse: MouseEvent, now: Instant) -> Reaction {
        let targets: Vec<Target> = self.imprint.under(Position::new(mouse.column, mouse.row)).collect();
        let key = match mouse.kind {
            MouseEventKind::Down(MouseButton::Left | MouseButton::Right) => None,
            MouseEventKind::ScrollUp => Some(KeyCode::Up),
            MouseEventKind::ScrollDown => Some(KeyCode::Down),
            _ => return Reaction::None,
        };
        if let (None, Some(player), Some(&Target::Pane(pane))) = (&self.overlay, &mut self.player, targets.last()) {
            player.focus_on(pane);
        }
        match key {
            Some(key) => _ = self.on_key(key.into(), now),
            None => self.on_click(targets.first().copied(), now),
        }
        Reaction::Redraw
    }

    fn on_click(&mut self, target: Option<Target>, now: Instant) {
        self.notice = None;
        match (self.overlay.take(), &mut self.player, target) {
            (Some(Overlay::Menu(mut menu)), _, Some(Target::Row(row))) => {
                self.choose(menu.items.swap_remove(row).choice)
            }
            (Some(Overlay::Menu(_)), ..) => self.choose(Choice::Cancel),
            (Some(Overlay::Prompt(prompt)), ..) => self.overlay = Some(Overlay::Prompt(prompt)),
            (Some(_), ..) | (None, None, None | Some(Target::Pane(_) | Target::Thing(_))) => {}
            (None, None, Some(Target::Row(row))) if row == self.catalogue.cursor => self.obey(Intent::Continue, now),
            (None, None, Some(Target::Row(row))) => self.catalogue.cursor = row,
            (None, Some(_), Some(Target::Thing(thing))) if thing.has_menu() => self.choose(Choice::MenuOf(thing)),
            (None, Some(player), Some(Target::Thing(record))) => player.outlook.selection = Some(record),
            (None, Some(player), _) => player.outlook.selection = None,
        }
    }

    pub fn draw(&mut self, frame: &mut Frame, now: Instant) {
        let area = frame.area();
        let mut surface = Surface { buffer: frame.buffer_mut(), theme: self.theme, imprint: Imprint::default() };
        let (screen, last_row) = split_bottom(area, 1);
        if area.width < LEAST_SIZE.0 || area.height < LEAST_SIZE.1 {
            surface.page(
                area,
                wrapped("Too small: enlarge the window, or press q.", area.width, self.theme.strong),
                0,
                "",
            );
        } else {
            self.draw_screen(screen, &mut surface, now);
            match &self.notice {
                Some(notice) => surface.line(last_row, 0, Line::styled(format!(" {notice}"), self.theme.accent.bold())),
                None => status::hints(&self.hints(), last_row, &mut surface),
            }
        }
        self.imprint = surface.imprint;
        if self.theme.glyphs == Glyphs::Ascii {
            for cell in &mut frame.buffer_mut().content {
                cell.set_symbol(&Glyphs::Ascii.text(cell.symbol()).into_owned());
            }
        }
        self.imprint.cursor.inspect(|&cursor| frame.set_cursor_position(cursor));
    }

    fn draw_screen(&self, screen: Rect, surface: &mut Surface, now: Instant) {
        match &self.player {
            Some(player) => player.draw(screen, surface, now),
            None => self.catalogue.draw(screen, surface),
        }
        let width = screen.width.min(MOST_PAGE_WIDTH);
        let (title, lines, scroll) = match &self.overlay {
            None => return,
            Some(Overlay::Menu(menu)) => return menu.draw(screen, surface),
            Some(Overlay::Prompt(prompt)) => return prompt.draw(screen, surface),
            Some(Overlay::Help { scroll }) => ("Keys", help::lines(width - 4, self.theme), scroll),
            Some(Overlay::Mistake { text, scroll }) => {
                ("A mistake in the file", wrapped(text, width - 4, self.theme.strong), scroll)
            }
        };
        let inside = surface.popup(centred(screen, width.into(), lines.len() + 2), title);
        surface.imprint.most_scroll = surface.page(inside, lines, *scroll, "↓");
    }

    fn hints(&self) -> Vec<(&'static str, &'static str)> {
        match (&self.overlay, &self.player) {
            (Some(Overlay::Menu(_)), _) => vec![("↑↓", "choose"), ("enter", "do it"), ("esc", "close")],
            (Some(Overlay::Prompt(prompt)), _) if prompt.purpose == Purpose::Act => {
                vec![("enter", "do it"), ("tab", "complete"), ("↑↓", "history"), ("esc", "close")]
            }
            (Some(Overlay::Prompt(_)), _) => vec![("enter", "confirm"), ("tab", "complete"), ("esc", "close")],
            (Some(_), _) => vec![("esc", "close"), ("q", "quit")],
            (None, None) => vec![
                ("↑↓", "choose"),
                ("←→", "chapter"),
                ("enter", "open"),
                ("o", "open a file"),
                ("q", "quit"),
                ("?", "help"),
            ],
            (None, Some(player)) => status::player_hints(player),
        }
    }
}

const LEAST_SIZE: (u16, u16) = (24, 8);
const MOST_PAGE_WIDTH: u16 = 80;
