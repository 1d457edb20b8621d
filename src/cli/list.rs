//! `jeton list`

use std::io::{self, Write};

use clap::Args;
use clap::builder::PossibleValuesParser;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Status, printed};
use crate::algorithms;
use crate::grade::Lab;
use crate::lesson::library::catalogue;
use crate::lesson::library::catalogue::Listing;
use crate::lesson::{Diagnostic, Lesson};
use crate::model::{OptionKind, OptionSpec, ProblemSpec};
use crate::problems;

#[derive(Args)]
pub struct List {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

type Lessons = Vec<(Listing, Lesson)>;

impl List {
    pub(super) fn execute(self) -> Result<Status, Diagnostic> {
        let open = |listing: Listing| listing.open().map(|lesson| (listing, lesson));
        let lessons: Lessons = catalogue::listings().into_iter().map(open).try_collect()?;
        let sandboxes: Vec<Lesson> =
            algorithms::all().map(|entry| catalogue::sandbox(entry.spec, None)).try_collect()?;
        let labs: Vec<Lab> = Lab::ids().map(|id| Lab::find(id.as_ref())).try_collect()?;
        let mut out = io::BufWriter::new(io::stdout());
        let written = if self.json {
            writeln!(out, "{:#}", as_json(&lessons, &labs, &sandboxes))
        } else {
            write_lessons(&mut out, &lessons)
                .and_then(|()| write_labs(&mut out, &labs))
                .and_then(|()| write_algorithms(&mut out, &sandboxes))
                .and_then(|()| write_problems(&mut out))
        };
        printed(written.and_then(|()| out.flush())).map(|()| Status::Fine)
    }
}

/// Offers the built-in ids wherever a lesson or an algorithm is asked for. For completion only:
/// it would refuse a path.
pub(super) fn with_ids(command: clap::Command) -> clap::Command {
    let algorithms = || algorithms::all().map(|entry| entry.spec.id);
    let lessons = || catalogue::listings().into_iter().map(|listing| listing.id).chain(algorithms());
    let with_values = command.mut_args(|argument| match argument.get_id().as_str() {
        "lesson" => argument.value_parser(PossibleValuesParser::new(lessons())),
        "lab" => argument.value_parser(PossibleValuesParser::new(Lab::ids())),
        "algorithm" => argument.value_parser(PossibleValuesParser::new(algorithms())),
        "problem" => argument.value_parser(PossibleValuesParser::new(problems::all().map(|one| one.name))),
        _ => argument,
    });
    with_values.mut_subcommands(with_ids)
}

fn write_lessons(out: &mut impl Write, lessons: &Lessons) -> io::Result<()> {
    let width = lessons.iter().map(|(listing, _)| listing.id.len()).max().unwrap_or(0);
    writeln!(out, "LESSONS: open one with `jeton play ID`")?;
    for chapter in lessons.chunk_by(|a, b| a.0.chapter == b.0.chapter) {
        writeln!(out, "\n{}", chapter[0].0.chapter)?;
        for (listing, lesson) in chapter {
            writeln!(out, "  {:width$}  {}", listing.id, lesson.title)?;
        }
    }
    Ok(())
}

fn write_labs(out: &mut impl Write, labs: &[Lab]) -> io::Result<()> {
    let width = labs.iter().map(|lab| lab.source.name.len()).max().unwrap_or(0);
    writeln!(out, "\nLABS: start one with `jeton new lab ID DIR`\n")?;
    labs.iter().try_for_each(|lab| writeln!(out, "  {:width$}  {}", lab.source.name, lab.title))
}

fn write_algorithms(out: &mut impl Write, sandboxes: &[Lesson]) -> io::Result<()> {
    writeln!(out, "\nALGORITHMS: open a sandbox with `jeton play ID --processes N`")?;
    for sandbox in sandboxes {
        let (spec, profile) = (sandbox.setup.spec, &sandbox.setup.profile);
        writeln!(out, "\n{}\n  {}", spec.id, spec.summary)?;
        let messages = spec.messages.iter().map(|message| match message.fields {
            [] => message.kind.to_string(),
            fields => format!("{}({})", message.kind, fields.join(", ")),
        });
        let facts = [
            ("promises", sandbox.judged.iter().join(", ")),
            ("needs", if profile.needs_fifo { "FIFO channels" } else { "" }.to_string()),
            ("costs", profile.cost.to_string()),
            ("messages", messages.collect_vec().join(", ")),
            ("timers", spec.timers.iter().map(|timer| timer.name).join(", ")),
        ];
        let options =
            spec.options.iter().map(|o| ("option", format!("{}: {} ({})", o.name, o.about, o.kind.describe())));
        write_facts(out, facts.into_iter().chain(options))?;
    }
    Ok(())
}

fn write_problems(out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "\nPROBLEMS: write your own algorithm with `jeton new algorithm PROBLEM DIR`")?;
    for problem in problems::all() {
        writeln!(out, "\n{problem}")?;
        let outputs = problem.outputs.iter().map(|output| output.name).chain(problem.free_output.map(|_| "any"));
        let facts = [
            ("actions", problem.operations.iter().map(|operation| operation.form()).join(", ")),
            ("outputs", outputs.collect_vec().join(", ")),
            ("asks for", problem.properties.iter().join(", ")),
        ];
        let options = problem.options.iter().map(|option| ("option", format!("{}: {}", option.name, option.about)));
        write_facts(out, facts.into_iter().chain(options))?;
    }
    Ok(())
}

fn write_facts(out: &mut impl Write, facts: impl Iterator<Item = (&'static str, String)>) -> io::Result<()> {
    facts.filter(|(_, fact)| !fact.is_empty()).try_for_each(|(label, fact)| {
        let label = format!("  {label:10}");
        let layout = textwrap::Options::new(80).initial_indent(&label).subsequent_indent("              ");
        writeln!(out, "{}", textwrap::fill(&fact, layout))
    })
}

fn problem(problem: &ProblemSpec) -> Value {
    json!({
        "id": problem.name,
        "actions": problem.operations.iter().map(|operation| operation.form()).collect_vec(),
        "outputs": problem.outputs.iter().map(|output| output.name).collect_vec(),
        "properties": problem.properties.iter().map(|property| property.name).collect_vec(),
        "options": problem.options.iter().map(option).collect_vec(),
    })
}

fn as_json(lessons: &Lessons, labs: &[Lab], sandboxes: &[Lesson]) -> Value {
    let lessons = lessons.iter().map(|(listing, lesson)| {
        json!({
            "id": listing.id,
            "chapter": listing.chapter,
            "title": lesson.title,
            "summary": lesson.summary,
            "algorithm": lesson.setup.spec.id,
            "not_searched": lesson.scope.skip,
        })
    });
    json!({
        "lessons": lessons.collect_vec(),
        "labs": labs.iter().map(lab).collect_vec(),
        "algorithms": sandboxes.iter().map(algorithm).collect_vec(),
        "problems": problems::all().map(problem).collect_vec(),
    })
}

fn lab(lab: &Lab) -> Value {
    json!({ "id": lab.source.name, "title": lab.title, "summary": lab.summary, "max_score": lab.points() })
}

fn algorithm(sandbox: &Lesson) -> Value {
    let (spec, profile) = (sandbox.setup.spec, &sandbox.setup.profile);
    let messages = spec.messages.iter().map(|message| json!({ "kind": message.kind, "fields": message.fields }));
    let timers = spec.timers.iter().map(|timer| json!({ "name": timer.name, "kind": timer.kind.to_string() }));
    json!({
        "id": spec.id,
        "name": spec.name,
        "summary": spec.summary,
        "problem": spec.problem.to_string(),
        "options": spec.options.iter().map(option).collect_vec(),
        "messages": messages.collect_vec(),
        "timers": timers.collect_vec(),
        "promises": sandbox.judged.iter().map(ToString::to_string).collect_vec(),
        "needs_fifo": profile.needs_fifo,
        "cost": profile.cost,
        "assumes": spec.assumes,
        "source": spec.source,
    })
}

fn option(option: &OptionSpec) -> Value {
    let mut fields = json!({ "name": option.name, "about": option.about, "takes": option.kind.describe() });
    match option.kind {
        OptionKind::Flag { default } => fields["default"] = default.into(),
        OptionKind::Choice(choices) => {
            fields["default"] = choices[0].into();
            fields["choices"] = choices.into();
        }
        OptionKind::Count { default: Some(default), .. } => fields["default"] = default.into(),
        OptionKind::Positive { default } => fields["default"] = default.into(),
        OptionKind::Values { default } => fields["default"] = default.into(),
        _ => {}
    }
    fields
}
