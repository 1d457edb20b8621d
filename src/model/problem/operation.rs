//! What passes between a process and its application: invocations go in, and outputs come out.

use serde_json::Value;

use crate::model::{Datum, Id, Pid, Stamp, Ticks, words};

/// Where a process's application stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Phase {
    #[default]
    Idle,
    /// For the output that answers its invocation.
    Waiting,
    /// It has been granted something, and owes the problem's closing operation.
    Holding,
}

/// Something that an application can ask of its process. Its name is that of its action, and of a program's event.
#[derive(Debug)]
pub struct Operation {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    /// The phase that it puts the process in, if it changes that.
    pub begins: Option<Phase>,
    /// For the prompt, with P for the process.
    pub about: &'static str,
    /// For a process's menu.
    pub offer: &'static str,
    /// For the handler in a first program.
    pub handler_doc: &'static str,
    /// The event in the log, in a diagram, and in a sentence, present and past. A blank is a parameter's name in
    /// braces, and a part in brackets is left out if a blank in it has no value.
    pub in_log: &'static str,
    pub in_diagram: &'static str,
    pub in_prose: &'static str,
    pub in_past: &'static str,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: &'static str,
    pub kind: ParameterKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// A number or a text, which must be given.
    Value,
    /// A text, which must be given.
    Word,
    /// Any JSON, or a bare word. It may be left out, and so comes last.
    Json,
    /// `KEY=NAME`, in any case. It may be left out.
    Name,
    /// `KEY=N` chooses the event's logical time. It may be left out.
    Stamp,
    /// `KEY=N`, a whole number. It may be left out.
    Count,
    /// A whole number from 1, which must be given.
    Amount,
    /// A neighbour, as in `P->Q`. It comes first.
    Recipient,
    /// One or more neighbours. They come last.
    Neighbours,
}

impl ParameterKind {
    pub fn is_keyed(self) -> bool {
        matches!(self, ParameterKind::Name | ParameterKind::Stamp | ParameterKind::Count)
    }

    pub fn names_processes(self) -> bool {
        matches!(self, ParameterKind::Recipient | ParameterKind::Neighbours)
    }
}

impl Operation {
    pub fn is_closing(&self) -> bool {
        self.begins == Some(Phase::Idle)
    }

    /// Its action, up to where the values begin.
    pub fn opening(&self, process: Pid) -> String {
        let has_arrow = self.parameters.first().is_some_and(|first| first.kind == ParameterKind::Recipient);
        format!("{} {process}{}", self.name, if has_arrow { "->" } else { " " })
    }

    /// How its action is written.
    pub fn form(&self) -> String {
        let parameters = self.parameters.iter().map(|Parameter { name, kind }| match kind {
            ParameterKind::Value | ParameterKind::Word | ParameterKind::Amount => format!(" {}", name.to_uppercase()),
            ParameterKind::Recipient => "->Q".to_string(),
            ParameterKind::Neighbours => " Q..".to_string(),
            ParameterKind::Json => format!(" [{}]", name.to_uppercase()),
            ParameterKind::Name => format!(" [{name}=NAME]"),
            ParameterKind::Stamp | ParameterKind::Count => format!(" [{name}=N]"),
        });
        format!("{} P{}", self.name, parameters.collect::<String>())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Invocation {
    pub operation: &'static Operation,
    /// By parameter, up to the last that is given.
    values: Vec<Datum>,
}

impl Invocation {
    pub fn new(operation: &'static Operation, mut values: Vec<Datum>) -> Invocation {
        while values.pop_if(|last| *last == Datum::Nothing).is_some() {}
        Invocation { operation, values }
    }

    pub fn bare(operation: &'static Operation) -> Invocation {
        Invocation { operation, values: Vec::new() }
    }

    /// The parameters that are given, with their values.
    pub fn arguments(&self) -> impl Iterator<Item = (&'static Parameter, &Datum)> {
        self.operation.parameters.iter().zip(&self.values).filter(|(_, value)| **value != Datum::Nothing)
    }

    pub fn value(&self, parameter: &Parameter) -> Datum {
        self.arguments().find(|(given, _)| *given == parameter).map(|(_, value)| value.clone()).unwrap_or_default()
    }

    /// The other processes that it names.
    pub fn processes(&self) -> impl Iterator<Item = Id> {
        let named = self.arguments().filter(|(parameter, _)| parameter.kind.names_processes());
        named.flat_map(|(_, value)| processes_in(value))
    }

    /// The logical time that was chosen for it.
    pub fn stamp(&self) -> Option<Stamp> {
        let (_, stamp) = self.arguments().find(|(parameter, _)| parameter.kind == ParameterKind::Stamp)?;
        stamp.as_number().map(|stamp| stamp as Stamp)
    }

    /// One of its operation's wordings, with the blanks filled.
    pub fn fill(&self, wording: &str) -> String {
        let blank = |parameter: &Parameter| format!("{{{}}}", parameter.name);
        let lacks_value = |part: &&str| {
            let mut unset = self.operation.parameters.iter().filter(|&one| self.value(one) == Datum::Nothing);
            unset.any(|parameter| part.contains(&blank(parameter)))
        };
        let kept: String = wording.split(['[', ']']).filter(|part| !lacks_value(part)).collect();
        self.arguments().fold(kept, |text, (parameter, value)| match parameter.kind {
            ParameterKind::Neighbours => text.replace(&blank(parameter), &words::processes(processes_in(value))),
            _ => text.replace(&blank(parameter), &value.to_string()),
        })
    }
}

/// A process, or a list of them.
fn processes_in(value: &Datum) -> impl Iterator<Item = Id> {
    let items = if let Datum::List(items) = value { items.as_slice() } else { std::slice::from_ref(value) };
    items.iter().filter_map(Datum::as_process)
}

/// Something that a process can tell its application.
#[derive(Debug)]
pub struct OutputKind {
    pub name: &'static str,
    pub form: OutputForm,
    pub role: OutputRole,
    /// The phase that it puts the process in, if it changes that.
    pub begins: Option<Phase>,
    /// What the process does, in a sentence and in a diagram.
    pub in_log: fn(&Output) -> String,
    pub in_diagram: fn(&Output) -> String,
    /// The call that gives it in the Python kit.
    pub kit_call: &'static str,
}

/// How an output's value stands in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputForm {
    /// `true`.
    Flag,
    /// An id, or null.
    Process,
    /// A number, a text or null.
    Value,
    /// A list of those, each of which is an output.
    Values,
    /// Any JSON.
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputRole {
    Notice,
    /// Diagrams show its value.
    Result,
    /// A result that ends the process's work. A traitor's does not count.
    Decision,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Output {
    pub kind: &'static OutputKind,
    pub value: Datum,
}

impl Output {
    pub fn in_log(&self) -> String {
        (self.kind.in_log)(self)
    }

    pub fn in_diagram(&self) -> String {
        (self.kind.in_diagram)(self)
    }

    pub fn to_json(&self) -> Value {
        match self.kind.form {
            OutputForm::Values => vec![self.value.to_json()].into(),
            _ => self.value.to_json(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Exchange {
    Invocation(Invocation),
    Output(Output),
}

/// An exchange, with where and when it happened.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub time: Ticks,
    pub process: Pid,
    pub exchange: Exchange,
}

impl Outcome {
    pub fn output(&self) -> Option<&Output> {
        if let Exchange::Output(output) = &self.exchange { Some(output) } else { None }
    }

    /// Whether the process begins to hold something here.
    pub fn is_grant(&self) -> bool {
        self.output().is_some_and(|output| output.kind.begins == Some(Phase::Holding))
    }
}
