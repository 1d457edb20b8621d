//! The manual says what the product does.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use itertools::Itertools;
use walkdir::WalkDir;

use crate::support::{Ended, Folder, JETON, jeton};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// In the output that a page shows, this line stands for any number of lines.
const GAP: &str = "…";

struct Block<'a> {
    /// The prose before it.
    lead: &'a str,
    language: &'a str,
    text: &'a str,
}

fn blocks(page: &str) -> impl Iterator<Item = Block<'_>> {
    page.split("```").tuples().map(|(lead, block)| {
        let (language, text) = block.split_once('\n').unwrap();
        Block { lead, language, text }
    })
}

fn pages() -> Vec<(PathBuf, String)> {
    let folders = ["docs", "examples"].into_iter().flat_map(|folder| WalkDir::new(Path::new(ROOT).join(folder)));
    let paths = folders.map(|entry| entry.unwrap().into_path()).chain([Path::new(ROOT).join("README.md")]);
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn shell(line: &str, directory: &Path, data: &Folder) -> Ended {
    let path = format!("{}:{}", Path::new(JETON).parent().unwrap().display(), env::var("PATH").unwrap());
    let mut command = Command::new("sh");
    command.args(["-c", &format!("exec 2>&1; {line}")]).current_dir(directory);
    Ended::of(command.env("PATH", path).env("JETON_DATA", data.path("data")))
}

fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        [GAP, rest @ ..] => (0..=printed.len()).any(|skipped| matches(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && matches(rest, &printed[1..]),
    }
}

/// Saves each block whose lead ends in a file's name, and runs each `$` line.
fn follow(page: &str) {
    let (folder, mut here) = (Folder::new(), String::new());
    for Block { lead, language, text } in blocks(&fs::read_to_string(Path::new(ROOT).join(page)).unwrap()) {
        if let Some(name) = lead.trim_end().strip_suffix("`:").and_then(|lead| lead.rsplit('`').next()) {
            folder.write(&format!("{here}{name}"), text);
        }
        for turn in format!("\n{text}").split("\n$ ").skip(1).filter(|_| language == "console") {
            let lines = turn.lines().collect_vec();
            let printed = shell(lines[0], &folder.path(&here), &folder).stdout;
            assert!(matches(&lines[1..], &printed.lines().collect_vec()), "{page}: {}\n{printed}", lines[0]);
            here.extend(lines[0].strip_prefix("cd ").map(|name| format!("{name}/")));
        }
    }
}

#[test]
fn the_three_paths_print_what_they_show() {
    ["docs/students.md", "docs/lecturers.md", "docs/assistants.md"].into_iter().for_each(follow);
}

#[test]
fn every_command_that_is_shown_has_its_flags() {
    let folder = Folder::new();
    for (path, page) in pages() {
        let fenced = blocks(&page).filter(|block| block.language == "sh").flat_map(|block| block.text.lines());
        for line in fenced.chain(page.split('`')).filter(|line| line.starts_with("jeton ") && !line.contains('\n')) {
            let line = line.split(['#', '>', '[', '|', '…']).next().unwrap();
            let ended = shell(&format!("{line} --help"), &folder.path(""), &folder);
            let is_known = !["unexpected argument", "unrecognized"].iter().any(|words| ended.stdout.contains(words));
            assert!(is_known, "{}: {line}\n{}", path.display(), ended.stdout);
        }
    }
}

#[test]
fn every_lesson_that_is_shown_runs() {
    for (path, page) in pages() {
        let is_lesson =
            |text: &str| text.split("\n[").next().unwrap().lines().any(|line| line.starts_with("algorithm ="));
        for block in blocks(&page).filter(|block| block.language == "toml" && is_lesson(block.text)) {
            let ended = crate::support::run(block.text, &[]);
            assert_eq!(ended.status, Some(0), "{}: {}", path.display(), ended.stderr);
        }
    }
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| heading.to_lowercase().replace(' ', "-").replace(['`', ',', ':', '\''], "");
    for (path, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", path.display());
            let has_section = |text: String| {
                text.lines().filter_map(|line| line.split_once("# ")).any(|(_, heading)| anchor(heading) == section)
            };
            assert!(
                section.is_empty() || has_section(fs::read_to_string(target).unwrap()),
                "{}: {link}",
                path.display()
            );
        }
    }
}

#[track_caller]
fn assert_generated(page: &str, text: String) {
    let path = Path::new(ROOT).join(page);
    if env::var_os("UPDATE_MANUAL").is_some() {
        fs::write(&path, &text).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == text, "{page} is out of date: test again with UPDATE_MANUAL=1");
}

/// The help of a command, and then of each under it.
fn write_help(page: &mut String, command: &[&str]) {
    let help = Ended::of(Folder::new().command(&[command, &["--help"]].concat()).env("COLUMNS", "110")).stdout;
    let lines = help.lines().map(str::trim_end).join("\n");
    write!(page, "\n## {}\n\n```text\n{lines}\n```\n", [&["jeton"], command].concat().join(" ")).unwrap();
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).for_each(|name| write_help(page, &[command, &[name]].concat()));
}

#[test]
fn the_page_of_commands_is_their_help() {
    let mut page = "# Commands\n\nThis page is what `--help` prints.\n".to_string();
    write_help(&mut page, &[]);
    assert_generated("docs/reference/commands.md", page);
}

#[test]
fn the_page_of_options_is_what_the_algorithms_declare() {
    let mut page = "# Options\n\nThey go under `[options]` in a [lesson](lessons.md). This page is made from `jeton list --json`.\n\n\
                    | Algorithm | Option | Means | Takes |\n|---|---|---|---|\n"
        .to_string();
    for algorithm in jeton(&["list", "--json"]).json()["algorithms"].as_array().unwrap() {
        for option in algorithm["options"].as_array().unwrap() {
            let [id, name, about, takes] = [&algorithm["id"], &option["name"], &option["about"], &option["takes"]]
                .map(|text| text.as_str().unwrap());
            writeln!(page, "| `{id}` | `{name}` | {about} | {takes} |").unwrap();
        }
    }
    assert_generated("docs/reference/options.md", page);
}
