//! Chooses the program to mark among the files of a submission.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::grade::intake::item::{SOLUTION, file_name, has_extension, stem};
use crate::grade::intake::workspace::{Workspace, listed, shown};
use crate::grade::lab::Lab;
use crate::grade::lab::starter::Language;
use crate::model::words;

const MOST_SOURCE_BYTES: u64 = 1 << 20;

pub struct Choice<'a> {
    /// Or a sentence on why there is none.
    pub file: Result<&'a Path, String>,
    /// Why it may be the wrong file, or several students' work.
    pub doubt: Option<String>,
}

struct Program<'a> {
    file: &'a PathBuf,
    /// The name by which another would import it.
    module: String,
    /// An executable has none.
    source: Option<String>,
}

pub fn choose<'a>(lab: &Lab, workspace: &'a Workspace) -> Choice<'a> {
    let all = workspace.files.iter().filter_map(|file| Program::read(lab, workspace, file)).collect_vec();
    let untouched = [String::new(), Language::Python.program(lab), Language::Java.program(lab)];
    let written = narrowed(all.iter().collect(), |one| !untouched.iter().any(|text| one.has_text(text)));
    let best = likeliest(written.clone());
    let files = best.iter().map(|one| one.file).collect_vec();
    let kinds = lab.extensions().iter().map(|extension| format!("a .{extension} file")).join(", ");
    let file = workspace.only(&files, &format!("program ({kinds} or an executable)"));
    match best[..] {
        [] => Choice { file, doubt: None },
        [only] if only.has_text("") => {
            Choice { file: Err(format!("Nothing to mark: {} is empty.", shown(only.file))), doubt: None }
        }
        // The lab's own command says which of the other files it takes.
        [only] if only.is_solution() && lab.language_of(only.file).is_some() => Choice { file, doubt: None },
        [only] => Choice { file, doubt: doubt(only, &written) },
        _ => Choice { doubt: file.clone().err(), file },
    }
}

fn likeliest<'a, 'b>(programs: Vec<&'a Program<'b>>) -> Vec<&'a Program<'b>> {
    let solutions = programs.iter().copied().filter(|one| one.is_solution());
    let outermost = solutions.min_set_by_key(|one| one.file.iter().count());
    let nodes = node_classes(&programs);
    let programs = narrowed(if outermost.is_empty() { programs } else { outermost }, |one| one.source.is_some());
    let programs = narrowed(programs, |one| one.extends(&nodes));
    let imported = imports(&programs);
    narrowed(programs, |one| !imported.contains(one.module.as_str()))
}

/// `Node`, and the classes that descend from it.
fn node_classes<'a>(programs: &[&'a Program]) -> HashSet<&'a str> {
    let classes = programs.iter().flat_map(|one| one.classes());
    let mut subclasses = classes.flat_map(|(name, bases)| bases.map(move |base| (base, name))).into_group_map();
    let (mut nodes, mut waiting) = (HashSet::new(), vec!["Node"]);
    while let Some(node) = waiting.pop() {
        nodes.insert(node);
        waiting.extend(subclasses.remove(node).into_iter().flatten());
    }
    nodes
}

/// A rule that would leave none is not applied.
fn narrowed<T>(mut all: Vec<T>, rule: impl Fn(&T) -> bool) -> Vec<T> {
    if all.iter().any(&rule) {
        all.retain(rule);
    }
    all
}

/// There is none about a `solution` beside which lie only modules that are imported,
/// nor about a Java file that has no node and no `main`.
fn doubt(chosen: &Program, all: &[&Program]) -> Option<String> {
    let imported = if chosen.is_solution() { imports(all) } else { HashSet::new() };
    let nodes = node_classes(all);
    let is_part = |one: &Program| chosen.is_java() && one.is_java() && !one.extends(&nodes) && !one.has_main();
    let is_module = |one: &Program| !one.is_solution() && (imported.contains(one.module.as_str()) || is_part(one));
    let rivals = all.iter().filter(|one| one.file != chosen.file && !is_module(one)).map(|one| one.file).collect_vec();
    (!rivals.is_empty())
        .then(|| format!("There are several programs: {} was marked, and not {}.", shown(chosen.file), listed(&rivals)))
}

fn imports<'a>(programs: &[&'a Program]) -> HashSet<&'a str> {
    programs.iter().flat_map(|one| one.imports()).collect()
}

impl<'a> Program<'a> {
    fn read(lab: &Lab, workspace: &Workspace, file: &'a PathBuf) -> Option<Program<'a>> {
        let (name, mut head) = (file_name(file), Vec::new());
        let is_source = has_extension(&name, &lab.extensions());
        let most_bytes = if is_source { MOST_SOURCE_BYTES } else { 4 };
        _ = File::open(workspace.path().join(file)).and_then(|file| file.take(most_bytes).read_to_end(&mut head));
        let is_executable =
            [b"#!".as_slice(), b"\x7fELF", b"\xcf\xfa\xed\xfe"].iter().any(|magic| head.starts_with(magic))
                || cfg!(windows) && has_extension(&name, &["exe"]);
        let source = is_source.then(|| String::from_utf8_lossy(&head).trim_start_matches('\u{feff}').to_string());
        (is_source || is_executable).then(|| Program { file, module: stem(&name).to_string(), source })
    }

    fn is_solution(&self) -> bool {
        words::same(&self.module, SOLUTION)
    }

    fn is_java(&self) -> bool {
        has_extension(&file_name(self.file), &["java"])
    }

    fn has_main(&self) -> bool {
        self.lines().flat_map(names).tuple_windows().any(|(before, name)| before == "void" && name == "main")
    }

    fn extends(&self, classes: &HashSet<&str>) -> bool {
        self.classes().flat_map(|(_, bases)| bases).any(|base| classes.contains(base))
    }

    /// Give or take white space.
    fn has_text(&self, text: &str) -> bool {
        self.source.as_ref().is_some_and(|source| source.split_whitespace().eq(text.split_whitespace()))
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        self.source.iter().flat_map(|source| source.lines())
    }

    /// The name of each class, and the names that follow it in its heading.
    fn classes(&self) -> impl Iterator<Item = (&str, impl Iterator<Item = &str>)> {
        self.lines().filter_map(|line| {
            let heading = line.split([':', '{', '#', '/', '*']).next()?;
            let mut rest = names(heading).skip_while(|&name| name != "class").skip(1);
            Some((rest.next()?, rest))
        })
    }

    /// Java needs no import line to use the file beside it.
    fn imports(&self) -> impl Iterator<Item = &str> {
        let is_java = self.is_java();
        let lines = self.lines().filter(move |line| is_java || matches!(names(line).next(), Some("import" | "from")));
        lines.flat_map(names).filter(|&name| name != self.module)
    }
}

fn names(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|name| !name.is_empty())
}
