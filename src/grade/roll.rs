//! Works out who handed in what, from files, folders, archives and the downloads of learning platforms.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::archive::{self, is_archive};
use super::bundle::by_owner;
use super::inventory::{self, Item, file_name, has_extension, stem};
use super::owner::{Label, Owner, Platforms};
use super::starter::SOLUTION;
use crate::model::words::{self, Mistake};

/// For a download that is a tar archive, or was itself put in an archive.
const MOST_DOWNLOAD_BYTES: u64 = 1 << 30;

pub struct Submission {
    pub name: String,
    pub id: Option<String>,
    pub is_late: bool,
    /// It was found in a class's folder or archive, and not named on its own.
    pub is_from_class: bool,
    pub items: Vec<Item>,
    pub remarks: Vec<String>,
    /// A sentence on each doubt about whose files these are.
    pub warnings: Vec<String>,
    /// Its name and id made fit for a folder. No other has the same.
    pub slug: String,
}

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

pub struct Roll<'a> {
    pub grouping: Grouping,
    /// The extensions of the files that can be marked.
    pub extensions: &'a [&'a str],
    /// The canonical path of the lab file or the lesson, which may lie in a class's folder.
    pub lab: Option<PathBuf>,
}

impl Roll<'_> {
    /// In the order of the names.
    pub fn call(&self, paths: &[PathBuf]) -> Result<Vec<Submission>, Mistake> {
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
        let Some(items) = items else { return Ok(Found::Named(by_owner(vec![Item::of_file(path)], platforms))) };
        let name = file_name(path);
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
            _ if kind.is_dir() => inventory::of_folder(path, self.lab.as_deref()).map(Some),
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
        let is_solution = |only: &Item| only.path.len() == 1 && words::same(stem(only.name()), SOLUTION);
        let is_plain = |only: &Item| owner_depth(only).is_none() && !is_archive(only.name());
        let only = self.work(items).filter(|item| !item.name().starts_with("test_")).exactly_one();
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

impl Submission {
    pub(super) fn of(owner: &Owner) -> Submission {
        let (name, id) = (words::clean_line(&owner.name), owner.id.as_deref().map(words::clean_line));
        let slug = [&name].into_iter().chain(&id).map(|part| slug(part)).join("-");
        Submission {
            slug,
            name,
            id,
            is_late: false,
            is_from_class: false,
            items: Vec::new(),
            remarks: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

/// Sorts them, and gives each a name and a slug of its own. Namesakes differ by their ids, or else by their paths.
fn told_apart(mut all: Vec<(Submission, &Path)>) -> Vec<Submission> {
    let namesakes: HashSet<String> = all.iter().map(|(one, _)| one.name.clone()).duplicates().collect();
    let shared_ids: HashSet<String> = all.iter().filter_map(|(one, _)| one.id.clone()).duplicates().collect();
    for (one, path) in &mut all {
        let own_id = one.id.as_ref().filter(|id| !shared_ids.contains(*id));
        if one.id.is_some() && own_id.is_none() {
            one.warnings.push("Another submission has the same id, and was marked apart.".to_string());
        }
        match own_id {
            _ if !namesakes.contains(&one.name) => {}
            Some(id) => one.name = format!("{} ({id})", one.name),
            None => {
                one.name = format!("{} ({})", one.name, words::clean_line(&path.display().to_string()));
                one.slug = slug(&one.name);
            }
        }
    }
    let mut all = all.into_iter().map(|(submission, _)| submission).collect_vec();
    all.sort_by_cached_key(|one| (one.name.to_lowercase(), one.name.clone()));
    let mut taken = HashSet::from([super::feedback::HIDDEN.to_string()]);
    for one in &mut all {
        let numbered = (2..).map(|number| format!("{}-{number}", one.slug));
        let free = [one.slug.clone()].into_iter().chain(numbered).find(|slug| taken.insert(slug.to_lowercase()));
        one.slug = free.unwrap_or_default();
    }
    all
}

/// A line by which to see that a class was split as meant. One submission needs none.
pub fn census(all: &[Submission]) -> Option<String> {
    let names = words::shorten(&all.iter().map(|one| &one.name).join(", "), 100);
    let is_guess = all.iter().all(|one| one.id.is_none());
    let advice = if is_guess { "\nIf a folder or a zip is one student's work, give it with --single." } else { "" };
    (all.len() > 1).then(|| format!("Found {} submissions: {names}{advice}", all.len()))
}

/// Letters and digits, joined by hyphens.
pub fn slug(name: &str) -> String {
    const MOST_CHARS: usize = 50;
    let parts = name.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() || c.is_whitespace());
    let slug: String = parts.filter(|part| !part.is_empty()).join("-").chars().take(MOST_CHARS).collect();
    if slug.is_empty() { "unnamed".to_string() } else { slug }
}
