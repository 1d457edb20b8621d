//! The zip that has Gradescope mark a lab.

use std::io::{self, Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::Lab;
use super::lab::starter::Language;
use super::report::data;

/// `AUTOGRADER` is there so that a teacher can try it away from Gradescope.
const RUN: &str = r#"#!/usr/bin/env bash
set -euo pipefail
root=${AUTOGRADER:-/autograder}
results=$root/results/results.json
umask 022
mkdir -p "$root/results"
# This stands unless the marking ends well.
rm -f "$results"
cp "$root/source/unmarked.json" "$results"

grade=("$root/source/jeton" grade "$root/source/lab.toml" "$root/submission" --format gradescope --trust)
if [ "$(id -u)" = 0 ]; then
    # The student's program runs as `nobody`. The metadata holds earlier results, with those of hidden tests.
    grade+=(--user-id 65534)
    chown 0 "$root/source" "$root/results"
    chmod 700 "$root/source" "$root/results"
    [ ! -e "$root/submission_metadata.json" ] || chmod 600 "$root/submission_metadata.json"
    # It must reach its interpreter and the kit, so neither may lie in root's home.
    work=$(mktemp -d /tmp/autograder.XXXXXX)
    trap 'rm -rf "$work"' EXIT
    chmod 711 "$work"
    export PATH=/usr/bin:/bin:$PATH TMPDIR=$work XDG_CACHE_HOME=$work
else
    echo "warning: only root can run the student's program as another user" >&2
fi

if "${grade[@]}" >"$results.part"; then
    mv "$results.part" "$results"
else
    rm "$results.part"
fi
"#;

/// `binary` is a `jeton` for Linux.
pub fn zip(lab: &Lab, languages: &[Language], binary: &[u8]) -> io::Result<Vec<u8>> {
    let (setup, unmarked) = (setup(lab, languages), data::gradescope_unmarked(lab));
    let files = [
        ("setup.sh", 0o755, setup.as_bytes()),
        ("run_autograder", 0o755, RUN.as_bytes()),
        ("unmarked.json", 0o644, unmarked.as_bytes()),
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

fn setup(lab: &Lab, languages: &[Language]) -> String {
    let packages = languages.iter().map(|language| match language {
        Language::Python => "python3",
        Language::Java => "openjdk-17-jdk-headless",
    });
    let packages =
        packages.chain(lab.languages.iter().flat_map(|(_, language)| &language.packages).map(String::as_str));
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
