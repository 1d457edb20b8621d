//! Works out who handed in what, from files, folders, archives and the downloads of learning platforms.

mod archive;
mod attempts;
mod copies;
pub mod item;
mod platform;
pub mod submission;
pub mod workspace;

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::model::words::{self, Mistake};
use crate::program::languages::java_files_of;
use archive::is_archive;
use attempts::by_owner;
use item::{Item, SOLUTION, file_name, has_extension, stem};
use platform::{Label, Platforms};
use submission::{Submission, told_apart};
use workspace::Workspace;

/// For a download that is a tar archive, or was itself put in an archive.
const MOST_DOWNLOAD_BYTES: u64 = 1 << 30;

/// What one path on the command line turned out to be.
enum Found {
    /// A file, or what a platform or the user says is one student's.
    Named(Vec<Submission>),
    /// A folder or a zip that seems to be one student's.
    Guessed(Submission),
    Class(Vec<Submission>),
}

/// What a folder or a zip on the command line stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// A class, unless it has only one piece of work, which is called `solution` or is given beside others.
    Guessed,
    Single,
}

pub struct Intake<'a> {
    pub grouping: Grouping,
    /// The extensions of the files that can be marked.
    pub extensions: &'a [&'a str],
    /// The canonical path of the lab file or the lesson, which may lie in a class's folder.
    pub lab: Option<PathBuf>,
}

impl Intake<'_> {
    /// In the order of the names.
    pub fn read(&self, paths: &[PathBuf]) -> Result<Vec<Submission>, Mistake> {
        let names = paths.iter().map(|path| file_name(path)).collect_vec();
        let platforms = Platforms::behind(names.iter().map(String::as_str), |name| self.is_work(name));
        let find = |path| Ok::<_, Mistake>((self.find(path, platforms, paths.len())?, path));
        let found: Vec<_> = paths.iter().map(PathBuf::as_path).unique().map(find).try_collect()?;
        let has_class = found.iter().any(|(found, _)| matches!(found, Found::Class(class) if class.len() > 1));
        let mut all = Vec::new();
        for (found, path) in found {
            match found {
                Found::Guessed(mut one) if has_class => {
                    one.warnings.push("It was taken for one student, though given beside a class.".to_string());
                    all.push((one, path));
                }
                Found::Guessed(one) => all.push((one, path)),
                Found::Named(named) => all.extend(named.into_iter().map(|one| (one, path))),
                Found::Class(class) => {
                    all.extend(class.into_iter().map(|one| (Submission { is_from_class: true, ..one }, path)));
                }
            }
        }
        Ok(told_apart(all))
    }

    fn find(&self, path: &Path, platforms: Platforms, paths_given: usize) -> Result<Found, Mistake> {
        let items = self.contents(path).map_err(|error| {
            let remedy = "give a program, an answer file, or a folder or zip of them";
            Mistake::new(format!("cannot read {}: {error}", path.display()), remedy)
        })?;
        let name = file_name(path);
        let Some(items) = items else {
            let mut named = by_owner(vec![Item::of_file(path)], platforms);
            // Beside one of several files, or one that a platform has named, lies the work of others.
            let is_alone = platforms.read(&name).is_none() && (paths_given == 1 || words::same(stem(&name), SOLUTION));
            if let Some((one, items)) = named.first_mut().filter(|_| is_alone).zip(java_program(path)) {
                one.items = items;
            }
            return Ok(Found::Named(named));
        };
        // A course's code can make the name of a whole download look like a student's.
        let label = platforms.read(&name).filter(|_| self.owners(&items, Platforms::All) < 2);
        let whole = |items| match &label {
            Some(label) => Submission { items, is_late: label.is_late, ..Submission::of(&label.owner) },
            None => Submission { items, ..Submission::of(&Label::plain(&name).owner) },
        };
        if self.grouping == Grouping::Single {
            return match self.sure_owners(download_among(&items).as_ref().unwrap_or(&items)) {
                1 if have_one_owner(&items) => Ok(Found::Named(by_owner(items, Platforms::All))),
                0 | 1 => Ok(Found::Named(vec![whole(items)])),
                students => Err(Mistake::new(
                    format!("{} holds the work of {students} students", path.display()),
                    "--single and --format gradescope are for one student; for a class, use --format csv",
                )),
            };
        }
        if items.is_empty() || label.is_some() {
            return Ok(Found::Named(vec![whole(items)]));
        }
        if self.is_one_students(&items, paths_given) {
            return Ok(Found::Guessed(whole(items)));
        }
        let (strays, items): (Vec<_>, Vec<_>) = items.into_iter().partition(Item::is_stray);
        let items = self.unwrapped(download_among(&items).unwrap_or(items));
        let platforms = Platforms::behind(items.iter().map(|item| item.path[0].as_str()), |name| self.is_work(name));
        Ok(Found::Class(by_owner([strays, items].concat(), platforms)))
    }

    /// `None` for a file that is not an archive that can be read.
    fn contents(&self, path: &Path) -> io::Result<Option<Vec<Item>>> {
        let (kind, name) = (path.metadata()?.file_type(), file_name(path));
        let packed = (kind.is_file() && is_archive(&name)).then(|| File::open(path));
        match packed.transpose()?.map(|file| list_download(&name, file)) {
            Some(Ok(items)) => Ok(Some(items)),
            Some(Err(error)) if error.kind() == io::ErrorKind::StorageFull => Err(error),
            _ if kind.is_dir() => item::of_folder(path, self.lab.as_deref()).map(Some),
            _ if kind.is_file() => Ok(None),
            _ => Err(io::Error::other("it is neither a file nor a folder")),
        }
    }

    /// How many students a platform has named on the work.
    fn owners(&self, items: &[Item], platforms: Platforms) -> usize {
        let labels = self.work(items).filter_map(|item| item.path.iter().find_map(|name| platforms.read(name)));
        labels.map(|label| label.owner).unique().count()
    }

    /// Canvas names every file. Beside work with a plain name, `run_1_3_nodes.py` is a student's own numbering.
    fn sure_owners(&self, items: &[Item]) -> usize {
        let is_all_named = self.work(items).all(|item| owner_depth(item).is_some());
        self.owners(items, if is_all_named { Platforms::All } else { Platforms::AllButCanvas })
    }

    fn is_work(&self, name: &str) -> bool {
        has_extension(name, self.extensions) || is_archive(name)
    }

    fn work<'a>(&self, items: &'a [Item]) -> impl Iterator<Item = &'a Item> {
        items.iter().filter(|item| self.is_work(item.name()))
    }

    fn is_one_students(&self, items: &[Item], paths_given: usize) -> bool {
        let parts = parts_of_java_solution(items).unwrap_or_default();
        let is_plain = |only: &Item| owner_depth(only).is_none() && !is_archive(only.name());
        let is_main = |item: &&Item| !item.name().starts_with("test_") && !parts.contains(&item.path);
        let only = self.work(items).filter(is_main).exactly_one();
        only.is_ok_and(|only| is_solution(only) || paths_given > 1 && is_plain(only))
    }

    /// Without the folders that a whole class lies in.
    fn unwrapped(&self, mut items: Vec<Item>) -> Vec<Item> {
        let is_wrapped = |items: &[Item]| {
            let top = items.iter().map(|item| &item.path[0]).all_equal_value();
            let has_owners = items.iter().any(|item| owner_depth(item) > Some(0));
            let is_one_class = top.is_ok_and(|top| Label::of(top).is_none())
                && items.iter().all(|item| item.path.len() > 1 || item.is_folder())
                && (has_owners || self.work(items).count() > 1 && !items.iter().any(is_solution_in_folder));
            is_one_class || has_owners && items.iter().all(|item| item.is_folder() || owner_depth(item) > Some(0))
        };
        while is_wrapped(&items) {
            items.retain_mut(|item| {
                item.path.remove(0);
                !item.path.is_empty()
            });
        }
        items
    }
}

fn is_solution(item: &Item) -> bool {
    item.path.len() == 1 && words::same(stem(item.name()), SOLUTION)
}

/// A Java file, and then the files near it that it needs. `None` if it needs none.
fn java_program(file: &Path) -> Option<Vec<Item>> {
    let (root, files) = java_files_of(file)?;
    let item = |file: &PathBuf| Item { path: item::parts(file, &root), ..Item::of_file(file) };
    (files.len() > 1).then(|| files.iter().map(item).collect())
}

/// The paths of the other files that a `Solution.java` at the top needs.
fn parts_of_java_solution(items: &[Item]) -> Option<Vec<Vec<String>>> {
    let java = items.iter().filter(|item| has_extension(item.name(), &["java"])).cloned().collect_vec();
    let solution = java.iter().find(|item| is_solution(item))?;
    let copy = Workspace::of(&java).ok()?;
    Some(java_program(&copy.path().join(solution.name()))?.into_iter().skip(1).map(|item| item.path).collect())
}

fn list_download(name: &str, file: File) -> io::Result<Vec<Item>> {
    archive::list(name, file, &mut { MOST_DOWNLOAD_BYTES })
}

/// How many folders lie above the name that a platform gave it.
fn owner_depth(item: &Item) -> Option<usize> {
    item.path.iter().position(|name| Label::of(name).is_some())
}

/// What a platform's download holds, if that is the only file.
fn download_among(items: &[Item]) -> Option<Vec<Item>> {
    let only = items.iter().filter(|item| !item.is_folder()).exactly_one().ok()?;
    let mut copy = (is_archive(only.name()) && owner_depth(only).is_none()).then(tempfile::tempfile)?.ok()?;
    only.copy_to(&mut copy, MOST_DOWNLOAD_BYTES).ok()?;
    copy.rewind().ok()?;
    list_download(only.name(), copy).ok().filter(|inside| inside.iter().any(|item| owner_depth(item).is_some()))
}

fn is_solution_in_folder(item: &Item) -> bool {
    item.path.len() == 2 && !item.is_folder() && words::same(stem(item.name()), SOLUTION)
}

fn have_one_owner(items: &[Item]) -> bool {
    items
        .iter()
        .map(|item| Label::of(&item.path[0]).map(|label| label.owner))
        .all_equal_value()
        .is_ok_and(|one| one.is_some())
}
