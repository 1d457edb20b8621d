//! Finds the other files that a Java program is made of.
//!
//! Only those that it names are taken: its folder may also hold tests, drafts and other programs.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::files;

const MOST_FILES_READ: usize = 512;
const MOST_SOURCES: usize = 64;
const KIT_PACKAGE: &str = "jeton";

#[derive(Hash)]
pub struct Source {
    /// The name of its file, without the folder.
    pub name: String,
    pub text: Vec<u8>,
}

/// The names in a source.
#[derive(Default)]
struct Outline {
    file: PathBuf,
    package: String,
    top_level: Vec<String>,
    /// Those that it uses and does not declare.
    used: HashSet<String>,
    /// Such as `course.util.Stamp`.
    qualified: BTreeSet<String>,
}

/// The folder where the program's packages start, and the files in it that the program is made of, itself first.
/// `None` if it is not in Java.
pub fn java_files_of(file: &Path) -> Option<(PathBuf, Vec<PathBuf>)> {
    if !is_java(file) {
        return None;
    }
    let file = dunce::canonicalize(file).ok()?;
    let (outline, main) = read(&file)?;
    let root = root(file.parent()?, &outline.package);
    Some((root.to_owned(), gather(&file, main, Some(root)).into_iter().map(|(file, _)| file).collect()))
}

/// `main` comes first.
pub fn gather(file: &Path, main: Source, within_folder: Option<&Path>) -> Vec<(PathBuf, Source)> {
    let outline = Outline::of(file, &main.text);
    let home = file.parent().unwrap_or(file);
    let root = root(home, &outline.package);
    let (mut taken, mut spare) = (vec![(outline, main)], Vec::new());
    let (mut visited, mut files_left) = (HashSet::new(), MOST_FILES_READ);
    for next in 0..MOST_SOURCES {
        let Some((user, _)) = taken.get(next) else { break };
        let packages = user.qualified.iter().flat_map(|name| folders(root, name));
        let folders = [home.to_owned()].into_iter().chain(packages).filter(|folder| visited.insert(folder.clone()));
        let files = folders.flat_map(|folder| java_files(&folder, within_folder)).filter(|other| other != file);
        let files = files.take(files_left).collect_vec();
        files_left -= files.len();
        spare.extend(files.iter().filter_map(|file| read(file)));
        while let Some(place) = spare.iter().position(|(other, _)| other.is_needed(&taken[next].0, &taken)) {
            taken.push(spare.remove(place));
        }
    }
    taken.into_iter().map(|(outline, source)| (outline.file, source)).collect()
}

/// Where the packages start.
fn root<'a>(home: &'a Path, package: &str) -> &'a Path {
    let path: PathBuf = package.split('.').collect();
    home.ancestors().nth(path.iter().count()).filter(|_| home.ends_with(&path)).unwrap_or(home)
}

/// The folders that a qualified name passes through.
fn folders(root: &Path, name: &str) -> impl Iterator<Item = PathBuf> {
    let deeper = |folder: &mut PathBuf, part| {
        folder.push(part);
        folder.is_dir().then(|| folder.clone())
    };
    name.split('.').filter(|part| !part.is_empty()).scan(root.to_owned(), deeper)
}

fn is_java(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("java"))
}

fn java_files(folder: &Path, within_folder: Option<&Path>) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let java = paths.filter(|path| is_java(path));
    let files = java.filter_map(|path| dunce::canonicalize(path).ok()).filter(|path| path.is_file());
    // Shortest first, so that `Stamp.java` comes before `Stamp (old).java`.
    let within = files.filter(|path| within_folder.is_none_or(|within_folder| path.starts_with(within_folder)));
    within.sorted_by_key(|path| (path.as_os_str().len(), path.clone())).collect()
}

fn read(file: &Path) -> Option<(Outline, Source)> {
    let source = Source { name: file.file_name()?.to_string_lossy().into_owned(), text: files::source(file).ok()? };
    Some((Outline::of(file, &source.text), source)).filter(|(outline, _)| outline.package != KIT_PACKAGE)
}

/// As the compiler reads it: in Latin-1 if it is not UTF-8.
pub fn decoded(text: &[u8]) -> String {
    String::from_utf8(text.to_vec()).unwrap_or_else(|_| text.iter().copied().map(char::from).collect())
}

impl Outline {
    fn of(file: &Path, text: &[u8]) -> Outline {
        let text = decoded(text);
        let (mut outline, mut depth, mut declared) =
            (Outline { file: file.to_owned(), ..Outline::default() }, 0, Vec::new());
        for (before, token) in [""].into_iter().chain(tokens(&text)).tuple_windows() {
            match (before, token) {
                (_, "{") => depth += 1,
                (_, "}") => depth -= 1,
                ("package", _) => outline.package = token.to_string(),
                ("class" | "interface" | "enum" | "record", _) => {
                    outline.top_level.extend((depth == 0).then(|| token.to_string()));
                    declared.push(token);
                }
                _ => {
                    outline.used.extend(token.split('.').map(str::to_string));
                    outline.qualified.extend(token.contains('.').then(|| token.to_string()));
                }
            }
        }
        declared.into_iter().for_each(|name| _ = outline.used.remove(name));
        outline
    }

    /// `user` can see it and uses one of its classes, and none of them is there already.
    fn is_needed(&self, user: &Outline, taken: &[(Outline, Source)]) -> bool {
        let is_named = |name: &String| name.strip_prefix(&self.package).is_some_and(|rest| rest.starts_with('.'));
        let neighbours = taken.iter().map(|(other, _)| other).filter(|other| other.package == self.package);
        self.top_level.iter().any(|name| user.used.contains(name))
            && (self.package == user.package || user.qualified.iter().any(is_named))
            && !neighbours.flat_map(|other| &other.top_level).any(|name| self.top_level.contains(name))
    }
}

/// Names with their dots, and single signs. Comments and literals are left out.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    const SKIPPED: [(&str, &str); 5] = [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
    let in_name = |c: char| c.is_alphanumeric() || "_$.".contains(c);
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start();
            let Some((open, close)) = SKIPPED.iter().find(|(open, _)| rest.starts_with(open)) else { break };
            rest = after(&rest[open.len()..], close, open == close);
        }
        let first = rest.chars().next()?;
        let end = if in_name(first) { rest.find(|c| !in_name(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
        let token;
        (token, rest) = rest.split_at(end);
        Some(token)
    })
}

fn after<'a>(text: &'a str, close: &str, has_escapes: bool) -> &'a str {
    let mut chars = text.chars();
    loop {
        if let Some(rest) = chars.as_str().strip_prefix(close) {
            return rest;
        }
        match chars.next() {
            Some('\\') if has_escapes => _ = chars.next(),
            Some(_) => {}
            None => return "",
        }
    }
}
