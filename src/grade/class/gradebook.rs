//! Fills in a teacher's Moodle worksheet or Canvas export.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;

use super::names::{self, Student};
use super::spreadsheet::{Row, Spreadsheet, number};
use crate::grade::assessment::{Assessment, figure};
use crate::model::words::{self, Mistake};

pub struct Gradebook {
    sheet: Spreadsheet,
    platform: Platform,
    column: Column,
}

/// A column that can take marks.
struct Column {
    place: usize,
    /// As it is written.
    maximum: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Platform {
    Moodle,
    Canvas,
}

pub struct Filled {
    pub text: String,
    /// What was done, and who was left out.
    pub notes: Vec<String>,
}

impl Platform {
    /// Moodle's headings are in the teacher's language, so none is looked for.
    fn table(self, sheet: &Spreadsheet) -> Option<(&Row, &[Row])> {
        let table = sheet.table(|row| match self {
            Platform::Canvas => row.column(&["ID"]).is_some() && row.column(&["Section"]).is_some(),
            Platform::Moodle => row.values().filter(|value| !value.is_empty()).count() >= 3,
        });
        table.filter(|(headings, rows)| rows.iter().any(|row| self.id(headings, row).is_some()))
    }

    fn id<'a>(self, headings: &Row, row: &'a Row) -> Option<&'a str> {
        let id = match self {
            Platform::Canvas => row.get(headings.column(&["ID"])?),
            // As in `Participant 11`.
            Platform::Moodle => {
                let word = row.get(0).trim_end_matches(|c: char| c.is_ascii_digit());
                word.contains(char::is_alphabetic).then(|| &row.get(0)[word.len()..])?
            }
        };
        (!id.is_empty()).then_some(id)
    }

    fn columns(self, headings: &Row, rows: &[Row]) -> Vec<Column> {
        let (students, others): (Vec<_>, Vec<_>) = rows.iter().partition(|row| self.id(headings, row).is_some());
        let maximum = |place: usize| match self {
            // In the row `Points Possible`.
            Platform::Canvas => others.iter().map(|row| row.get(place)).find(|cell| number(cell).is_some()),
            // In the next column, on every row.
            Platform::Moodle => {
                let takes_marks =
                    students.iter().map(|row| row.get(place)).all(|cell| cell.is_empty() || number(cell).is_some());
                students.iter().map(|row| row.get(place + 1)).all_equal_value().ok().filter(|_| takes_marks)
            }
        };
        let column = |place| {
            let maximum = maximum(place).filter(|cell| number(cell) > Some(0.0))?;
            Some(Column { place, maximum: maximum.to_string() })
        };
        let mut columns = (1..headings.width()).filter_map(column).collect_vec();
        // A worksheet has one such column. Any before it only look like it, as when all have the same mark.
        if self == Platform::Moodle {
            columns.drain(..columns.len().saturating_sub(1));
        }
        columns
    }
}

impl Gradebook {
    /// `wanted` is a column's heading.
    pub fn read(path: &Path, wanted: Option<&str>) -> Result<Gradebook, Mistake> {
        let sheet = Spreadsheet::read(path)?;
        let table = |platform: Platform| Some((platform, platform.table(&sheet)?));
        let Some((platform, (headings, rows))) = table(Platform::Canvas).or_else(|| table(Platform::Moodle)) else {
            let cause = format!("{} is neither a Moodle worksheet nor a Canvas export, or lists nobody", sheet.name);
            return Err(Mistake::new(
                cause,
                "use Moodle's \"Download grading worksheet\", or Export in Canvas's gradebook",
            ));
        };
        let column = choose(platform.columns(headings, rows), headings, wanted);
        let column = column.map_err(|mistake| sheet.mistake(headings, mistake))?;
        if let Some(short) = rows.iter().find(|row| platform.id(headings, row).is_some() && row.width() <= column.place)
        {
            return Err(
                sheet.mistake(short, Mistake::new("it ends before the column of marks", "download the file again"))
            );
        }
        Ok(Gradebook { sheet, platform, column })
    }

    pub fn students(&self) -> Vec<Student<'_>> {
        let (headings, rows) = self.platform.table(&self.sheet).expect("it was found when the file was read");
        let name = usize::from(self.platform == Platform::Moodle);
        rows.iter()
            .filter_map(|row| Some(Student { id: Some(self.platform.id(headings, row)?), name: row.get(name) }))
            .collect()
    }

    pub fn fill(&self, class: &[Assessment]) -> Result<Filled, Mistake> {
        let (headings, rows) = self.platform.table(&self.sheet).expect("it was found when the file was read");
        let by_id = class.iter().filter_map(|one| Some((one.id.as_deref()?, one))).into_group_map();
        let listed: HashMap<&str, usize> = rows.iter().filter_map(|row| self.platform.id(headings, row)).counts();
        let (mut marks, mut absent, mut doubtful) = (Vec::new(), Vec::new(), Vec::new());
        let separator = self.decimal_separator(rows);
        for (row, id) in rows.iter().filter_map(|row| Some((row, self.platform.id(headings, row)?))) {
            match by_id.get(id).map(Vec::as_slice) {
                None => absent.push(self.who(row, id)),
                Some([one]) if self.may_be(row, one) => marks.push((row, self.mark(one).replace('.', separator))),
                Some(ones) => doubtful.push(format!(
                    "{} has the id of {}",
                    self.who(row, id),
                    words::list(ones.iter().map(|one| &one.name))
                )),
            }
        }
        if marks.is_empty() {
            let cause = format!("nobody in {} has the id and the name of a submission", self.sheet.name);
            return Err(Mistake::new(
                cause,
                "mark the platform's own download, and give the file of the same assignment",
            ));
        }
        let unlisted = class.iter().filter(|one| one.id.as_deref().is_none_or(|id| !listed.contains_key(id)));
        let (heading, maximum) = (headings.get(self.column.place), &self.column.maximum);
        let lists = [
            ("In the gradebook with no submission, and left as they were", absent),
            ("Handed in, but not in the gradebook", unlisted.map(|one| one.student().name_and_id()).collect()),
            ("In doubt, and left as they were", doubtful),
        ];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
        let mut notes =
            vec![format!("Filled in {} under \"{heading}\", out of {maximum}.", words::count(marks.len(), "mark"))];
        notes.extend(lists.map(|(heading, list)| format!("{heading}:\n  {}", list.join("\n  "))));
        Ok(Filled { text: self.sheet.with_numbers(self.column.place, &marks), notes })
    }

    fn mark(&self, assessment: &Assessment) -> String {
        figure(assessment.percent() / 100.0 * number(&self.column.maximum).unwrap_or_default())
    }

    /// That of the file's own numbers. With none to go by, a file with semicolons has decimal commas.
    fn decimal_separator(&self, rows: &[Row]) -> &'static str {
        let marks = rows.iter().map(|row| row.get(self.column.place));
        let numbers = [self.column.maximum.as_str()].into_iter().chain(marks).filter(|cell| number(cell).is_some());
        match numbers.flat_map(str::chars).find(|c| !c.is_ascii_digit()) {
            Some(',') => ",",
            None if self.sheet.separator == b';' => ",",
            _ => ".",
        }
    }

    /// Moodle numbers the participants afresh for each assignment, so another's worksheet has the ids of other people.
    fn may_be(&self, row: &Row, assessment: &Assessment) -> bool {
        let written = row.values().flat_map(names::parts).collect_vec();
        self.platform == Platform::Canvas
            || names::parts(assessment.student().bare_name())
                .iter()
                .all(|part| written.iter().any(|word| word.contains(part)))
            || written.concat().contains(&names::parts(assessment.student().bare_name()).concat())
    }

    fn who(&self, row: &Row, id: &str) -> String {
        format!("{} ({id})", row.get(usize::from(self.platform == Platform::Moodle)))
    }
}

fn choose(mut columns: Vec<Column>, headings: &Row, wanted: Option<&str>) -> Result<Column, Mistake> {
    let known = words::list(columns.iter().map(|column| format!("\"{}\"", headings.get(column.place))));
    if columns.is_empty() {
        let remedy = "use the file as the platform gave it, for an assignment that is marked in points";
        return Err(Mistake::new("no column takes marks out of a maximum", remedy));
    }
    // Canvas puts the assignment's id after its name.
    let is_called = |heading: &str, wanted| {
        words::same(heading, wanted) || heading.rsplit_once(" (").is_some_and(|(name, _)| words::same(name, wanted))
    };
    columns.retain(|column| wanted.is_none_or(|wanted| is_called(headings.get(column.place), wanted)));
    columns.into_iter().exactly_one().map_err(|mut left| {
        let cause = match (wanted, left.next()) {
            (Some(wanted), None) => format!("no column of marks is called `{wanted}`"),
            _ => "several columns could take the marks".to_string(),
        };
        Mistake::new(cause, format!("give --column the heading of one; it has {known}"))
    })
}
