//! Recognises `solution (2).py` and `solution copy.py` as versions of `solution.py`.

use itertools::Itertools;

use super::item::stem;

/// What systems put before a copy's number, or what a platform turns a space into.
const GAPS: [char; 4] = [' ', '-', '_', '+'];
const COPY_WORDS: [&str; 3] = ["copy", "copie", "αντίγραφο"];

/// Takes each file's path and when it was handed in, latest first. Versions of one file all get one path, unless two
/// came at the same time: a number in a name does not show which is the later.
pub fn under_one_name(files: &[(Vec<String>, (u64, u64))]) -> Vec<Vec<String>> {
    let mut paths = files.iter().map(|(path, _)| path.clone()).collect_vec();
    let groups = (0..files.len()).into_group_map_by(|&place| original(&paths[place]).join("/").to_lowercase());
    for versions in groups.into_values() {
        if versions.len() > 1 && versions.iter().map(|&place| files[place].1).all_unique() {
            let path = original(&paths[versions[0]]);
            versions.iter().for_each(|&place| paths[place].clone_from(&path));
        }
    }
    paths
}

fn original(path: &[String]) -> Vec<String> {
    let mut path = path.to_vec();
    if let Some(name) = path.last_mut() {
        let whole = name.strip_suffix(".tar.gz").unwrap_or(stem(name));
        let plain = std::iter::successors(Some(whole), |stem| without_last_mark(stem)).last().unwrap_or(whole);
        *name = format!("{plain}{}", &name[whole.len()..]);
    }
    path
}

/// A mark is `(2)`, `copy` or `copy 2`. A bare number is none, since `part 2` is no copy of `part`.
fn without_last_mark(stem: &str) -> Option<&str> {
    let is_digit = |c: char| c.is_ascii_digit();
    let numbered = stem.strip_suffix(')').and_then(|rest| rest.trim_end_matches(is_digit).strip_suffix('('));
    let worded = || {
        let (rest, word) = stem.trim_end_matches(is_digit).trim_end_matches(GAPS).rsplit_once(GAPS)?;
        COPY_WORDS.contains(&word.to_lowercase().as_str()).then_some(rest)
    };
    numbered.or_else(worded).map(|rest| rest.trim_end_matches(GAPS)).filter(|rest| !rest.is_empty())
}
