//! `--similar`

use serde_json::json;

use super::{RIGHT, with_lab};

const OTHER: &str = include_str!("../../labs/central/other.py");

#[test]
fn a_disguised_copy_is_listed_and_untouched_starters_are_not() {
    let folder = with_lab();
    folder.jeton(&["new", "lab", "lab.toml", "start"]).exits(0);
    let disguised =
        RIGHT.replace("busy", "taken").replace("sender", "who").replace("\"\n", "\"  # mine\n\n").replace(", ", " ,  ");
    assert_ne!(disguised, RIGHT);
    let starter = folder.read("start/solution.py");
    for (name, text) in [("ann", RIGHT), ("bob", OTHER), ("cy", &disguised), ("di", &starter), ("ed", &starter)] {
        folder.write(&format!("class/{name}/solution.py"), text);
    }
    let command = ["grade", "lab.toml", "class", "--test", "Alone", "--format", "json", "--out", "out"];
    let (plain, told) = (folder.jeton(&command).json(), folder.jeton(&[&command[..], &["--similar"]].concat()).json());
    assert_eq!(told["similar"], json!([{ "names": ["ann", "cy"], "similarity": 1.0 }]));
    assert_eq!((&told["submissions"], plain.get("similar")), (&plain["submissions"], None));
    assert_eq!(folder.read("out/_sources/submissions/bob/solution.py"), OTHER);
    assert!(folder.read("out/summary.txt").contains("1.00  ann and cy"));
}

#[test]
fn what_the_whole_class_shares_counts_for_little() {
    // A line of operators that no other line has.
    let line = |number: usize| {
        (0..12).map(|bit| if number >> bit & 1 == 1 { "x + " } else { "x - " }).collect::<String>()
            + &format!("{number}\n")
    };
    let own = |number: usize| (0..8).map(|term| format!("x = {number}{term}\n")).collect::<String>();
    let common: String = (0..40).map(line).collect();
    let mut class = Vec::from_iter((1..=30).map(|number| format!("{common}{}", own(number))));
    class.push(class[6].replace('x', "y"));
    let pairs = jeton::grade::class::similarity::pairs(&class, &[]);
    assert_eq!(Vec::from_iter(pairs.iter().map(|pair| pair.programs)), [[6, 30]]);
}
