//! Nobody is merged with another, or marked on the wrong file, without a warning.

use itertools::Itertools;

use super::intake::zipped;
use super::*;

fn with_files(files: &[(&str, &str)]) -> Folder {
    let folder = with_lab();
    files.iter().for_each(|(name, text)| folder.write(name, text));
    folder
}

/// Checks each submission's name and score, and that the warnings about them are these and no others.
#[track_caller]
fn assert_marked(folder: &Folder, given: &[&str], expected: &[(&str, u64)], warnings: &[&str]) {
    let ended = folder.jeton(&[&["grade", "lab.toml", "--format", "json"], given].concat()).complains(warnings);
    let warned = ended.stderr.lines().filter(|line| line.starts_with("warning: ") && !line.contains("confined"));
    assert_eq!(warned.count(), warnings.len(), "{}", ended.stderr);
    assert_eq!(scores(ended.json()["submissions"].as_array().unwrap()), expected);
}

#[test]
fn a_lab_folder_may_be_zipped_with_its_feedback() {
    let folder = with_lab();
    folder.jeton(&["new", "lab", "lab.toml", "mine"]).exits(0);
    folder.write("mine/solution.py", RIGHT);
    folder.jeton(&["grade", "lab.toml", "mine/solution.py", "--out", "mine/feedback"]).exits(0);
    let entries = walkdir::WalkDir::new(folder.path("mine")).into_iter().map(|entry| entry.unwrap().into_path());
    let files = entries
        .filter(|path| path.is_file())
        .map(|path| (path.strip_prefix(folder.path("")).unwrap().display().to_string(), std::fs::read(&path).unwrap()));
    let files = files.collect_vec();
    let zip = zipped(&files.iter().map(|(name, bytes)| (name.as_str(), bytes as _)).collect_vec());
    folder.write("moodle.zip", zipped(&[("Ann_1_assignsubmission_file/mine.zip", &zip)]));
    folder.write("mine.zip", zip);
    assert_marked(&folder, &["moodle.zip"], &[("Ann", 8)], &[]);
    assert_marked(&folder, &["mine.zip"], &[("mine", 8)], &[]);

    std::fs::remove_file(folder.path("mine/feedback/.jeton-feedback")).unwrap();
    folder.write("mine/solution.py", unfair());
    assert_marked(&folder, &["mine", "--single"], &[("mine", 4)], &["solution.py was marked, and not feedback/"]);
}

#[test]
fn names_that_only_look_like_canvas_are_not_merged() {
    let (ann, bob) = ("lab_3_1001_solution.py", "lab_3_1002_solution.py");
    let folder = with_files(&[(&format!("b/{ann}"), RIGHT), (&format!("b/{bob}"), "")]);
    assert_marked(&folder, &["b"], &[(ann, 8), (bob, 0)], &[]);
    assert_marked(&folder, &[&format!("b/{ann}"), &format!("b/{bob}")], &[(ann, 8), (bob, 0)], &[]);
    assert_marked(&folder, &["b", "--single"], &[("lab", 0)], &["lab: Two files have one name"]);
}

#[test]
fn a_solution_with_its_numbered_tests_is_one_student() {
    let folder = with_files(&[("a/solution.py", RIGHT), ("a/test_1_3_nodes.py", ""), ("a/test_2_5_nodes.py", "")]);
    assert_marked(&folder, &["a"], &[("a", 8)], &[]);
}

#[test]
fn of_two_uploads_to_canvas_the_later_is_marked() {
    let files = ["e/roe_12_100_ra-1.py", "e/roe_12_99_ra.py", "e/van_berg_late_13_24_ra.py"];
    let folder = with_files(&[(files[0], RIGHT), (files[1], ""), (files[2], &unfair())]);
    let warning = "roe: Two files have one name: roe_12_100_ra-1.py was read, and not roe_12_99_ra.py.";
    assert_marked(&folder, &["e"], &[("roe", 8), ("van_berg", 4)], &[warning]);
    let late = folder.marks(&["lab.toml", files[2]]).remove(0);
    assert_eq!((&late["id"], &late["remarks"][0]), (&"13".into(), &"Handed in late.".into()));
    let apart = [("roe (e/roe_12_100_ra-1.py)", 8), ("roe (e/roe_12_99_ra.py)", 0), ("van_berg", 4)];
    assert_marked(&folder, &files, &apart, &["has the same id"; 2]);
}

#[test]
fn a_level_of_folders_too_many_or_too_few_is_pointed_out() {
    let folder = with_files(&[
        ("d/g1/ann/solution.py", RIGHT),
        ("d/g1/bob/bob.py", &unfair()),
        ("d/g2/cat/solution.py", &careless()),
        ("f/ann/main.py", "import rules\nclass Mine(rules.Central): pass"),
        ("f/ann/rules.py", RIGHT),
    ]);
    let merged = "g1: There are several programs: ann/solution.py was marked, and not bob/bob.py.";
    assert_marked(&folder, &["d"], &[("g1", 8), ("g2", 1)], &[merged]);
    assert_marked(&folder, &["d/g1", "d/g2"], &[("ann", 8), ("bob", 4), ("g2", 1)], &["g2: It was taken for one"]);
    folder.jeton(&["grade", "lab.toml", "f"]).complains(&["Found 2 submissions: main.py, rules.py", "--single"]);
}

#[test]
fn the_work_is_marked_and_not_the_starter_or_a_script() {
    let script = "import ra, unittest\nclass Test(unittest.TestCase): pass\nprint('ok')";
    let folder = with_files(&[
        ("h/ann/central.py", RIGHT),
        ("h/bob/ra.py", RIGHT),
        ("h/bob/test_ra.py", script),
        ("h/cat/solution.py", "import rules\nclass Mine(rules.Central): pass"),
        ("h/cat/rules.py", RIGHT),
    ]);
    folder.jeton(&["new", "lab", "lab.toml", "h/ann"]).exits(0);
    folder.write("h/ann/solution.py", folder.read("h/ann/solution.py").replace('\n', "\r\n"));
    assert_marked(&folder, &["h"], &[("ann", 8), ("bob", 8), ("cat", 8)], &["ra.py was marked, and not test_ra.py"]);
}

#[test]
fn namesakes_keep_their_own_feedback_and_their_names() {
    let [first, second] = [1, 2].map(|id| format!("m/Ann Lee_{id}_assignsubmission_file_a.py"));
    let folder = with_files(&[(&first, RIGHT), (&second, &unfair())]);
    let table = rows(&folder.jeton(&["grade", "lab.toml", "m", "--out", "out", "--format", "csv"]).stdout);
    assert_eq!([&table[1][..3], &table[2][..3]], [["Ann Lee", "1", "8"], ["Ann Lee", "2", "4"]]);
    folder.write(&second, careless());
    folder.jeton(&["grade", "lab.toml", &second, "--out", "out"]).exits(0);
    assert!(folder.read("out/Ann-Lee-1/feedback.txt").contains("8/8"));
    assert!(folder.read("out/Ann-Lee-2/feedback.txt").contains("1/8"));
}

#[test]
fn a_class_is_never_taken_for_one_student() {
    let (folder, name) = (with_lab(), "CS_101_2026_lab.zip");
    folder.write(name, zipped(&[("ann_1_7_solution.py", &RIGHT), ("bob_2_8_mine.py", &unfair())]));
    assert_marked(&folder, &[name], &[("ann", 8), ("bob", 4)], &[]);
    for flag in ["--format=gradescope", "--single"] {
        assert_eq!(folder.jeton(&["grade", "lab.toml", name, flag]).exits(2).complains(&["of 2 students"]).stdout, "");
    }
}

#[test]
fn a_program_that_does_not_load_has_a_remark_and_is_told_so_once() {
    let folder = with_files(&[("c/a.py", "\n"), ("c/b.py", "def f(:"), ("c/c.py", "x = 1"), ("c/d.py", "x\0=\0y\0")]);
    let table = rows(&folder.jeton(&["grade", "lab.toml", "c", "--format", "csv"]).stdout);
    for (row, words) in table[1..].iter().zip_eq(["a.py is empty", "SyntaxError", "no subclass", "program fails"]) {
        assert!(row[8].contains(words) && !row[8].contains("p71"), "{row:?}");
    }
    let text = folder.jeton(&["grade", "lab.toml", "c/b.py", "--out", "out", "--reveal"]).stdout;
    assert_eq!(["SyntaxError", "jeton play"].map(|part| text.matches(part).count()), [1, 1], "{text}");
}

#[test]
fn the_lab_is_named_first() {
    for work in ["class/Ann.py", "class"] {
        with_class().jeton(&["grade", work, "lab.toml"]).exits(2).complains(&["name the lab first"]);
    }
}

#[test]
fn an_answer_file_in_anothers_name_stands_out() {
    let folder = with_files(&[
        ("m/Ada Lovelace_1_assignsubmission_file_a.toml", "student = 'Ada Lovelace'"),
        ("m/Copy Cat_2_assignsubmission_file_a.toml", "student = 'ada  lovelace'"),
        ("m/dupréléa_3_9_a.toml", "student = 'Léa Dupré'"),
    ]);
    let ended = folder.jeton(&["grade", "practice:clocks", "m", "--format", "csv"]).exits(0);
    let remarks = rows(&ended.complains(&["warning: Copy Cat: Signed with another name"]).stdout);
    let copied = "Signed with another name: ada lovelace. It has the same signature as Ada Lovelace.";
    let remarks = remarks[1..].iter().map(|row| row.last().unwrap().split_whitespace().join(" ")).collect_vec();
    assert_eq!(remarks, ["It has the same signature as Copy Cat.", copied, ""]);
}

#[test]
fn a_copy_of_a_file_is_marked_only_if_the_download_shows_it_to_be_the_later() {
    let copies = ["solution (2).py", "solution(1)-1.py", "solution+-+Copy+(2).py", "solution copy 2.py", "Solution.py"];
    let pairs = copies.map(|copy| ["solution.py", copy]).into_iter().chain([["solution (2).py", "solution.py"]]);
    for [earlier, later] in pairs {
        let (earlier, later) = (format!("roe_208_9009_{earlier}"), format!("roe_208_9010_{later}"));
        let folder = with_lab();
        folder.write("e.zip", zipped(&[(&earlier, &unfair()), (&later, &RIGHT), ("wu_209_9011_solution.py", &"")]));
        assert_marked(
            &folder,
            &["e.zip"],
            &[("roe", 8), ("wu", 0)],
            &[&format!("{later} was read, and not {earlier}")],
        );
    }
    let [plain, copy] = ["solution.py", "solution (2).py"].map(|name| format!("m/Roe_7_assignsubmission_file_/{name}"));
    let folder = with_files(&[(&plain, &unfair()), (&copy, RIGHT)]);
    assert_marked(&folder, &["m"], &[("Roe", 4)], &["several programs"]);
}
