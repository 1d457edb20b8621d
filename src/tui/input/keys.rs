//! The one table of keys. It also writes the help.

use super::KeyCode::{self, *};
use crate::tui::canvas::Pane;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Back,
    Forward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    PlayOrPause,
    Step(Direction),
    Continue,
    Scene(Direction),
    Round(Direction),
    Extreme(Direction),
    NextOutput,
    NextViolation,
    Speed(Direction),
    Select(Direction),
    Focus(Direction),
    Dismiss,
    Zoom,
    Projector,
    Bring(Pane),
    Figure,
    Tree,
    Seat,
    FilterLog,
    Hide,
    CrashLeader,
    SplitOrHeal,
    Menu,
    Prompt,
    Search,
    Branches,
    BackToScript,
    Hint,
    Explain,
    Save,
    SaveAnswers,
    Export,
    Open,
    NextLesson,
    Catalogue,
    Invite,
    Controls,
    Fork,
    Help,
    Quit,
}

pub struct Binding {
    pub label: &'static str,
    pub help: &'static str,
    keys: &'static [(KeyCode, Intent)],
}

const fn bind(label: &'static str, help: &'static str, keys: &'static [(KeyCode, Intent)]) -> Binding {
    Binding { label, help, keys }
}

impl Intent {
    pub fn needs_disk(self) -> bool {
        matches!(self, Intent::Save | Intent::SaveAnswers | Intent::Export | Intent::Open)
    }

    /// Whether it changes only what is shown of a run.
    pub fn only_looks(self) -> bool {
        use Intent::*;
        matches!(self, Select(_) | Focus(_) | Dismiss | Zoom | Projector | Bring(_) | Figure | Tree | FilterLog)
    }
}

impl Binding {
    pub fn intent(&self) -> Intent {
        self.keys[0].1
    }
}

use Direction::{Back, Forward};

pub const GROUPS: [(&str, &[Binding]); 4] = [
    (
        "Move",
        &[
            bind("space", "play or pause", &[(Char(' '), Intent::PlayOrPause)]),
            bind("← →", "one event back or forward", &[(Left, Intent::Step(Back)), (Right, Intent::Step(Forward))]),
            bind("enter", "continue the lesson", &[(Enter, Intent::Continue)]),
            bind(
                "pgup pgdn",
                "previous or next step",
                &[(PageUp, Intent::Scene(Back)), (PageDown, Intent::Scene(Forward))],
            ),
            bind(
                "[ ]",
                "previous or next round",
                &[(Char('['), Intent::Round(Back)), (Char(']'), Intent::Round(Forward))],
            ),
            bind(
                "home end",
                "go to the start or the end",
                &[(Home, Intent::Extreme(Back)), (End, Intent::Extreme(Forward))],
            ),
            bind("e", "next entry, leader, result", &[(Char('e'), Intent::NextOutput)]),
            bind("v", "next violation", &[(Char('v'), Intent::NextViolation)]),
            bind(
                "- +",
                "slower or faster",
                &[
                    (Char('-'), Intent::Speed(Back)),
                    (Char('+'), Intent::Speed(Forward)),
                    (Char('='), Intent::Speed(Forward)),
                ],
            ),
        ],
    ),
    (
        "Act",
        &[
            bind("f", "menu of actions and faults", &[(Char('f'), Intent::Menu)]),
            bind(":", "type an action", &[(Char(':'), Intent::Prompt)]),
            bind(
                "k |",
                "crash leader, split or heal",
                &[(Char('k'), Intent::CrashLeader), (Char('|'), Intent::SplitOrHeal)],
            ),
            bind("/", "search every schedule", &[(Char('/'), Intent::Search)]),
            bind("backspace", "back to the script", &[(Backspace, Intent::BackToScript)]),
            bind("b", "choose a branch", &[(Char('b'), Intent::Branches)]),
            bind("s o", "save the run, open a file", &[(Char('s'), Intent::Save), (Char('o'), Intent::Open)]),
            bind("a x", "save answers, export run", &[(Char('a'), Intent::SaveAnswers), (Char('x'), Intent::Export)]),
        ],
    ),
    (
        "Look",
        &[
            bind("tab", "next pane", &[(Tab, Intent::Focus(Forward)), (BackTab, Intent::Focus(Back))]),
            bind("↑ ↓", "select or scroll", &[(Up, Intent::Select(Back)), (Down, Intent::Select(Forward))]),
            bind("z", "zoom in on the pane", &[(Char('z'), Intent::Zoom)]),
            bind(". f5", "the view for a projector", &[(Char('.'), Intent::Projector), (F(5), Intent::Projector)]),
            bind(
                "m d",
                "sequence chart, space-time",
                &[(Char('m'), Intent::Bring(Pane::Sequence)), (Char('d'), Intent::Bring(Pane::Diagram))],
            ),
            bind(
                "r p",
                "the rules, the properties",
                &[(Char('r'), Intent::Bring(Pane::Rules)), (Char('p'), Intent::Bring(Pane::Properties))],
            ),
            bind("w", "figure, or values by round", &[(Char('w'), Intent::Figure)]),
            bind("t", "a lieutenant's tree", &[(Char('t'), Intent::Tree)]),
            bind("h", "hide what one cannot know", &[(Char('h'), Intent::Seat)]),
            bind("u", "hide kinds of message", &[(Char('u'), Intent::Hide)]),
            bind("l", "log of one process", &[(Char('l'), Intent::FilterLog)]),
            bind("i", "a challenge's hint", &[(Char('i'), Intent::Hint)]),
            bind("esc", "deselect or close", &[(Esc, Intent::Dismiss)]),
        ],
    ),
    (
        "More",
        &[
            bind("n c", "next lesson, catalogue", &[(Char('n'), Intent::NextLesson), (Char('c'), Intent::Catalogue)]),
            bind("* f3", "look a word up", &[(Char('*'), Intent::Explain), (F(3), Intent::Explain)]),
            bind("?", "this help", &[(Char('?'), Intent::Help), (F(1), Intent::Help)]),
            bind("q ctrl-c", "quit", &[(Char('q'), Intent::Quit)]),
        ],
    ),
];

/// The part that a screen plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Alone,
    Presenter,
    Follower,
    /// A viewer in a private copy.
    Forker,
    /// A viewer who has been handed the controls.
    Controller,
}

const FORK: &[(KeyCode, Intent)] = &[(Char('y'), Intent::Fork), (F(2), Intent::Fork)];
const CONTROLS: &[(KeyCode, Intent)] = &[(Char('g'), Intent::Controls)];

impl Role {
    /// The keys that it has besides those in [`GROUPS`], or in their place.
    pub const fn bindings(self) -> &'static [Binding] {
        const PRESENTER: &[Binding] = &[
            bind("j", "how to join", &[(Char('j'), Intent::Invite)]),
            bind("g", "lend or take the controls", CONTROLS),
            bind("a", "save the polls as CSV", &[(Char('a'), Intent::SaveAnswers)]),
        ];
        match self {
            Role::Alone => &[],
            Role::Presenter => PRESENTER,
            Role::Follower => {
                const { &[bind("y f2", "try it in your own copy", FORK), bind("g", "ask for the controls", CONTROLS)] }
            }
            Role::Forker => const { &[bind("y f2", "rejoin the class", FORK)] },
            Role::Controller => const { &[bind("g", "give the controls back", CONTROLS)] },
        }
    }

    pub fn allows(self, intent: Intent) -> bool {
        match self {
            Role::Follower => intent.only_looks() || matches!(intent, Intent::Help | Intent::Quit),
            Role::Controller => !matches!(intent, Intent::Search | Intent::NextLesson | Intent::Catalogue),
            _ => true,
        }
    }

    /// What the key means, if it is one of the role's own.
    pub fn intent(self, key: KeyCode) -> Option<Intent> {
        meaning(key, self.bindings().iter())
    }
}

pub fn intent(key: KeyCode) -> Option<Intent> {
    meaning(key, GROUPS.iter().flat_map(|(_, bindings)| *bindings))
}

/// Letters count in either case, so that Caps Lock disables nothing.
fn meaning(key: KeyCode, bindings: impl Iterator<Item = &'static Binding>) -> Option<Intent> {
    let key = if let Char(letter) = key { Char(letter.to_ascii_lowercase()) } else { key };
    bindings.flat_map(|binding| binding.keys).find(|(code, _)| *code == key).map(|&(_, intent)| intent)
}

impl Direction {
    /// The neighbour of `place` among `count`, going round. From nowhere, the first or the last.
    pub fn cycle(self, place: Option<usize>, count: usize) -> Option<usize> {
        let last = count.checked_sub(1)?;
        Some(match (self, place) {
            (Forward, Some(place)) if place < last => place + 1,
            (Forward, _) => 0,
            (Back, Some(place @ 1..)) => (place - 1).min(last),
            (Back, _) => last,
        })
    }

    /// The neighbour of `place`, stopping at 0 and at `last`.
    pub fn nudge(self, place: usize, last: usize) -> usize {
        match self {
            Back => place.min(last).saturating_sub(1),
            Forward => (place + 1).min(last),
        }
    }
}
