//! The server's host key and its join code.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::str::FromStr;
use std::{fmt, fs};

use russh::keys::PrivateKey;
use russh::keys::ssh_key::LineEnding;
use russh::keys::ssh_key::private::Ed25519Keypair;

use crate::course::{FOLDER_VARIABLE, data_folder};
use crate::model::words::{self, Mistake};

/// None can be taken for another from the back of a room, and with no vowel they spell no word.
const CODE_LETTERS: &[u8] = b"bcdfghjkmnpqrstvwxz2346789";
const CODE_LENGTH: usize = 6;
const MOST_CODE_LENGTH: usize = 32;
const MOST_NAME_CHARS: usize = 200;

/// The user name that gets a viewer in. Letter case does not count.
#[derive(Clone, Debug)]
pub struct Code(String);

impl Code {
    pub fn random() -> Result<Code, Mistake> {
        let letter = |_| getrandom::u32().map(|number| CODE_LETTERS[number as usize % CODE_LETTERS.len()] as char);
        let code = (0..CODE_LENGTH).map(letter).collect::<Result<_, _>>();
        code.map(Code).map_err(|error| Mistake::new(format!("cannot draw a join code: {error}"), "give --code"))
    }

    /// For `CODE` or `CODE+NAME`, the viewer's name, which may be empty.
    pub fn admits(&self, user: &str) -> Option<String> {
        let (code, name) = user.split_once('+').unwrap_or((user, ""));
        code.eq_ignore_ascii_case(&self.0).then(|| viewer_name(name))
    }
}

pub fn viewer_name(given: &str) -> String {
    words::shorten(&words::clean_line(given), MOST_NAME_CHARS)
}

impl FromStr for Code {
    type Err = String;

    fn from_str(text: &str) -> Result<Code, String> {
        let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        if is_plain && text.len() <= MOST_CODE_LENGTH && text.starts_with(char::is_alphanumeric) {
            return Ok(Code(text.to_string()));
        }
        Err(format!(
            "ssh sends the code as a user name: use up to {MOST_CODE_LENGTH} unaccented letters, digits, \
             `-`, `_` and `.`, with a letter or a digit first"
        ))
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Made on first use and kept, since ssh refuses a server whose key has changed.
pub fn host_key() -> Result<PrivateKey, Mistake> {
    let elsewhere = format!("set {FOLDER_VARIABLE} to a folder that you may write in");
    let folder = data_folder().ok_or_else(|| Mistake::new("there is no home folder for the host key", &elsewhere))?;
    let path = folder.join("host_key");
    let failed = |error| Mistake::new(format!("cannot keep the host key in {}: {error}", folder.display()), &elsewhere);
    if !path.exists() {
        create(&folder, &path).map_err(failed)?;
    }
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&fs::metadata(&path).map_err(failed)?) & 0o077 != 0 {
        return Err(Mistake::new(format!("others may read the host key {}", path.display()), "run `chmod 600` on it"));
    }
    PrivateKey::from_openssh(fs::read(&path).map_err(failed)?).map_err(|error| {
        let cause = format!("the host key {} is damaged ({error})", path.display());
        Mistake::new(cause, "restore it, or delete it to get a new one, about which ssh will warn past viewers")
    })
}

/// A temporary file is private from the start. If two servers start together, the first key stands.
fn create(folder: &Path, path: &Path) -> io::Result<()> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed).map_err(io::Error::other)?;
    let text =
        PrivateKey::from(Ed25519Keypair::from_seed(&seed)).to_openssh(LineEnding::LF).map_err(io::Error::other)?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}
