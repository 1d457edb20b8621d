//! `jeton compare`, against the costs that textbooks give.

use itertools::Itertools;
use serde_json::Value;

use crate::support::jeton;

fn rows(arguments: &str) -> Vec<Value> {
    let arguments = ["compare", "--format", "json"].into_iter().chain(arguments.split(' ')).collect_vec();
    jeton(&arguments).json()["rows"].as_array().unwrap().clone()
}

fn figure(row: &Value, name: &str) -> f64 {
    row[name].as_f64().unwrap_or_else(|| panic!("no {name} in {row}"))
}

#[track_caller]
fn assert_figures<const N: usize>(row: &Value, names: [&str; N], expected: [f64; N]) {
    for (name, expected) in names.into_iter().zip(expected) {
        assert!((figure(row, name) - expected).abs() < 1e-3, "{name} should be {expected} in {row}");
    }
}

#[test]
fn an_entry_with_no_rival_costs_what_the_textbooks_say() {
    let rows = rows("central lamport ricart-agrawala chandy --processes 2..6,17,32 --load light");
    assert_eq!(rows.len(), 4 * 7);
    for row in rows {
        let n = figure(&row, "processes");
        let (before, after, busiest) = match row["algorithm"].as_str().unwrap() {
            "central" => (2.0, 1.0, 0.5),
            "lamport" => (2.0 * (n - 1.0), n - 1.0, 1.0 / n),
            "ricart-agrawala" => (2.0 * (n - 1.0), 0.0, 1.0 / n),
            _ => (n, 0.0, 1.0 / n),
        };
        let names = ["messages", "before_entry", "on_exit", "waiting", "busiest_share"];
        assert_figures(&row, names, [before + after, before, after, 2.0, busiest]);
    }
}

#[test]
fn under_heavy_load_a_coordinator_hands_over_in_two_messages_and_the_others_in_one() {
    for row in rows("central lamport ricart-agrawala chandy le-lann --processes 3,8,32 --load heavy") {
        let n = figure(&row, "processes");
        let (messages, gap, clients) = match row["algorithm"].as_str().unwrap() {
            "central" => (3.0, 2.0, n - 1.0),
            "lamport" => (3.0 * (n - 1.0), 1.0, n),
            "ricart-agrawala" => (2.0 * (n - 1.0), 1.0, n),
            "chandy" => (n, 1.0, n),
            _ => (1.0, 1.0, n),
        };
        // Between two stays of its own, a client sees one stay of each other, of 2 ticks.
        assert_figures(&row, ["messages", "hand_over", "waiting"], [messages, gap, clients * (gap + 2.0) - 2.0]);
    }
}

#[test]
fn raymond_costs_twice_the_mean_distance_in_the_tree_which_grows_as_a_logarithm() {
    fn distance(a: u32, b: u32) -> u32 {
        if a == b { 0 } else { 1 + distance(a.max(b) / 2, a.min(b)) }
    }
    for row in rows("raymond --load light") {
        let n = figure(&row, "processes");
        let total: u32 = (1..=n as u32).cartesian_product(1..=n as u32).map(|(a, b)| distance(a, b)).sum();
        assert_figures(&row, ["messages"], [2.0 * f64::from(total) / (n * (n - 1.0))]);
        assert!((1.5..2.5).contains(&(figure(&row, "messages") / n.log2())), "{row}");
    }
}

#[test]
fn an_election_costs_its_worst_case() {
    let measured = rows("bully chang-roberts --processes 8").iter().map(|row| figure(row, "messages")).collect_vec();
    assert_eq!(measured, [28 + 28 + 7 * 7, 3 * 8 - 1, 28 + 28 + 8 * 7, 36 + 8].map(f64::from));
}

#[test]
fn agreement_is_measured_in_messages_and_rounds() {
    let [generals] = &rows("oral-messages --processes 4")[..] else { panic!("load means nothing to generals") };
    assert_figures(generals, ["messages", "rounds"], [9.0, 2.0]);
    assert_figures(&rows("flooding --processes 5")[0], ["messages", "rounds"], [2.0 * 5.0 * 4.0, 2.0]);
    assert_figures(&rows("two-phase-commit --processes 5")[0], ["messages", "ticks"], [3.0 * 4.0, 3.0]);
}

#[test]
fn every_algorithm_compares_and_meets_its_own_formula() {
    let list = jeton(&["list", "--json"]).json();
    for algorithm in list["algorithms"].as_array().unwrap().iter().filter(|entry| entry["problem"] != "clocks") {
        for row in rows(&format!("{} --processes 3..10", algorithm["id"].as_str().unwrap())) {
            let ratio = || figure(&row, "messages") / figure(&row, "predicted");
            match row["fit"].as_str() {
                Some("exactly") => assert_eq!(row["messages"], row["predicted"], "{row}"),
                Some("at least") => assert!(ratio() >= 1.0, "{row}"),
                Some("at most") => assert!(ratio() <= 1.0, "{row}"),
                // One random run among so few can be far from the mean.
                Some(_) if row["algorithm"] == "gossip" && figure(&row, "processes") < 5.0 => {}
                Some(_) => assert!((0.75..1.25).contains(&ratio()), "{row}"),
                None => assert!(figure(&row, "messages") > 0.0, "{row}"),
            }
        }
    }
}

#[test]
fn the_table_and_its_chart_fit_80_columns_and_can_be_ascii() {
    let arguments = ["compare", "Lamport", "raymond", "lamport", "--processes", "9, 3,5"];
    let drawn = jeton(&arguments).exits(0).prints(&["exactly 3(n-1)", "HEAVY LOAD", "█ 24 at n = 9"]).stdout;
    assert!(drawn.lines().all(|line| line.chars().count() <= 80), "{drawn}");
    assert_eq!(drawn.matches("lamport:").count(), 2, "once for each load");
    let plain = jeton(&[&arguments[..], &["--ascii"]].concat()).exits(0).prints(&["# 24 at n = 9"]).stdout;
    assert!(plain.is_ascii(), "{plain}");
}

#[test]
fn csv_holds_the_same_rows_as_json() {
    let text = jeton(&["compare", "maekawa", "central", "--processes", "4,5", "--format", "csv"]).exits(0).stdout;
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let names = reader.headers().unwrap().clone();
    for (record, row) in reader.records().zip_eq(rows("maekawa central --processes 4,5")) {
        for (name, cell) in names.iter().zip_eq(&record.unwrap()) {
            assert_eq!(cell, row[name].to_string().trim_matches('"').replace("null", ""));
        }
    }
}

#[test]
fn a_bad_request_names_its_cause() {
    let cases = [
        ("lamport bully", "different problems: mutual-exclusion and election"),
        ("lamprot", "did you mean `lamport`"),
        ("clocks", "has no cost"),
        ("lamport --processes 9..3", "write 3..9"),
        ("lamport --processes 3..1000", "2 to 64"),
        ("lamport --processes 3-9", "3..32, 8 or 3,5,9"),
        ("lamport --load medium", "light, heavy"),
    ];
    for (arguments, cause) in cases {
        jeton(&["compare"].into_iter().chain(arguments.split(' ')).collect_vec()).exits(2).complains(&[cause]);
    }
}

#[test]
fn the_verdict_comes_first_and_fits_one_screen() {
    let all = [
        "compare",
        "central",
        "lamport",
        "ricart-agrawala",
        "maekawa",
        "le-lann",
        "chandy",
        "raymond",
        "--processes",
        "9",
    ];
    let verdict = jeton(&[&all[..], &["--format", "verdict"]].concat()).exits(0).stdout;
    assert!(verdict.lines().count() <= 23 && verdict.lines().all(|line| line.chars().count() <= 80), "{verdict}");
    // With everyone waiting, the ring needs 1 message for an entry.
    assert!(verdict.contains("Under heavy load, messages per entry with 9 processes. Fewest: le-lann."), "{verdict}");
    assert!(jeton(&all).stdout.starts_with(verdict.split("\nAdd --format").next().unwrap()));
}
