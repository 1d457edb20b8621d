//! What a student starts a lab from: a handout, and a program that runs and does nothing.

use itertools::Itertools;

use super::Lab;
use super::file::Visibility;
use crate::engine::{Author, Setup};
use crate::model::words::Mistake;
use crate::model::{Operation, OptionKind, OptionSpec, OptionValue, ParameterKind, Timing};

pub const LAB_FILE: &str = "lab.toml";

const PYTHON_KIT: &str = include_str!("../../../kits/handout/python.md");
const JAVA_NODE: &str = include_str!("../../../kits/java/jeton/Node.java");
const JAVA_KIT: &str = include_str!("../../../kits/handout/java.md");

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    Python,
    Java,
}

struct Handler {
    python: String,
    java: String,
    about: &'static str,
}

/// The events of every problem, each with its parameters in Python and in Java.
const EVENTS: [(&str, &str, &str, &str); 5] = [
    ("init", "", "", "The run begins."),
    ("round", ", number: int", "int round", "A round begins. All that was sent before has arrived."),
    ("message", ", sender: int, message: jeton.Message", "int sender, Message message", "A message has arrived."),
    ("timeout", ", timer: str", "String timer", "A timer has run out."),
    ("recover", "", "", "This process is back from a crash, with fresh fields."),
];

/// By their names in the protocol.
fn events(setup: &Setup) -> Vec<&'static str> {
    let needs_timers = |event: &str| ["timeout", "recover"].contains(&event);
    match setup.profile.timing {
        Timing::Rounds => {
            let operations =
                setup.operations().filter(|_| setup.author == Author::User).map(|operation| operation.name);
            ["init"].into_iter().chain(operations).chain(["round", "message"]).collect()
        }
        Timing::Asynchronous => {
            let all = setup.spec.problem.starter.handlers.iter().copied();
            let has_timers = !setup.spec.timers.is_empty() || setup.author == Author::User;
            all.filter(|event| has_timers || !needs_timers(event)).collect()
        }
    }
}

fn handlers(setup: &Setup) -> Vec<Handler> {
    let of_operation = |operation: &Operation| {
        let values = operation.parameters.iter().filter(|parameter| !parameter.kind.is_keyed());
        let python = values.clone().map(|value| match value.kind {
            ParameterKind::Json => format!(", {}: object", value.name),
            ParameterKind::Amount | ParameterKind::Recipient => format!(", {}: int", value.name),
            ParameterKind::Neighbours => format!(", {}: list[int]", value.name),
            _ => format!(", {}: str", value.name),
        });
        let mut java = values.map(|value| match value.kind {
            ParameterKind::Word => format!("String {}", value.name),
            ParameterKind::Amount | ParameterKind::Recipient => format!("int {}", value.name),
            ParameterKind::Neighbours => format!("List<Integer> {}", value.name),
            _ => format!("Object {}", value.name),
        });
        (python.collect::<String>(), java.join(", "), operation.handler_doc)
    };
    let handler = |event: &str| {
        let common = EVENTS.iter().find(|(name, ..)| *name == event);
        let (python, java, about) = match common {
            Some(&(_, python, java, about)) => (python.to_string(), java.to_string(), about),
            None => of_operation(
                setup
                    .operations()
                    .chain(setup.spec.problem.notices.iter().copied())
                    .find(|operation| operation.name == event)?,
            ),
        };
        let event = event.replace('-', "_");
        Some(Handler {
            python: format!("on_{event}(self{python})"),
            java: camel_case(&format!("on_{event}({java})")),
            about,
        })
    };
    events(setup).into_iter().filter_map(handler).collect()
}

fn camel_case(snake: &str) -> String {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    snake.split('_').enumerate().map(|(place, word)| if place == 0 { word.into() } else { capitalised(word) }).collect()
}

impl Language {
    pub fn pick<T>(self, python: T, java: T) -> T {
        match self {
            Language::Python => python,
            Language::Java => java,
        }
    }

    pub fn file(self) -> &'static str {
        self.pick("solution.py", "Solution.java")
    }

    pub fn program(self, lab: &Lab) -> String {
        self.skeleton(&lab.sample().setup)
    }

    /// An empty handler for each event.
    pub fn skeleton(self, setup: &Setup) -> String {
        let handlers = handlers(setup).into_iter();
        match self {
            Language::Python => {
                let mut methods =
                    handlers.map(|one| format!("    def {} -> None:\n        \"\"\"{}\"\"\"\n", one.python, one.about));
                let fields = "    def __init__(self) -> None:\n        \"\"\"Give each field its first value.\"\"\"\n";
                format!("import jeton\n\n\nclass Solution(jeton.Node):\n{fields}\n{}", methods.join("\n"))
            }
            Language::Java => {
                let mut methods = handlers.map(|one| {
                    // The kit finds the handler of any other operation by its name.
                    let mark = if JAVA_NODE.contains(&format!("void {}", one.java)) { "    @Override\n" } else { "" };
                    format!("    /** {} */\n{mark}    protected void {} {{\n    }}\n", one.about, one.java)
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
    let names = match lab.tests.iter().flat_map(|test| &test.cases).all(|case| case.lesson.setup.assertions.is_empty())
    {
        true => "The names of your messages and variables are not marked.",
        false => "Tests may read your messages and variables, so keep the names that the task gives.",
    };
    format!(
        "# {title}\n\n{task}\n\n## Mark yourself\n\nWrite your program in `{file}`, and then run:\n\n    {command}\n\n\
         Each lost mark comes with a reason, and with a `jeton play` command that steps through what went wrong.\n\
         {names} Messages to yourself are free.\n\n\
         | Points | Test |\n|---|---|\n{rows}\n\n{kit}",
        title = lab.title,
        file = language.file(),
        command = command(lab, language),
        rows = rows.join("\n"),
    )
}

/// The rows of the kit's table that depend on the lab.
fn kit_rows(lab: &Lab, language: Language) -> String {
    let (setup, spec) = (&lab.sample().setup, lab.sample().setup.spec);
    let is_used = |option: &&OptionSpec| {
        lab.handout.contains(&format!("`{}`", option.name))
            || lab.source.text.contains(&format!("options.{}", option.name))
    };
    let options = spec.options.iter().filter(is_used).map(|OptionSpec { name, kind, .. }| {
        let is_whole = matches!(kind, OptionKind::Process { .. } | OptionKind::Ticks { .. } | OptionKind::Count { .. });
        let call = if is_whole { "optionInt" } else { "option" };
        language.pick(format!("`self.options[\"{name}\"]`"), format!("`{call}(\"{name}\")`"))
    });
    let free = setup.options.iter().filter(|(_, value)| matches!(value, Some(OptionValue::Free(_))));
    let free =
        free.map(|(name, _)| language.pick(format!("`self.options[\"{name}\"]`"), format!("`option(\"{name}\")`")));
    let has_input = setup.roster.iter().any(|process| setup.problem.input(process).is_some());
    let input = has_input.then(|| language.pick("`self.input`", "`input()`").to_string());
    let timers = language.pick(
        "`self.set_timer(\"answer\", ticks)`, `self.cancel_timer(\"answer\")`",
        "`setTimer(\"answer\", ticks)`, `cancelTimer(\"answer\")`",
    );
    let call = spec.problem.outputs.first().map(|output| output.kit_call);
    let call = call.or(spec.problem.free_output.map(|_| "output(\"done\", value)"));
    let result = call.map(|call| language.pick(format!("`self.{call}`"), format!("`{}`", camel_case(call))));
    let rows = [
        ("read the settings", input.into_iter().chain(options).chain(free).join(", ")),
        ("use a timer", if events(setup).contains(&"timeout") { timers } else { "" }.to_string()),
        ("give a result", result.unwrap_or_default()),
    ];
    rows.iter().filter(|(_, calls)| !calls.is_empty()).map(|(aim, calls)| format!("| {aim} | {calls} |")).join("\n")
}
