//! One row a student, with the id, whatever the platform or the archive. The students are invented.

use flate2::Compression;
use flate2::write::GzEncoder;

use super::intake::zipped;
use super::*;

const IMPORTER: &str = "import rules\nclass Mine(rules.Central): pass";

fn tarred(files: &[(&str, &dyn AsRef<[u8]>)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(content.as_ref().len() as u64);
        header.set_cksum();
        tar.append(&header, content.as_ref()).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

/// Checks each row's name, id and score.
#[track_caller]
fn assert_rows(files: &[(&str, &dyn AsRef<[u8]>)], expected: &[[&str; 3]]) {
    let folder = with_lab();
    folder.write("class.zip", zipped(files));
    let ended = folder.jeton(&["grade", "lab.toml", "class.zip", "--format", "csv"]).exits(0);
    assert_eq!(Vec::from_iter(rows(&ended.stdout)[1..].iter().map(|row| &row[..3])), expected, "{ended:?}");
    assert!(ended.stderr.lines().all(|line| !line.starts_with("warning") || line.contains("confined")), "{ended:?}");
}

#[test]
fn canvas_suffixes_groups_and_text_entries() {
    assert_rows(
        &[
            ("ada_101_9001_solution-3f2b8c1e-7a4d-4e0b-9c55-0d1e2f3a4b5c.py", &IMPORTER),
            ("ada_101_9002_rules-9a1c0d2e-55b7-4c3a-8e21-123456789012.py", &RIGHT),
            ("bo_LATE_102_text.html", &"<p>x</p>"),
            ("cy_103_9003_2026_lab.py", &unfair()),
            ("di_104_9004_lab.tar-2.gz", &tarred(&[("./lab/solution.py", &RIGHT)])),
            ("team_1_105_9005_solution.py", &IMPORTER),
            ("team_1_105_9006_rules.py", &RIGHT),
            ("team_2_LATE_106_9007_1_solution.py", &unfair()),
            ("team_3_107_link.html", &"<a>"),
        ],
        &[
            ["ada", "101", "8"],
            ["bo", "102", "0"],
            ["cy", "103", "4"],
            ["di", "104", "8"],
            ["team_1", "105", "8"],
            ["team_2", "106", "4"],
            ["team_3", "107", "0"],
        ],
    );
}

#[test]
fn canvas_with_anonymous_grading_or_one_student() {
    let (first, second) = (("anon_qW3eR_9001_solution.py", &IMPORTER as _), ("anon_qW3eR_9002_rules.py", &RIGHT as _));
    assert_rows(&[first, second], &[["anon", "qW3eR", "8"]]);
    assert_rows(
        &[first, second, ("LATE_anon_Zx81k_9003_solution-1.py", &unfair()), ("anon_12345_text.html", &"x")],
        &[["anon", "12345", "0"], ["anon", "qW3eR", "8"], ["anon", "Zx81k", "4"]],
    );
}

#[test]
fn moodles_default_group_has_no_id() {
    assert_rows(
        &[
            ("Team A_7_assignsubmission_file_solution.py", &unfair()),
            ("Default group_assignsubmission_file_solution.py", &IMPORTER),
            ("Default group_assignsubmission_file_rules.py", &RIGHT),
        ],
        &[["Default group", "", "8"], ["Team A", "7", "4"]],
    );
}

#[test]
fn a_module_that_is_handed_in_again_as_a_copy_replaces_the_earlier() {
    assert_rows(
        &[
            ("Lab_cy_attempt_2026-03-01-09-00-00_solution.py", &IMPORTER),
            ("Lab_cy_attempt_2026-03-01-09-00-00_rules.py", &unfair()),
            ("Lab_cy_attempt_2026-03-02-09-00-00_solution (1).py", &IMPORTER),
            ("Lab_cy_attempt_2026-03-02-09-00-00_rules (1).py", &RIGHT),
        ],
        &[["Lab_cy", "cy", "8"]],
    );
}

#[test]
fn blackboard_marks_the_latest_attempt_under_the_name_on_its_receipt() {
    assert_rows(
        &[
            ("Lab_1_a_quill_attempt_2026-03-01-10-15-00.txt", &"Name: Ada Quill (a_quill)\r\nAssignment: Lab_1"),
            ("Lab_1_a_quill_attempt_2026-03-01-10-15-00_solution.py", &IMPORTER),
            ("Lab_1_a_quill_attempt_2026-03-01-10-15-00_rules.py", &RIGHT),
            ("Lab_1_b_quill_attempt_2026-02-28-23-00-00_solution.py", &careless()),
            ("Lab_1_b_quill_attempt_2026-03-01-09-00-00.txt", &"Nom : Bo Quill (b_quill)"),
            ("Lab_1_b_quill_attempt_2026-03-01-09-00-00_final.py", &unfair()),
            ("Lab_1_cy_attempt_2026-03-01-09-00-00.txt", &"Name: Cy Dunn (cy)"),
        ],
        &[["Ada Quill", "a_quill", "8"], ["Bo Quill", "b_quill", "4"], ["Cy Dunn", "cy", "0"]],
    );
}

#[test]
fn brightspace_marks_the_latest_of_each_file() {
    assert_rows(
        &[
            ("index.html", &"x"),
            ("1-50 - Ada Quill - Mar 2, 2026 1215 AM/solution.py", &careless()),
            ("1-50 - Ada Quill - Mar 2, 2026 1015 AM/solution.py", &unfair()),
            ("1-50 - Ada Quill - Mar 2, 2026 915 PM/solution.py", &RIGHT),
            ("2-50 - Bo - Marsh - Mar 31, 2026 1100 AM - solution.py", &IMPORTER),
            ("2-50 - Bo - Marsh - Mar 31, 2026 1100 AM - rules.py", &careless()),
            ("2-50 - Bo - Marsh - Apr 1, 2026 900 AM - rules.py", &unfair()),
        ],
        &[["Ada Quill", "1", "8"], ["Bo - Marsh", "2", "4"]],
    );
}

#[test]
fn a_tar_archive_is_read_like_a_zip() {
    let (folder, huge) = (with_lab(), vec![b' '; (64 << 20) + 1]);
    let whole = tarred(&[("solution.py", &RIGHT)]);
    let class = tarred(&[
        ("class/a.tgz", &tarred(&[("film.mov", &huge), ("solution.py", &RIGHT), ("._solution.py", &"\0")])),
        ("class/b.tar.gz", &tarred(&[("../solution.py", &RIGHT)])),
        ("class/c.tar.gz", &&whole[..whole.len() / 2]),
        ("class/d/solution.py", &unfair()),
    ]);
    folder.write("class.tar.gz", class);
    let cards = folder.marks(&["lab.toml", "class.tar.gz"]);
    assert_eq!(scores(&cards), [("a.tgz", 8), ("b.tar.gz", 0), ("c.tar.gz", 0), ("d", 4)]);
    let reasons = ["64 MiB at most", "would leave its folder", "cannot be read as a tar.gz"];
    cards.iter().zip(reasons).for_each(|(card, reason)| assert_says(&card["remarks"], reason));
}

#[test]
fn the_summary_lists_every_zero_from_packaging() {
    let folder = with_lab();
    let files = [
        ("a_1_11_report.pdf", "%PDF"),
        ("b_2_12_lab.zip", "cut short"),
        ("c_3_13_one.py", RIGHT),
        ("c_3_14_two.py", RIGHT),
        ("d_4_15_solution.py", ""),
        ("e_5_16_solution.py", IMPORTER),
        ("e_5_17_rules.zip", "cut short"),
        ("f_6_18_solution.py", IMPORTER),
        ("g_7_19_solution.py", &careless()),
    ];
    files.iter().for_each(|(name, text)| folder.write(&format!("class/{name}"), text));
    folder.jeton(&["grade", "lab.toml", "class", "--out", "out"]).exits(0).prints(&["Zeros from packaging:"]);
    let summary = folder.read("out/summary.txt");
    let lines = summary.lines().skip_while(|line| !line.starts_with("Zeros"));
    let heads = Vec::from_iter(lines.map(|line| line.trim().split(':').next().unwrap()));
    let never_ran = "Zeros from a program that fails in every test";
    assert_eq!(heads, ["Zeros from packaging", "a (1)", "b (2)", "c (3)", "d (4)", "e (5)", never_ran, "f (6)"]);
}
