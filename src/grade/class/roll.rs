//! Reads a class list: a Moodle or Canvas export, or any table with a column of names.

use std::path::Path;

use itertools::Itertools;

use super::spreadsheet::{Row, Spreadsheet};
use crate::model::words::{self, Mistake};

pub const MOST_STUDENTS: usize = 1_000;
const NAME: [&str; 7] = ["name", "full name", "student", "student name", "nom complet", "étudiant", "ονοματεπώνυμο"];
const FIRST_NAME: [&str; 4] = ["first name", "given name", "prénom", "όνομα"];
const LAST_NAME: [&str; 7] = ["last name", "surname", "family name", "nom", "nom de famille", "επώνυμο", "επίθετο"];
const ID: [&str; 6] = ["id", "id number", "student id", "identifier", "identifiant", "email address"];

/// Each student as their paper is headed: the name and, if the list has one, the id.
pub fn read(path: &Path) -> Result<Vec<String>, Mistake> {
    let sheet = Spreadsheet::read(path)?;
    let is_bare_list = sheet.rows.iter().all(|row| row.values().skip(1).all(str::is_empty));
    let (columns, id, rows) = match sheet.table(|row| !name_columns(row).is_empty()) {
        Some((headings, rows)) => (name_columns(headings), headings.column(&ID), rows),
        None if is_bare_list => (vec![0], None, &sheet.rows[..]),
        None => return Err(Mistake::new(format!("{} has no column of names", sheet.name), "head that column `name`")),
    };
    let mut students = Vec::new();
    // Canvas has a row of maximum marks under its headings.
    for row in rows.iter().filter(|row| !words::same(row.get(columns[0]), "Points Possible")) {
        let name = words::shorten(columns.iter().map(|&column| row.get(column)).join(" ").trim(), 100);
        let id = id.map(|column| words::shorten(row.get(column), 100)).filter(|id| !id.is_empty());
        let student = id.as_ref().map_or(name.clone(), |id| format!("{name} ({id})"));
        let mistake = match students.len() {
            _ if name.is_empty() && id.is_none() => continue,
            _ if name.is_empty() => Mistake::new("this student has no name", "give one, or remove the row"),
            _ if students.contains(&student) => {
                Mistake::new(format!("{student} is listed twice"), "add a column `id` that tells them apart")
            }
            MOST_STUDENTS => Mistake::new(format!("there are over {MOST_STUDENTS} students"), "split the list"),
            _ => {
                students.push(student);
                continue;
            }
        };
        return Err(sheet.mistake(row, mistake));
    }
    if students.is_empty() {
        Err(Mistake::new(format!("{} names nobody", sheet.name), "add a row for each student"))
    } else {
        Ok(students)
    }
}

fn name_columns(headings: &Row) -> Vec<usize> {
    match headings.column(&NAME) {
        Some(whole) if headings.column(&FIRST_NAME).is_none() && headings.column(&LAST_NAME).is_none() => vec![whole],
        whole => [headings.column(&FIRST_NAME).or(whole), headings.column(&LAST_NAME).or(whole)]
            .into_iter()
            .flatten()
            .dedup()
            .collect(),
    }
}
