//! What a student starts a lab from: a handout, and a program that runs and does nothing.

use itertools::Itertools;

use super::Lab;
use super::file::Visibility;
use crate::model::words::Mistake;
use crate::model::{OptionKind, OptionSpec, Problem, Timing};

/// The name of a starter, without its extension. Of several programs in a submission, this one is marked.
pub const SOLUTION: &str = "solution";
pub const LAB_FILE: &str = "lab.toml";

const PYTHON_KIT: &str = include_str!("../../kits/handout/python.md");
const JAVA_KIT: &str = include_str!("../../kits/handout/java.md");

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    Python,
    Java,
}

#[derive(PartialEq)]
struct Handler {
    python: &'static str,
    java: &'static str,
    about: &'static str,
}

const fn handler(python: &'static str, java: &'static str, about: &'static str) -> Handler {
    Handler { python, java, about }
}

const INIT: Handler = handler("on_init(self)", "onInit()", "The run begins.");
const REQUEST: Handler =
    handler("on_request(self)", "onRequest()", "This process wants to enter. Call enter() once it may.");
const RELEASE: Handler = handler("on_release(self)", "onRelease()", "This process has left the critical section.");
const ELECT: Handler = handler("on_elect(self)", "onElect()", "This process is to call an election.");
const START: Handler = handler("on_start(self)", "onStart()", "This process is to begin.");
const BROADCAST: Handler =
    handler("on_broadcast(self, value: str)", "onBroadcast(Object value)", "This process submits a value.");
const ROUND: Handler = handler(
    "on_round(self, number: int)",
    "onRound(int round)",
    "A round begins. All that was sent before has arrived.",
);
const MESSAGE: Handler = handler(
    "on_message(self, sender: int, message: jeton.Message)",
    "onMessage(int sender, Message message)",
    "A message has arrived.",
);
const TIMEOUT: Handler = handler("on_timeout(self, timer: str)", "onTimeout(String timer)", "A timer has run out.");
const RECOVER: Handler =
    handler("on_recover(self)", "onRecover()", "This process is back from a crash, with fresh fields.");

fn handlers(lab: &Lab) -> Vec<Handler> {
    let setup = &lab.sample().setup;
    match setup.spec.problem {
        _ if setup.profile.timing == Timing::Rounds => vec![INIT, ROUND, MESSAGE],
        Problem::MutualExclusion => vec![INIT, REQUEST, MESSAGE, RELEASE],
        Problem::Election if setup.spec.timers.is_empty() => vec![ELECT, MESSAGE],
        Problem::Election => vec![ELECT, MESSAGE, TIMEOUT, RECOVER],
        Problem::AtomicBroadcast => vec![INIT, BROADCAST, MESSAGE],
        _ => vec![INIT, START, MESSAGE, TIMEOUT, RECOVER],
    }
}

impl Language {
    fn pick<T>(self, python: T, java: T) -> T {
        match self {
            Language::Python => python,
            Language::Java => java,
        }
    }

    pub fn file(self) -> &'static str {
        self.pick("solution.py", "Solution.java")
    }

    pub(super) fn program(self, lab: &Lab) -> String {
        let handlers = handlers(lab).into_iter();
        match self {
            Language::Python => {
                let mut methods =
                    handlers.map(|one| format!("    def {} -> None:\n        \"\"\"{}\"\"\"\n", one.python, one.about));
                let fields = "    def __init__(self) -> None:\n        \"\"\"Give each field its first value.\"\"\"\n";
                format!("import jeton\n\n\nclass Solution(jeton.Node):\n{fields}\n{}", methods.join("\n"))
            }
            Language::Java => {
                let mut methods = handlers.map(|one| {
                    format!("    /** {} */\n    @Override\n    protected void {} {{\n    }}\n", one.about, one.java)
                });
                let opening = "import java.util.*;\nimport jeton.*;\n\npublic class Solution extends Node {\n";
                format!(
                    "{opening}    // Declare the fields here, with their first values.\n\n{}}}\n",
                    methods.join("\n")
                )
            }
        }
    }
}

/// The command with which a student marks their own work.
pub fn command(lab: &Lab, language: Language) -> String {
    let name = if lab.source.path.is_some() { LAB_FILE } else { &lab.source.name };
    format!("jeton grade {name} {} --out feedback", language.file())
}

/// The name and the text of each file. A teacher's own lab goes with them, less its hidden tests.
pub fn files(lab: &Lab, language: Language) -> Result<Vec<(&'static str, String)>, Mistake> {
    let mut files = vec![("README.md", handout(lab, language)), (language.file(), language.program(lab))];
    if lab.source.path.is_some() {
        let all_hidden = || Mistake::new("every test of this lab is hidden", "leave one that students can run");
        files.push((LAB_FILE, lab.public_text().ok_or_else(all_hidden)?));
    }
    Ok(files)
}

fn handout(lab: &Lab, language: Language) -> String {
    let task = if lab.handout.trim().is_empty() { &lab.summary } else { lab.handout.trim() };
    let mut rows = lab.tests.iter().map(|test| {
        let secrecy = if test.visibility == Visibility::Visible { "" } else { " (hidden)" };
        format!("| {} | {}{secrecy} |", test.points, test.name.replace('|', "\\|"))
    });
    let kit = language.pick(PYTHON_KIT, JAVA_KIT).replace("{rows}", &kit_rows(lab, language));
    format!(
        "# {title}\n\n{task}\n\n## Mark yourself\n\nWrite your program in `{file}`, and then run:\n\n    {command}\n\n\
         Each lost mark comes with a reason, and with a `jeton play` command that steps through what went wrong.\n\
         The names of your messages and variables are not marked. Messages to yourself are free.\n\n\
         | Points | Test |\n|---|---|\n{rows}\n\n{kit}",
        title = lab.title,
        file = language.file(),
        command = command(lab, language),
        rows = rows.join("\n"),
    )
}

/// The rows of the kit's table that depend on the lab.
fn kit_rows(lab: &Lab, language: Language) -> String {
    let spec = lab.sample().setup.spec;
    let is_used = |option: &&OptionSpec| {
        lab.handout.contains(&format!("`{}`", option.name))
            || lab.source.text.contains(&format!("options.{}", option.name))
    };
    let options = spec.options.iter().filter(is_used).map(|OptionSpec { name, kind, .. }| {
        let is_whole = matches!(kind, OptionKind::Process { .. } | OptionKind::Ticks { .. } | OptionKind::Count { .. });
        let call = if is_whole { "optionInt" } else { "option" };
        language.pick(format!("`self.options[\"{name}\"]`"), format!("`{call}(\"{name}\")`"))
    });
    let has_input = matches!(spec.problem, Problem::Consensus | Problem::Generals | Problem::Commit);
    let input = has_input.then(|| language.pick("`self.input`", "`input()`").to_string());
    let timers = language.pick(
        "`self.set_timer(\"answer\", ticks)`, `self.cancel_timer(\"answer\")`",
        "`setTimer(\"answer\", ticks)`, `cancelTimer(\"answer\")`",
    );
    let result = match spec.problem {
        Problem::Clocks => "",
        Problem::MutualExclusion => language.pick("`self.enter()`", "`enter()`"),
        Problem::Election => language.pick("`self.name_leader(3)`", "`nameLeader(3)`"),
        Problem::AtomicBroadcast => language.pick("`self.deliver(value)`", "`deliver(value)`"),
        Problem::Consensus | Problem::Generals | Problem::Commit => {
            language.pick("`self.decide(value)`", "`decide(value)`")
        }
    };
    let rows = [
        ("read the settings", input.into_iter().chain(options).join(", ")),
        ("use a timer", if handlers(lab).contains(&TIMEOUT) { timers } else { "" }.to_string()),
        ("give a result", result.to_string()),
    ];
    rows.iter().filter(|(_, calls)| !calls.is_empty()).map(|(aim, calls)| format!("| {aim} | {calls} |")).join("\n")
}
