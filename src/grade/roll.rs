//! Works out who handed in what, from files, folders, and the zips of Moodle and Canvas.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::inventory::{self, Content, Item, file_name, has_extension, stem};
use super::starter::SOLUTION;
use crate::model::words::{self, Mistake};

/// For a download that was itself put in a zip.
const MOST_DOWNLOAD_BYTES: u64 = 1 << 30;

pub struct Submission {
    pub name: String,
    pub id: Option<String>,
    pub is_late: bool,
    pub items: Vec<Item>,
    /// Its name made fit for a folder. No other has the same.
    pub slug: String,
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
        let mut all = Vec::new();
        for path in paths.iter().unique() {
            let found = self.submissions(path, paths.len()).map_err(|error| {
                let remedy = "give a program, an answer file, or a folder or zip of them";
                Mistake::new(format!("cannot read {}: {error}", path.display()), remedy)
            })?;
            all.extend(found.into_iter().map(|submission| (submission, path)));
        }
        let namesakes: HashSet<String> = all.iter().map(|(one, _)| one.name.clone()).duplicates().collect();
        for (one, path) in all.iter_mut().filter(|(one, _)| namesakes.contains(&one.name)) {
            let mark = one.id.clone().unwrap_or_else(|| words::clean_line(&path.display().to_string()));
            one.name = format!("{} ({mark})", one.name);
        }
        let mut all = all.into_iter().map(|(submission, _)| submission).collect_vec();
        all.sort_by_cached_key(|one| (one.name.to_lowercase(), one.name.clone()));
        let mut taken = HashSet::from([super::feedback::HIDDEN.to_string()]);
        for one in &mut all {
            let numbered = (2..).map(|number| format!("{}-{number}", one.slug));
            let free = [one.slug.clone()].into_iter().chain(numbered).find(|slug| taken.insert(slug.to_lowercase()));
            one.slug = free.unwrap_or_default();
        }
        Ok(all)
    }

    fn submissions(&self, path: &Path, paths_given: usize) -> io::Result<Vec<Submission>> {
        let (name, kind) = (file_name(path), path.metadata()?.file_type());
        let zipped = (kind.is_file() && has_extension(&name, &["zip"])).then(|| File::open(path));
        let items = match zipped.transpose()?.map(inventory::of_zip) {
            Some(Ok(items)) => items,
            _ if kind.is_dir() => inventory::of_folder(path, self.lab.as_deref())?,
            _ if kind.is_file() => return Ok(by_owner(vec![Item::of_file(path)])),
            _ => return Err(io::Error::other("it is neither a file nor a folder")),
        };
        let owner = Owner::of(&name);
        if self.grouping == Grouping::Single
            || items.is_empty()
            || owner.is_some()
            || self.is_one_students(&items, paths_given)
        {
            return Ok(vec![owner.map_or_else(|| Owner::called(&name), |(owner, _)| owner).with(items)]);
        }
        let is_stray = |item: &Item| item.path.len() == 1 && matches!(item.content, Content::Refused(_));
        let (strays, items): (Vec<_>, Vec<_>) = items.into_iter().partition(is_stray);
        let items = self.unwrapped(download_among(&items).unwrap_or(items));
        Ok(by_owner([strays, items].concat()))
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
            let is_one_class = top.is_ok_and(|top| Owner::of(top).is_none())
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
    item.path.iter().position(|name| Owner::of(name).is_some())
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

/// Each file or folder at the top is one submission, unless its name shows that others have the same owner.
fn by_owner(items: Vec<Item>) -> Vec<Submission> {
    let mut owned: BTreeMap<Owner, (bool, Vec<Item>)> = BTreeMap::new();
    for mut item in items {
        let top = item.path[0].clone();
        let is_file = item.path.len() == 1 && !item.is_folder();
        let parsed = Owner::of(&top).filter(|_| !is_file || !matches!(item.content, Content::Refused(_)));
        let (owner, rest) = parsed.unwrap_or_else(|| (Owner::called(&top), String::new()));
        match (is_file, rest.trim_start_matches('.')) {
            (true, "") => {}
            (true, own_name) => item.path[0] = own_name.to_string(),
            (false, _) => _ = item.path.remove(0),
        }
        let (is_late, items) = owned.entry(Owner { is_late: false, ..owner.clone() }).or_default();
        *is_late |= owner.is_late;
        items.extend(Some(item).filter(|item| !item.path.is_empty()));
    }
    owned.into_iter().map(|(owner, (is_late, items))| Owner { is_late, ..owner }.with(items)).collect()
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Owner {
    name: String,
    id: Option<String>,
    is_late: bool,
}

impl Owner {
    fn called(name: &str) -> Owner {
        Owner { name: name.to_string(), id: None, is_late: false }
    }

    /// Also returns the name that the student gave the file.
    fn of(file: &str) -> Option<(Owner, String)> {
        Owner::in_moodle(file).or_else(|| Owner::in_canvas(file))
    }

    /// `Full Name_ID_assignsubmission_file_FILE`
    fn in_moodle(file: &str) -> Option<(Owner, String)> {
        let (student, rest) = file.split_once("_assignsubmission_")?;
        let (name, id) = student.rsplit_once('_').filter(|(_, id)| is_number(id))?;
        let own_name = rest.split_once('_').map_or("", |(_, own_name)| own_name);
        Some((Owner { id: Some(id.to_string()), ..Owner::called(name) }, own_name.to_string()))
    }

    /// `name[_LATE]_USER_ATTACHMENT_FILE`
    fn in_canvas(file: &str) -> Option<(Owner, String)> {
        let (name, rest) = file.split_once('_')?;
        let (is_late, rest) = rest.strip_prefix("LATE_").map_or((false, rest), |rest| (true, rest));
        let (id, _, own_name) =
            rest.splitn(3, '_').collect_tuple().filter(|(id, file, _)| is_number(id) && is_number(file))?;
        // Canvas numbers a file that is handed in again, and an import would then miss it.
        let numbered = stem(own_name).rsplit_once('-').filter(|(_, copy)| is_number(copy));
        let own_name = numbered.map_or(own_name.to_string(), |(first, _)| own_name.replacen(stem(own_name), first, 1));
        Some((Owner { name: name.to_string(), id: Some(id.to_string()), is_late }, own_name))
    }

    fn with(self, items: Vec<Item>) -> Submission {
        let name = words::clean_line(&self.name);
        Submission { slug: slug(&name), name, id: self.id, is_late: self.is_late, items }
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_digit())
}

/// Letters and digits, joined by hyphens.
pub fn slug(name: &str) -> String {
    const MOST_CHARS: usize = 50;
    let parts = name.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() || c.is_whitespace());
    let slug: String = parts.filter(|part| !part.is_empty()).join("-").chars().take(MOST_CHARS).collect();
    if slug.is_empty() { "unnamed".to_string() } else { slug }
}
