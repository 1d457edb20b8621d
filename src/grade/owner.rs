//! Reads whose a file is from the name that Moodle or Canvas gave it.

use itertools::Itertools;

use super::inventory::stem;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner {
    pub name: String,
    pub id: Option<String>,
}

/// What the name of a file or a folder tells.
pub struct Label {
    pub owner: Owner,
    pub is_late: bool,
    /// Higher for a later upload.
    pub upload: u64,
    /// As the student called the file. Empty if the name does not tell.
    pub own_name: String,
}

/// Whose names to believe. Moodle's cannot be mistaken, but `lab_3_1001_solution.py` looks like one of Canvas's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Platforms {
    Moodle,
    MoodleAndCanvas,
}

impl Platforms {
    /// Several pieces of work that would all be one student's are not from Canvas.
    pub fn behind<'a>(work: impl Iterator<Item = &'a str>) -> Platforms {
        let ids = work.unique().filter_map(Label::in_canvas).map(|label| label.owner.id).collect_vec();
        if ids.len() > 1 && ids.iter().all_equal() { Platforms::Moodle } else { Platforms::MoodleAndCanvas }
    }

    pub fn read(self, file: &str) -> Option<Label> {
        Label::in_moodle(file).or_else(|| Label::in_canvas(file).filter(|_| self == Platforms::MoodleAndCanvas))
    }
}

impl Label {
    pub fn plain(name: &str) -> Label {
        Label::new(name, None, "")
    }

    pub fn of(file: &str) -> Option<Label> {
        Platforms::MoodleAndCanvas.read(file)
    }

    fn new(name: &str, id: Option<&str>, own_name: &str) -> Label {
        let owner = Owner { name: name.to_string(), id: id.map(String::from) };
        Label { owner, is_late: false, upload: 0, own_name: own_name.trim_start_matches('.').to_string() }
    }

    /// `Full Name_ID_assignsubmission_file_FILE`
    fn in_moodle(file: &str) -> Option<Label> {
        let (student, rest) = file.split_once("_assignsubmission_")?;
        let (name, id) = student.rsplit_once('_').filter(|(_, id)| is_number(id))?;
        Some(Label::new(name, Some(id), rest.split_once('_').map_or("", |(_, own_name)| own_name)))
    }

    /// `name[_LATE]_USER_ATTACHMENT_FILE`
    fn in_canvas(file: &str) -> Option<Label> {
        let parts = file.split('_').collect_vec();
        let id = 1 + parts.windows(4).position(|four| is_number(four[1]) && is_number(four[2]))?;
        let is_late = id > 1 && parts[id - 1].eq_ignore_ascii_case("late");
        let (name, own_name) = (parts[..id - usize::from(is_late)].join("_"), parts[id + 2..].join("_"));
        // Canvas numbers a file that is handed in again, and an import would then miss it.
        let numbered = stem(&own_name).rsplit_once('-').filter(|(_, copy)| is_number(copy));
        let own_name = numbered.map_or(own_name.clone(), |(first, _)| own_name.replacen(stem(&own_name), first, 1));
        Some(Label { is_late, upload: parts[id + 1].parse().ok()?, ..Label::new(&name, Some(parts[id]), &own_name) })
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_digit())
}
