//! What one student handed in, under a name that no other has.

use std::collections::HashSet;
use std::path::Path;

use itertools::Itertools;

use super::item::Item;
use super::platform::Owner;
use crate::model::words;

/// The folder of feedback for the replays of hidden tests. No student's may have its name.
pub const HIDDEN_FOLDER: &str = "hidden";

#[derive(Default)]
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

impl Submission {
    pub(super) fn of(owner: &Owner) -> Submission {
        Submission::named(&owner.name, owner.id.as_deref())
    }

    pub fn named(name: &str, id: Option<&str>) -> Submission {
        let (name, id) = (words::clean_line(name), id.map(words::clean_line));
        let slug = [&name].into_iter().chain(&id).map(|part| slug(part)).join("-");
        Submission { slug, name, id, ..Submission::default() }
    }
}

/// Sorts them, and gives each a name and a slug of its own. Namesakes differ by their ids, or else by their paths.
pub fn told_apart(mut all: Vec<(Submission, &Path)>) -> Vec<Submission> {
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
    let mut taken = HashSet::from([HIDDEN_FOLDER.to_string()]);
    for one in &mut all {
        let numbered = (2..).map(|number| format!("{}-{number}", one.slug));
        let free = [one.slug.clone()].into_iter().chain(numbered).find(|slug| taken.insert(slug.to_lowercase()));
        one.slug = free.unwrap_or_default();
    }
    all
}

/// A line by which to see that a class was split as meant. One submission needs none.
pub fn found_line(all: &[Submission]) -> Option<String> {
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
