//! `jeton export`, read back as each format's own readers would.

use std::collections::BTreeMap;

use itertools::Itertools;
use roxmltree::{Document, Node};
use serde_json::Value;

use crate::support::{Folder, jeton};

const HOSTILE: &str = r#"
algorithm = "ricart-agrawala"
title = "<script>a & b</script> #1; x=Ζωή \u001b[2J \uFFFE%%{init}\nend"
process.p1.name = "<b>Ω & \"c\" #;= {\u2028}"
[[step]]
do = ["request p1 resource=<i>&#;", "event p2 as <E&#;>"]
"#;

const MISHAPS: &str = r#"
algorithm = "clocks"
network.order = "any"
[[step]]
do = ["tell p1->p2", "tell p1->p2", "deliver m2", "deliver m1", "tell p2->p3", "drop m3", "crash p3", "recover p3"]
"#;

type Clock = BTreeMap<String, u64>;

fn export(lesson: &str, format: &str) -> String {
    Folder::with("lesson.toml", lesson).jeton(&["export", "lesson.toml", "--format", format]).exits(0).stdout
}

/// Each built-in lesson's id, with its report.
fn course() -> impl Iterator<Item = (String, Value)> {
    let lessons = jeton(&["list", "--json"]).json()["lessons"].as_array().unwrap().clone();
    lessons.into_iter().map(|lesson| {
        let id = lesson["id"].as_str().unwrap();
        (id.to_string(), jeton(&["run", id, "--json"]).json())
    })
}

fn of_class<'a>(picture: &'a Document, class: &str) -> Vec<Node<'a, 'a>> {
    picture.descendants().filter(|node| node.attribute("class") == Some(class)).collect()
}

/// The numbers of a group's first path.
fn coordinates(group: Node) -> Vec<f64> {
    let path = group.descendants().find_map(|node| node.attribute("d")).unwrap();
    path.split(['M', 'L', 'Q', ' ']).filter_map(|number| number.parse().ok()).collect()
}

/// Holds a log to ShiViz's rules, and returns each host's clocks.
fn read_shiviz(log: &str) -> BTreeMap<String, Vec<Clock>> {
    let lines = log.split_terminator(['\n', '\r', '\u{2028}', '\u{2029}']).collect_vec();
    assert_eq!(lines[..2], [r"(?<host>\S*) (?<clock>{.*})\n(?<event>.*)", ""]);
    let mut hosts: BTreeMap<String, Vec<Clock>> = BTreeMap::new();
    for event in lines[2..].chunks(2) {
        assert!(!event[1].is_empty());
        let (host, clock) = event[0].split_once(char::is_whitespace).unwrap();
        let clock: Clock = serde_json::from_str(clock).unwrap();
        let earlier = hosts.get(host).map_or(&[][..], Vec::as_slice);
        assert_eq!(clock[host], earlier.len() as u64 + 1, "{event:?}");
        let heard_of =
            clock.iter().filter(|(other, _)| *other != host).map(|(other, &n)| &hosts[other][n as usize - 1]);
        for cause in heard_of.chain(earlier.last()) {
            assert!(cause.iter().all(|(other, count)| clock[other] >= *count), "{event:?} forgets {cause:?}");
        }
        hosts.entry(host.to_string()).or_default().push(clock);
    }
    hosts
}

#[test]
fn every_lesson_is_drawn_with_all_its_messages_and_entries() {
    for (id, report) in course() {
        let text = jeton(&["export", &id]).exits(0).stdout;
        let picture = Document::parse(&text).unwrap();
        let count = |class| of_class(&picture, class).len();
        if !text.contains("Messages left out") {
            assert_eq!(report["messages"]["delivered"], count("message delivered"), "{id}");
            assert_eq!(report["messages"]["lost"], count("message lost"), "{id}");
        }
        assert!(report["entries"].as_array().is_none_or(|entries| entries.len() == count("inside")), "{id}");
        // A liveness property that is violated for a while stands in the log, but not in the report.
        if report["beside"].is_null() {
            assert_eq!(count("violation"), jeton(&["run", &id]).stdout.matches("  ✗ ").count(), "{id}");
        }
        let arrows = count("message delivered") + count("message lost") + count("message in-flight");
        assert_eq!(count("label") < arrows, text.contains("There is no room for"), "{id}");
        for arrow in of_class(&picture, "message delivered").into_iter().map(coordinates) {
            assert!(arrow[0] < arrow[arrow.len() - 2], "{id}: a message arrives before it leaves");
        }
        let stays = of_class(&picture, "inside").into_iter().map(|stay| {
            let length = |name| stay.first_element_child().unwrap().attribute(name).unwrap().parse::<f64>().unwrap();
            (length("x"), length("x") + length("width"))
        });
        let overlap = stays.array_combinations().any(|[a, b]| a.0 < b.1 && b.0 < a.1);
        let is_broken = report["properties"]["mutual-exclusion"] == "violated";
        assert!(overlap == is_broken || text.contains("asks for") || report["entries"].is_null(), "{id}");
    }
}

#[test]
fn every_lesson_makes_a_shiviz_log_that_ends_on_the_clocks_of_its_report() {
    for (id, report) in course() {
        let hosts = read_shiviz(&jeton(&["export", &id, "--format", "shiviz"]).exits(0).stdout);
        let processes = report["processes"].as_object().unwrap();
        let host = |process: &str| hosts.keys().find(|host| host.split('_').next() == Some(process));
        for (process, fields) in processes {
            let last = host(process).and_then(|host| hosts[host].last());
            let vector = processes.keys().map(|other| last?.get(host(other)?).copied());
            assert_eq!(fields["vector"], vector.map(Option::unwrap_or_default).collect::<Value>(), "{id}");
        }
    }
}

#[test]
fn overtaking_loss_and_a_crash_are_shown() {
    let text = export(MISHAPS, "svg");
    let picture = Document::parse(&text).unwrap();
    let [first, second] = of_class(&picture, "message delivered").into_iter().map(coordinates).collect_array().unwrap();
    assert!(first[0] < second[0] && second[2] < first[2], "the arrows cross");
    assert_eq!(["message lost", "crash", "down", "label"].map(|class| of_class(&picture, class).len()), [1, 1, 1, 3]);
    let diagram = export(MISHAPS, "mermaid");
    let counts =
        ["p1->>p2: TELL", "p2--xp3: TELL", "p3: crashes", "p3: recovers"].map(|part| diagram.matches(part).count());
    assert_eq!(counts, [2, 1, 1, 1], "{diagram}");
    assert!(export(MISHAPS, "shiviz").contains("is lost: it was dropped"));
}

#[test]
fn what_is_said_of_a_process_is_set_apart_from_the_message_that_it_receives() {
    let log = export("algorithm = \"chandy\"\nstep = [{ do = [\"request p2\", \"settle\"] }]", "shiviz");
    assert!(log.contains(": is idle, so sends p2 the token"), "{log}");
}

#[test]
fn the_badge_of_a_fault_is_on_its_own_arrow_and_touches_no_other() {
    for (id, least) in [("generals-lying-lieutenant", 2), ("generals-two-traitors", 1), ("paxos-bad-network", 1)] {
        let text = jeton(&["export", id]).exits(0).stdout;
        let picture = Document::parse(&text).unwrap();
        let is_arrow = |node: &Node| node.attribute("class").is_some_and(|class| class.starts_with("message"));
        let arrows = picture.descendants().filter(is_arrow).collect_vec();
        let badges = of_class(&picture, "badge");
        assert!(badges.len() >= least, "{id}");
        for badge in badges {
            let ring = badge.first_element_child().unwrap();
            let [x, y, radius] = ["cx", "cy", "r"].map(|name| ring.attribute(name).unwrap().parse::<f64>().unwrap());
            let touches = |arrow: &&Node| {
                // A straight arrow is a curve that bends at its start.
                let path = coordinates(**arrow);
                let (bend, end) = (path.len() - 4, path.len() - 2);
                (0..=500).map(|step| f64::from(step) / 500.0).any(|t| {
                    let at =
                        |i| (1.0 - t).powi(2) * path[i] + 2.0 * t * (1.0 - t) * path[bend + i] + t * t * path[end + i];
                    (at(0) - x).hypot(at(1) - y) <= radius
                })
            };
            let touched = arrows.iter().filter(touches).collect_vec();
            assert_eq!(touched.len(), 1, "{id}");
            let title = touched[0].children().find(|node| node.has_tag_name("title")).unwrap().text().unwrap();
            let (_, message) = title.split_once(' ').unwrap();
            let is_footnote = |line: &str| line.starts_with(message) && line.contains("is a lie");
            assert!(!id.starts_with("generals") || text.lines().any(is_footnote), "{id}: {title}");
        }
    }
}

#[test]
fn hostile_text_stays_text() {
    let [svg, mermaid, shiviz] = ["svg", "mermaid", "shiviz"].map(|format| export(HOSTILE, format));
    assert!([&svg, &mermaid, &shiviz].iter().all(|text| !text.contains(['\x1b', '\u{2028}'])));

    let picture = Document::parse(&svg).unwrap();
    let shown = picture.descendants().filter(|node| node.has_tag_name("text")).filter_map(|node| node.text()).join(" ");
    for part in ["<script>a & b</script> #1; x=Ζωή", "<b>Ω & \"c\" #;=", "<i>&#;", "<E&#;>"] {
        assert!(shown.contains(part), "no {part} in {shown}");
    }

    let mut parts = mermaid.split('#');
    let (mut bare, mut decoded) = (parts.next().unwrap().to_string(), String::new());
    for (code, rest) in parts.map(|part| part.split_once(';').unwrap()) {
        bare += rest;
        decoded += &format!("{}{rest}", char::from_u32(code.parse().unwrap()).unwrap());
    }
    assert!(!bare.contains(['<', '&', ';', '%', '{']) && !bare.contains("\nend"), "{mermaid}");
    assert!(decoded.contains("<script>a & b</script> #1; x=Ζωή"), "{decoded}");

    assert!(read_shiviz(&shiviz).keys().any(|host| host.starts_with("p1_<b>Ω_&_\"c\"_#;=")), "{shiviz}");
}

#[test]
fn a_file_is_replaced_only_with_force_and_its_name_can_choose_the_format() {
    let folder = Folder::new();
    folder.write("run.mmd", "mine");
    folder.jeton(&["export", "central", "-o", "run.mmd"]).exits(2).complains(&["already exists", "--force"]);
    assert_eq!(folder.read("run.mmd"), "mine");
    folder.jeton(&["export", "central", "-o", "run.mmd", "--force"]).exits(0);
    assert!(folder.read("run.mmd").starts_with("sequenceDiagram"));
    folder.jeton(&["export", "central", "-o", "run.png"]).exits(2).complains(&["rsvg-convert"]);
    folder.jeton(&["export", "central", "-o", "absent/run.svg"]).exits(2).complains(&["cannot write"]);
}

#[test]
fn a_run_too_large_is_refused_with_its_limit_and_its_start_can_be_drawn() {
    let folder = Folder::new();
    folder.write("long.toml", "algorithm = \"lamport\"\nworkload.requests = 1000000");
    for (file, limit) in [("a.svg", "2000"), ("a.mmd", "1000"), ("a.log", "20000")] {
        folder.jeton(&["export", "long.toml", "-o", file]).exits(3).complains(&[limit, "--max-events"]);
        assert!(!folder.path(file).exists());
    }
    // The three requests are the first events, and each goes to two others.
    let start = folder.jeton(&["export", "long.toml", "--max-events", "3"]).exits(3).complains(&["only the start"]);
    assert_eq!(of_class(&Document::parse(&start.stdout).unwrap(), "message in-flight").len(), 6);
}

#[test]
fn a_run_with_no_event_has_lanes_but_no_log() {
    let empty = jeton(&["export", "clocks"]).exits(0).stdout;
    assert_eq!(of_class(&Document::parse(&empty).unwrap(), "up").len(), 3);
    jeton(&["export", "clocks", "--format", "shiviz"]).exits(2).complains(&["no event"]);
}

#[test]
fn flooding_shows_f_plus_one_rounds_and_then_the_decisions() {
    for format in ["svg", "mermaid"] {
        let text = export("algorithm = \"flooding\"\noptions.f = 1", format);
        let headings = text.lines().filter(|line| !line.contains("<title>")).filter_map(|line| {
            let heading = line.trim_end_matches("</text>").rsplit(['>', ':']).next()?.trim();
            heading.contains("round ").then_some(heading)
        });
        assert_eq!(headings.collect_vec(), ["round 1", "round 2", "after round 2"], "{text}");
    }
}

#[test]
fn hidden_kinds_are_left_out_of_a_diagram_which_says_so() {
    // Each of three entries takes two requests, two acknowledgements and two releases.
    let lesson = "algorithm = 'lamport'\ntopology.processes = 3\nworkload.requests = 1\nhide = ['release']";
    let folder = Folder::with("lesson.toml", lesson);
    let export = |more: &[&str]| folder.jeton(&[&["export", "lesson.toml"], more].concat());
    for (more, arrows, left_out) in [(&[][..], 12, "RELEASE."), (&["--hide", "Request"], 6, "RELEASE, REQUEST.")] {
        let text = export(more).exits(0).stdout;
        let picture = Document::parse(&text).unwrap();
        assert_eq!([of_class(&picture, "message delivered").len(), of_class(&picture, "inside").len()], [arrows, 3]);
        let diagram = export(&[more, &["--format", "mermaid"]].concat()).exits(0).stdout;
        assert_eq!(diagram.matches("->>").count(), arrows);
        assert!(text.contains(left_out) && diagram.contains(left_out), "{diagram}");
    }
    assert_eq!(export(&["--format", "shiviz"]).exits(0).stdout.matches('←').count(), 18);
    export(&["--format", "shiviz", "--hide", "request"]).exits(2).complains(&["every event"]);
    export(&["--hide", "reqest"]).exits(2).complains(&["REQUEST"]);
}

#[test]
fn a_lesson_on_clocks_is_drawn_with_its_vectors() {
    let lesson = "algorithm = 'clocks'\nstep = [{ do = ['event p2', 'tell p1->p2', 'step'] }]";
    let text = export(lesson, "svg");
    assert!(["[0,1,0]", "[1,0,0]", "[1,2,0]"].iter().all(|vector| text.lines().any(|line| line == *vector)), "{text}");
    assert!(!export(&format!("vectors = false\n{lesson}"), "svg").lines().any(|line| line == "[1,2,0]"));
}

#[test]
fn a_process_is_called_by_its_name_in_every_format() {
    let lesson = "algorithm = 'clocks'\nprocess.p2.name = 'Zoé'\nstep = [{ do = ['tell p1->p2', 'step'] }]";
    for format in ["svg", "mermaid", "shiviz"] {
        assert!(export(lesson, format).contains("tells Zoé"), "{format}");
    }
}
