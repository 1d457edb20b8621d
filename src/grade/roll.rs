//! Works out who handed in what, from files, folders, and the zips of Moodle and Canvas.

use std::cmp::Reverse;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::inventory::{self, Content, Item, file_name, has_extension, stem};
use super::owner::{Label, Owner, Platforms};
use super::starter::SOLUTION;
use crate::model::words::{self, Mistake};

/// For a download that was itself put in a zip.
const MOST_DOWNLOAD_BYTES: u64 = 1 << 30;

pub struct Submission {
    pub name: String,
    pub id: Option<String>,
    pub is_late: bool,
    pub items: Vec<Item>,
    /// A sentence on each doubt about whose files these are.
    pub warnings: Vec<String>,
    /// Its name and id made fit for a folder. No other has the same.
    pub slug: String,
}

/// What one path on the command line turned out to be.
enum Found {
    /// A file, or what a platform or the user says is one student's.
    One(Submission),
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
        let platforms = Platforms::behind(names.iter().map(String::as_str));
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
                Found::One(one) | Found::Guessed(one) => all.push((one, path)),
                Found::Class(class) => all.extend(class.into_iter().map(|one| (one, path))),
            }
        }
        Ok(told_apart(all))
    }

    fn find(&self, path: &Path, platforms: Platforms, paths_given: usize) -> Result<Found, Mistake> {
        let items = self.contents(path).map_err(|error| {
            let remedy = "give a program, an answer file, or a folder or zip of them";
            Mistake::new(format!("cannot read {}: {error}", path.display()), remedy)
        })?;
        let Some(items) = items else { return Ok(Found::Class(by_owner(vec![Item::of_file(path)], platforms))) };
        let name = file_name(path);
        // A course's code can make the name of a whole download look like a student's.
        let label = platforms.read(&name).filter(|_| self.owners(&items) < 2);
        let whole = |items| Submission { items, ..Submission::of(label.as_ref().unwrap_or(&Label::plain(&name))) };
        if self.grouping == Grouping::Single {
            return match self.owners(download_among(&items).as_ref().unwrap_or(&items)) {
                1 if have_one_owner(&items) => Ok(Found::Class(by_owner(items, Platforms::MoodleAndCanvas))),
                0 | 1 => Ok(Found::One(whole(items))),
                students => Err(Mistake::new(
                    format!("{} holds the work of {students} students", path.display()),
                    "--single and --format gradescope are for one student; for a class, use --format csv",
                )),
            };
        }
        if items.is_empty() || label.is_some() {
            return Ok(Found::One(whole(items)));
        }
        if self.is_one_students(&items, paths_given) {
            return Ok(Found::Guessed(whole(items)));
        }
        let is_stray = |item: &Item| item.path.len() == 1 && matches!(item.content, Content::Refused(_));
        let (strays, items): (Vec<_>, Vec<_>) = items.into_iter().partition(is_stray);
        let items = self.unwrapped(download_among(&items).unwrap_or(items));
        let platforms = Platforms::behind(self.work(&items).map(|item| item.path[0].as_str()));
        Ok(Found::Class(by_owner([strays, items].concat(), platforms)))
    }

    /// `None` for a file that is not a zip.
    fn contents(&self, path: &Path) -> io::Result<Option<Vec<Item>>> {
        let kind = path.metadata()?.file_type();
        let zipped = (kind.is_file() && has_extension(&file_name(path), &["zip"])).then(|| File::open(path));
        match zipped.transpose()?.map(inventory::of_zip) {
            Some(Ok(items)) => Ok(Some(items)),
            _ if kind.is_dir() => inventory::of_folder(path, self.lab.as_deref()).map(Some),
            _ if kind.is_file() => Ok(None),
            _ => Err(io::Error::other("it is neither a file nor a folder")),
        }
    }

    /// How many students a platform has named on the work.
    fn owners(&self, items: &[Item]) -> usize {
        let labels = self.work(items).filter_map(|item| item.path.iter().find_map(|name| Label::of(name)));
        labels.map(|label| label.owner.id).unique().count()
    }

    fn work<'a>(&self, items: &'a [Item]) -> impl Iterator<Item = &'a Item> {
        items.iter().filter(|item| has_extension(item.name(), self.extensions) || is_zip(item))
    }

    fn is_one_students(&self, items: &[Item], paths_given: usize) -> bool {
        let only = self.work(items).exactly_one();
        let is_solution = |only: &Item| only.path.len() == 1 && words::same(stem(only.name()), SOLUTION);
        only.is_ok_and(|only| is_solution(only) || paths_given > 1 && owner_depth(only).is_none() && !is_zip(only))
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

fn is_zip(item: &Item) -> bool {
    has_extension(item.name(), &["zip"])
}

/// How many folders lie above the name that a platform gave it.
fn owner_depth(item: &Item) -> Option<usize> {
    item.path.iter().position(|name| Label::of(name).is_some())
}

/// What a platform's download holds, if that is the only file.
fn download_among(items: &[Item]) -> Option<Vec<Item>> {
    let only = items.iter().filter(|item| !item.is_folder()).exactly_one().ok()?;
    let mut copy = (is_zip(only) && owner_depth(only).is_none()).then(tempfile::tempfile)?.ok()?;
    only.copy_to(&mut copy, MOST_DOWNLOAD_BYTES).ok()?;
    inventory::of_zip(copy).ok().filter(|inside| inside.iter().any(|item| owner_depth(item).is_some()))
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

/// Each file or folder at the top is one submission, unless its name shows that others have the same owner.
fn by_owner(items: Vec<Item>, platforms: Platforms) -> Vec<Submission> {
    let labelled = items.into_iter().map(|item| {
        let is_stray = item.path.len() == 1 && matches!(item.content, Content::Refused(_));
        let label = platforms.read(&item.path[0]).filter(|_| !is_stray);
        (label.unwrap_or_else(|| Label::plain(&item.path[0])), item)
    });
    let mut owned: BTreeMap<Owner, Submission> = BTreeMap::new();
    let mut taken: BTreeMap<(Owner, Vec<String>), String> = BTreeMap::new();
    for (label, mut item) in labelled.sorted_by_key(|(label, _)| Reverse(label.upload)) {
        let one = owned.entry(label.owner.clone()).or_insert_with(|| Submission::of(&label));
        one.is_late |= label.is_late;
        let given = words::clean_line(&item.path.join("/"));
        if item.path.len() > 1 || item.is_folder() {
            item.path.remove(0);
        } else if !label.own_name.is_empty() {
            item.path[0] = label.own_name;
        }
        if item.is_folder() {
            continue;
        }
        match taken.entry((label.owner, item.path.clone())) {
            Entry::Occupied(kept) => {
                one.warnings.push(format!("Two files have one name: {} was read, and not {given}.", kept.get()));
            }
            Entry::Vacant(place) => {
                place.insert(given);
                one.items.push(item);
            }
        }
    }
    owned.into_values().collect()
}

impl Submission {
    fn of(Label { owner, is_late, .. }: &Label) -> Submission {
        let name = words::clean_line(&owner.name);
        let slug = [&name].into_iter().chain(&owner.id).map(|part| slug(part)).join("-");
        Submission { slug, name, id: owner.id.clone(), is_late: *is_late, items: Vec::new(), warnings: Vec::new() }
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
