//! The network, blank pictures and slides.

use itertools::Itertools;
use roxmltree::Document;

use crate::support::{Folder, jeton};

const HOSTILE: &str = r#"
algorithm = "central"
title = "<script>alert(1)</script>"
process.p1.name = "<b>Ω & </svg>"
[[step]]
say = "</style><img src=x>"
ask = "<i>Who?"
choices = ["<u>", "b"]
correct = 1
do = ["request p1"]
"#;

fn svg(arguments: &str) -> String {
    jeton(&format!("export {arguments}").split(' ').collect_vec()).exits(0).stdout
}

/// The texts of each group of that class.
fn groups(svg: &str, class: &str) -> Vec<String> {
    let picture = Document::parse(svg).unwrap();
    let found = picture.descendants().filter(|node| node.attribute("class") == Some(class));
    found
        .map(|group| {
            group
                .descendants()
                .filter(|node| node.is_text())
                .filter_map(|node| node.text())
                .map(str::trim)
                .filter(|text| !text.is_empty())
                .join("|")
        })
        .collect()
}

#[test]
fn the_network_shows_the_states_queues_and_messages_of_that_step() {
    let text = "algorithm = 'central'\nworkload.hold = 'manual'\n[[step]]\ndo = ['request p1', 'request p2']\n[[step]]\ndo = ['settle']";
    let folder = Folder::with("a.toml", text);
    let at = |step| folder.jeton(&["export", "a.toml", "--picture", "network", "--step", step]).exits(0).stdout;
    let [start, asking, served] = ["0", "1", "2"].map(at);
    assert_eq!(
        [&start, &asking, &served].map(|picture| groups(picture, "label").join(" ")),
        ["", "REQUEST REQUEST", ""]
    );
    let cards = groups(&served, "process");
    assert!(
        cards[0].starts_with("p1: inside") && cards[1].starts_with("p2: wanting") && cards[2].contains("queue p2"),
        "{cards:?}"
    );
    folder.jeton(&["export", "a.toml", "--step", "3"]).exits(2).complains(&["from 0 to 2"]);
}

#[test]
fn every_sandbox_has_a_network_whose_cards_lie_apart() {
    for algorithm in jeton(&["list", "--json"]).json()["algorithms"].as_array().unwrap() {
        let text = svg(&format!("{} --processes 7 --picture network --step 4", algorithm["id"].as_str().unwrap()));
        let picture = Document::parse(&text).unwrap();
        let frames = picture.descendants().filter(|node| node.attribute("class") == Some("process"));
        let frames = frames
            .map(|card| {
                ["x", "y", "width", "height"]
                    .map(|name| card.first_element_child().unwrap().attribute(name).unwrap().parse::<f64>().unwrap())
            })
            .collect_vec();
        assert_eq!(frames.len(), 7);
        assert!(
            frames.iter().array_combinations().all(|[a, b]| (a[0] - b[0]).abs() > a[2] || (a[1] - b[1]).abs() > a[3]),
            "{algorithm}"
        );
    }
}

#[test]
fn a_blank_picture_has_every_message_and_no_clock_outcome_or_verdict() {
    let (whole, blank) = (svg("lamport-without-fifo"), svg("lamport-without-fifo --blank"));
    assert_eq!(groups(&whole, "message delivered").len(), groups(&blank, "message delivered").len());
    for secret in ["REQUEST 1", "enters", "inside", "violat", "Lamport time", "leaves"] {
        assert!(whole.contains(secret) && !blank.contains(secret), "{secret}");
    }
    assert!(
        groups(&svg("vector-clocks --blank"), "event").iter().all(|text| !text.contains(|c: char| c.is_ascii_digit()))
    );
    assert_eq!(groups(&svg("central-queue --blank --picture network --step 3"), "process"), ["p1", "p2", "p3", "p4"]);
}

#[test]
fn a_problems_own_figure_is_drawn_or_refused() {
    assert!(svg("raft-log --picture figure").contains("c:2"));
    assert!(
        ["abd-two-writers", "berkeley-mean"]
            .iter()
            .all(|id| Document::parse(&svg(&format!("{id} --picture figure"))).is_ok())
    );
    jeton(&["export", "bully", "--picture", "figure"]).exits(2).complains(&["no figure"]);
    jeton(&["export", "bully", "--blank", "--format", "shiviz"]).exits(2).complains(&["--blank does not go"]);
}

#[test]
fn slides_have_every_step_and_each_answer_after_its_question() {
    let (page, blank) = (svg("echo-wave --format html"), svg("echo-wave --format html --blank"));
    let slides = page.split("<section").skip(1).collect_vec();
    // A title, six steps and two answers.
    assert_eq!([slides.len(), blank.matches("<section").count()], [9, 7]);
    assert!(slides.iter().all(|slide| slide.matches("<svg").count() == 2));
    assert_eq!(slides.iter().positions(|slide| slide.contains("Answer:")).collect_vec(), [4, 7]);
    assert!(
        !blank.contains("Answer:")
            && !page.contains("src=")
            && page.matches("http").count() == page.matches("xmlns").count()
    );
}

#[test]
fn a_lessons_texts_stay_texts_on_a_page() {
    let folder = Folder::with("a.toml", HOSTILE);
    folder.jeton(&["export", "a.toml", "-o", "slides.html"]).exits(0);
    folder.jeton(&["new", "handout", "a.toml", "paper.html", "--key"]).exits(0);
    for page in ["slides.html", "paper.html"].map(|name| folder.read(name)) {
        assert!(
            ["<script>alert", "<img", "<i>", "<u>", "<b>Ω"].iter().all(|tag| !page.contains(tag))
                && page.contains("&lt;img")
        );
        assert_eq!(page.matches("<svg").count(), page.matches("</svg>").count());
    }
}
