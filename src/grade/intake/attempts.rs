//! Gathers the files of each student in a class, over all their attempts.

use std::cmp::Reverse;
use std::collections::HashMap;

use itertools::Itertools;

use super::archive::is_archive;
use super::copies;
use super::item::{Item, SOLUTION, SOURCE_EXTENSIONS, has_extension, stem};
use super::platform::{Label, Owner, Platform, Platforms};
use super::submission::Submission;
use crate::model::words;

/// Each file or folder at the top is one submission, unless its name shows that others have the same owner.
pub fn by_owner(items: Vec<Item>, platforms: Platforms) -> Vec<Submission> {
    let label = |item: &Item| {
        platforms.read(&item.path[0]).filter(|_| !item.is_stray()).unwrap_or_else(|| Label::plain(&item.path[0]))
    };
    let mut labelled = items.into_iter().map(|item| (label(&item), item)).collect_vec();
    if labelled.iter().any(|(label, _)| label.platform == Some(Platform::Brightspace)) {
        labelled.retain(|(_, item)| item.path != ["index.html"]);
    }
    labelled.sort_by_cached_key(|(label, _)| (label.owner.clone(), Reverse((label.attempt, label.upload))));
    labelled.chunk_by(|(one, _), (next, _)| one.owner == next.owner).map(merge).collect()
}

/// The files come latest first. A file of an earlier attempt stays unless a later one takes its place, since a
/// student may hand in again only what changed.
fn merge(files: &[(Label, Item)]) -> Submission {
    let mut one = Submission::of(&owner(files));
    one.is_late = files.iter().any(|(label, _)| label.is_late);
    let has_attempts = !files.iter().map(|(label, _)| label.attempt).all_equal();
    let mut taken: HashMap<Vec<String>, (u64, String)> = HashMap::new();
    let (mut attempt_with_work, mut outdated) = (None, 0);
    let files = files.iter().filter(|(label, item)| !item.is_folder() && !is_receipt(label, item)).collect_vec();
    let uploads = files.iter().map(|(label, item)| (own_path(label, item), (label.attempt, label.upload)));
    for ((label, item), path) in files.iter().zip(copies::under_one_name(&uploads.collect_vec())) {
        let given = words::clean_line(&item.path.join("/"));
        let item = Item { path, ..item.clone() };
        let is_replaced_work =
            has_attempts && is_whole_work(&item) && *attempt_with_work.get_or_insert(label.attempt) != label.attempt;
        match taken.get(&item.path) {
            Some((attempt, kept)) if *attempt == label.attempt => {
                one.warnings.push(format!("Two files have one name: {kept} was read, and not {given}."));
            }
            None if !is_replaced_work => {
                taken.insert(item.path.clone(), (label.attempt, given));
                one.items.push(item);
            }
            _ => outdated += 1,
        }
    }
    if outdated > 0 {
        one.remarks.push(format!("A later attempt replaced {}.", words::count(outdated, "earlier file")));
    }
    one
}

/// Without what the platform added.
fn own_path(label: &Label, item: &Item) -> Vec<String> {
    match &item.path[..] {
        [_] if label.own_name.is_empty() => item.path.clone(),
        [_] => vec![label.own_name.clone()],
        path => path[1..].to_vec(),
    }
}

/// As opposed to a module or a report that goes with the work.
fn is_whole_work(item: &Item) -> bool {
    let (name, is_source) = (item.name(), has_extension(item.name(), &SOURCE_EXTENSIONS));
    let has_node = || item.head().split(|c: char| !c.is_alphanumeric()).any(|word| word == "Node");
    is_archive(name) || has_extension(name, &["toml"]) || is_source && (words::same(stem(name), SOLUTION) || has_node())
}

/// Blackboard adds one to each attempt.
fn is_receipt(label: &Label, item: &Item) -> bool {
    label.platform == Some(Platform::Blackboard) && label.own_name.is_empty() && item.path.len() == 1
}

/// Only a receipt's first line, `Name: Ada Quill (aquill)`, tells Blackboard's user from its assignment for sure.
fn owner(files: &[(Label, Item)]) -> Owner {
    let named = &files[0].0.owner;
    let on_receipt = |(_, receipt): &(Label, Item)| {
        let head = receipt.head();
        let (name, id) = head.lines().next()?.trim().split_once(':')?.1.strip_suffix(')')?.rsplit_once('(')?;
        let owner = Owner { name: name.trim().to_string(), id: Some(id.to_string()) };
        named.name.ends_with(&format!("_{id}")).then_some(owner)
    };
    files.iter().filter(|(label, item)| is_receipt(label, item)).find_map(on_receipt).unwrap_or_else(|| named.clone())
}
