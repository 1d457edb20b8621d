//! The zip that has Gradescope mark a lab.

use std::io::{self, Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::Lab;
use super::starter::Language;

/// `AUTOGRADER` is there so that a teacher can try it away from Gradescope.
const RUN: &str = r#"#!/usr/bin/env bash
set -euo pipefail
root=${AUTOGRADER:-/autograder}
mkdir -p "$root/results"
"$root/source/jeton" grade "$root/source/lab.toml" "$root/submission" --format gradescope >"$root/results/results.json"
"#;

/// `binary` is a `jeton` for Linux.
pub fn zip(lab: &Lab, languages: &[Language], binary: &[u8]) -> io::Result<Vec<u8>> {
    let setup = setup(languages);
    let files = [
        ("setup.sh", 0o755, setup.as_bytes()),
        ("run_autograder", 0o755, RUN.as_bytes()),
        ("lab.toml", 0o600, lab.source.text.as_bytes()),
        ("jeton", 0o755, binary),
    ];
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, mode, content) in files {
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode).compression_level(Some(1)))?;
        zip.write_all(content)?;
    }
    Ok(zip.finish()?.into_inner())
}

fn setup(languages: &[Language]) -> String {
    let packages = languages.iter().map(|language| match language {
        Language::Python => "python3",
        Language::Java => "openjdk-17-jdk-headless",
    });
    format!(
        r#"#!/usr/bin/env bash
set -euo pipefail
apt-get update -q
apt-get install -qy --no-install-recommends {}
chmod +x /autograder/source/jeton
# If the binary does not suit this system, the build fails now, and no student meets it.
/autograder/source/jeton --version
"#,
        packages.collect::<Vec<_>>().join(" ")
    )
}
