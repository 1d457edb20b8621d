//! Reads whose a file is from the name that a learning platform gave it.

use itertools::Itertools;

use super::item::{SOLUTION, stem};
use crate::model::words;

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Owner {
    pub name: String,
    pub id: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    Moodle,
    Canvas,
    Blackboard,
    Brightspace,
}

/// What the name of a file or a folder tells.
pub struct Label {
    pub platform: Option<Platform>,
    pub owner: Owner,
    pub is_late: bool,
    /// Higher for a later attempt, where a download holds them all.
    pub attempt: u64,
    /// Higher for a later upload within one attempt.
    pub upload: u64,
    /// As the student called the file. Empty if the name does not tell.
    pub own_name: String,
}

/// Whose names to believe. The others' cannot be mistaken, but `lab_3_1001_solution.py` looks like one of Canvas's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Platforms {
    All,
    AllButCanvas,
}

impl Platforms {
    /// Several pieces of work that would all be the only student's are not from Canvas, unless they are one
    /// `solution` and its modules.
    pub fn behind<'a>(names: impl Iterator<Item = &'a str>, is_work: impl Fn(&str) -> bool) -> Platforms {
        let labels = names.unique().filter_map(Label::in_canvas).collect_vec();
        let work = labels.iter().map(|label| &label.own_name).filter(|name| is_work(name)).collect_vec();
        let solutions = work.iter().filter(|name| words::same(stem(name), SOLUTION)).count();
        let has_one_id = labels.iter().map(|label| &label.owner.id).all_equal();
        if has_one_id && work.len() > 1 && solutions != 1 { Platforms::AllButCanvas } else { Platforms::All }
    }

    pub fn read(self, file: &str) -> Option<Label> {
        Label::in_moodle(file)
            .or_else(|| Label::in_blackboard(file))
            .or_else(|| Label::in_brightspace(file))
            .or_else(|| Label::in_canvas(file).filter(|_| self == Platforms::All))
    }
}

impl Label {
    pub fn plain(name: &str) -> Label {
        Label::new(None, name, None, "")
    }

    pub fn of(file: &str) -> Option<Label> {
        Platforms::All.read(file)
    }

    fn new(platform: Option<Platform>, name: &str, id: Option<&str>, own_name: &str) -> Label {
        let owner = Owner { name: name.to_string(), id: id.map(String::from) };
        let own_name = own_name.trim_start_matches('.').to_string();
        Label { platform, owner, is_late: false, attempt: 0, upload: 0, own_name }
    }

    /// `Full Name_ID_assignsubmission_file_FILE`. The default group has no id.
    fn in_moodle(file: &str) -> Option<Label> {
        let (student, rest) = file.split_once("_assignsubmission_")?;
        let numbered = student.rsplit_once('_').filter(|(_, id)| is_number(id));
        let (name, id) = numbered.map_or((student.trim_end_matches('_'), None), |(name, id)| (name, Some(id)));
        Some(Label::new(Some(Platform::Moodle), name, id, rest.split_once('_').map_or("", |(_, own_name)| own_name)))
    }

    /// `Assignment_USER_attempt_2026-03-01-10-15-00_FILE`, or `….txt` for the receipt. Both the assignment and the
    /// user may hold underscores, so the name keeps both, and no two students are merged.
    fn in_blackboard(file: &str) -> Option<Label> {
        file.match_indices("_attempt_").find_map(|(place, separator)| {
            let (name, rest) = (&file[..place], &file[place + separator.len()..]);
            let (time, rest) = rest.split_at_checked("2026-03-01-10-15-00".len())?;
            let attempt = time.split('-').collect_array::<6>()?.concat().parse().ok()?;
            let (id, own_name) = (name.rsplit_once('_')?.1, rest.strip_prefix('_').unwrap_or_default());
            Some(Label { attempt, ..Label::new(Some(Platform::Blackboard), name, Some(id), own_name) })
        })
    }

    /// `USER-ASSIGNMENT - Full Name - Mar 1, 2026 1015 AM`, as a folder or followed by ` - FILE`.
    fn in_brightspace(file: &str) -> Option<Label> {
        let parts = file.split(" - ").collect_vec();
        let (id, _) = parts[0].split_once('-').filter(|(user, assignment)| is_number(user) && is_number(assignment))?;
        let date = (2..parts.len()).find(|&place| numbers(parts[place]).count() >= 3)?;
        let (name, own_name) = (parts[1..date].join(" - "), parts[date + 1..].join(" - "));
        let attempt = minutes(parts[date]).unwrap_or(0);
        Some(Label { attempt, ..Label::new(Some(Platform::Brightspace), &name, Some(id), &own_name) })
    }

    /// `name[_LATE]_USER_ATTACHMENT_FILE` or `[LATE_]anon_ID_ATTACHMENT_FILE`. An entry of text has no attachment.
    fn in_canvas(file: &str) -> Option<Label> {
        let parts = file.split('_').collect_vec();
        let id = canvas_id(&parts)?;
        let is_late = id > 1 && (parts[0] == "LATE" || parts[id - 1].eq_ignore_ascii_case("late"));
        let name = if parts[0] == "LATE" { &parts[1..id] } else { &parts[..id - usize::from(is_late)] };
        let (upload, own_name) = match &parts[id + 1..] {
            [entry] => (0, entry.to_string()),
            [attachment, own_name @ ..] => (attachment.parse().ok()?, without_copy_suffix(&own_name.join("_"))),
            [] => return None,
        };
        let label = Label::new(Some(Platform::Canvas), &name.join("_"), Some(parts[id]), &own_name);
        // `test_1_3_nodes.py` is a student's own.
        (!name.is_empty() && name != ["test"]).then_some(Label { is_late, upload, ..label })
    }
}

/// The place of the student's id among the parts of a name.
fn canvas_id(parts: &[&str]) -> Option<usize> {
    let is_followed_well = |id: usize| match parts.get(id + 1..) {
        Some(["text.html" | "link.html"]) => true,
        Some([attachment, _, ..]) => is_number(attachment),
        _ => false,
    };
    let anonymous = match parts {
        ["anon", ..] => Some(1),
        ["LATE", "anon", ..] => Some(2),
        _ => None,
    };
    let is_id = |&id: &usize| is_number(parts[id]) && is_followed_well(id);
    anonymous.filter(|&id| is_followed_well(id)).or_else(|| {
        let first = (1..parts.len()).find(is_id)?;
        // A group's name may end in a number, and a file's may start with one. Such numbers are short, and ids long.
        let is_short = |place: usize| parts[place].len() <= 2;
        let ends_group = parts[first - 1] != "LATE" && is_short(first) && is_id(&(first + 1)) && !is_short(first + 2);
        Some(first + usize::from(ends_group))
    })
}

/// Canvas adds a number, and later a UUID, to a file that is handed in again. An import would then miss it.
fn without_copy_suffix(name: &str) -> String {
    const UUID_GROUPS: [usize; 5] = [8, 4, 4, 4, 12];
    let pieces = stem(name).split('-').collect_vec();
    let is_group =
        |(piece, length): (&&str, usize)| piece.len() == length && piece.bytes().all(|c| c.is_ascii_hexdigit());
    let suffix = match pieces[1..].last_chunk::<5>() {
        Some(last) if last.iter().zip(UUID_GROUPS).all(is_group) => UUID_GROUPS.len(),
        _ => usize::from(pieces[1..].last().is_some_and(|last| is_number(last))),
    };
    pieces[..pieces.len() - suffix].join("-") + &name[stem(name).len()..]
}

/// A number that grows with an English date such as `Mar 2, 2026 915 PM` or `2 March 2026 2115`.
fn minutes(date: &str) -> Option<u64> {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let date = date.to_lowercase();
    let words = date.split(|c: char| !c.is_alphabetic()).collect_vec();
    let month = MONTHS.iter().position(|month| words.iter().any(|word| word.starts_with(month)))? as u64;
    let [day, year, time] = numbers(&date).collect_array()?;
    let hour = match (words.contains(&"am"), words.contains(&"pm")) {
        (false, false) => time / 100,
        (_, is_afternoon) => time / 100 % 12 + 12 * u64::from(is_afternoon),
    };
    Some((((year * 12 + month) * 31 + day) * 24 + hour) * 60 + time % 100)
}

fn numbers(text: &str) -> impl Iterator<Item = u64> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<u32>().ok()).map(u64::from)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_digit())
}
