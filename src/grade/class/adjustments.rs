//! The file of `--adjust`: a teacher's own changes to marks.

use std::path::Path;

use itertools::Itertools;

use super::names::{self, Student};
use super::spreadsheet::{Row, Spreadsheet, number};
use crate::grade::assessment::{Adjustment, Amount, Change};
use crate::model::words::Mistake;

const COLUMNS: [&str; 3] = ["student", "score", "reason"];

/// For each student of the class, in its order. `max_score` is what a submission is marked out of.
pub fn read(path: &Path, class: &[Student], max_score: u32) -> Result<Vec<Vec<Adjustment>>, Mistake> {
    let sheet = Spreadsheet::read(path)?;
    let columns = |row: &Row| COLUMNS.iter().filter_map(|name| row.column(&[name])).collect_array::<3>();
    let table = sheet.table(|row| columns(row).is_some());
    let Some(((headings, rows), [student, score, reason])) = table.and_then(|table| Some((table, columns(table.0)?)))
    else {
        let cause = format!("{} has no row with the headings student, score and reason", sheet.name);
        return Err(Mistake::new(cause, "start it with the line `student,score,reason`"));
    };
    let mut adjustments = vec![Vec::new(); class.len()];
    for row in rows {
        let adjustment = || {
            if row.values().skip(headings.width()).any(|value| !value.is_empty()) {
                let remedy = "put quotes round a score or a reason that has a comma";
                return Err(Mistake::new("it has more cells than there are headings", remedy));
            }
            let (place, change) = (names::find(row.get(student), class)?, change(row.get(score), max_score)?);
            match row.get(reason) {
                "" => Err(Mistake::new("it gives no reason", "write one: the student will read it")),
                reason => Ok((place, Adjustment { change, reason: reason.to_string() })),
            }
        };
        let (place, adjustment) = adjustment().map_err(|mistake| sheet.mistake(row, mistake))?;
        adjustments[place].push(adjustment);
    }
    Ok(adjustments)
}

fn change(cell: &str, max_score: u32) -> Result<Change, Mistake> {
    // An apostrophe keeps a spreadsheet from dropping a plus sign.
    let text: String = cell.trim_start_matches('\'').split_whitespace().collect();
    let (change, rest): (fn(Amount) -> Change, _) = match (text.strip_prefix('+'), text.strip_prefix(['-', '−', '–']))
    {
        (Some(rest), _) => (Change::Add, rest),
        (_, Some(rest)) => (Change::Deduct, rest),
        _ => (Change::Set, text.as_str()),
    };
    let amount = match rest.strip_suffix('%') {
        Some(percent) => number(percent).map(Amount::Percent),
        None => number(rest).map(Amount::Points),
    };
    match amount {
        None => Err(Mistake::new(format!("`{cell}` is not a score"), "write it as 7, +1 or -10%")),
        Some(amount) if amount.points(max_score) > f64::from(max_score) => Err(Mistake::new(
            format!("`{cell}` is more than the whole work is worth, which is {max_score}"),
            "give it in the points that `jeton grade` prints, or as a percentage",
        )),
        Some(amount) => Ok(change(amount)),
    }
}
