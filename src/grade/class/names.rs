//! Finds the student whom a teacher names.

use itertools::Itertools;

use crate::grade::intake::item::stem;
use crate::model::words::{self, Mistake};

#[derive(Clone, Copy)]
pub struct Student<'a> {
    /// No other has the same: a namesake's ends in their id.
    pub name: &'a str,
    pub id: Option<&'a str>,
}

impl<'a> Student<'a> {
    /// Without the id that tells namesakes apart.
    pub fn bare_name(self) -> &'a str {
        self.id.and_then(|id| self.name.strip_suffix(&format!(" ({id})"))).unwrap_or(self.name)
    }

    pub fn name_and_id(self) -> String {
        self.id.map_or(self.name.to_string(), |id| format!("{} ({id})", self.bare_name()))
    }

    /// Canvas runs the names together, surname first, so any turn of them counts.
    fn is_called(self, given: &[String]) -> bool {
        let turns = (0..given.len()).map(|turn| [&given[turn..], &given[..turn]].concat().concat()).collect_vec();
        [self.name, self.bare_name(), stem(self.name)].iter().any(|name| turns.contains(&parts(name).concat()))
    }
}

/// The words of a name, with no capitals or accents.
pub fn parts(name: &str) -> Vec<String> {
    let name = words::unaccented(name);
    name.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).map(String::from).collect()
}

/// The place of the one student who has that id or that name.
pub fn find(id_or_name: &str, class: &[Student]) -> Result<usize, Mistake> {
    const MOST_CHARS: usize = 200;
    let id_or_name = words::shorten(id_or_name, MOST_CHARS);
    let mut found = class.iter().positions(|one| one.id.is_some_and(|id| words::same(id, &id_or_name))).collect_vec();
    if found.is_empty() {
        let given = parts(&id_or_name);
        found = class.iter().positions(|one| one.is_called(&given)).collect();
    }
    match found[..] {
        [only] => Ok(only),
        [] => {
            let near = words::closest(&id_or_name, class.iter().map(|one| one.name));
            let remedy = near.map(|name| format!("did you mean `{name}`?"));
            let remedy = remedy.unwrap_or("give the id or the name of someone who handed in".to_string());
            Err(Mistake::new(format!("no submission is from `{id_or_name}`"), remedy))
        }
        _ => {
            let namesakes = words::processes(found.iter().map(|&place| class[place].name_and_id()));
            Err(Mistake::new(
                format!("`{id_or_name}` could be any of {namesakes}"),
                "name the one that you mean in full",
            ))
        }
    }
}
