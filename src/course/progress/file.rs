//! The file that remembers a student's progress.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, thread};

use etcetera::BaseStrategy;

use super::Progress;
use crate::lesson::write::save::{self, IfExists};
use crate::model::words::Mistake;

const FORMAT: i64 = 1;
pub const FOLDER_VARIABLE: &str = "JETON_DATA";
/// Another copy holds the lock for a moment, unless it has been stopped there.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

/// The one that `JETON_DATA` names, or else the platform's own. `None` if there is no home.
pub fn data_folder() -> Option<PathBuf> {
    let named = env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
    named.or_else(|| Some(etcetera::base_strategy::choose_native_strategy().ok()?.data_dir().join("jeton")))
}

pub struct ProgressFile {
    folder: PathBuf,
}

/// What stored progress turns out to be.
pub enum Found {
    Valid(Progress),
    Damaged,
    Newer,
}

impl Progress {
    pub fn read(text: &str) -> Found {
        let table = text.parse::<toml::Table>().unwrap_or_default();
        match (table.get("format").and_then(toml::Value::as_integer), table.try_into()) {
            (Some(format), _) if format > FORMAT => Found::Newer,
            (Some(FORMAT), Ok(saved)) => Found::Valid(saved),
            _ => Found::Damaged,
        }
    }

    pub fn to_text(&self) -> Result<String, toml::ser::Error> {
        Ok(format!("format = {FORMAT}\n\n{}", toml::to_string(self)?))
    }
}

impl ProgressFile {
    pub fn in_folder(folder: PathBuf) -> ProgressFile {
        ProgressFile { folder }
    }

    pub fn usual() -> Option<ProgressFile> {
        data_folder().map(ProgressFile::in_folder)
    }

    fn path(&self) -> PathBuf {
        self.folder.join("progress.toml")
    }

    /// Merges the file and `progress`, both ways. Writes only if the file lacks something.
    /// After an error `progress` is still whole, and so is the file.
    pub fn sync(&self, progress: &mut Progress) -> Result<(), Mistake> {
        let failed = |error: io::Error| {
            let cause = format!("progress is not saved in {}: {error}", self.folder.display());
            Mistake::new(
                cause,
                format!("it lasts until you quit; set {FOLDER_VARIABLE} to a folder that you may write in"),
            )
        };
        let remark = self.merge(progress).map_err(failed)?;
        remark.map_or(Ok(()), Err)
    }

    fn merge(&self, progress: &mut Progress) -> io::Result<Option<Mistake>> {
        if let Found::Valid(saved) = self.read_into(progress)?
            && saved == *progress
        {
            return Ok(None);
        }
        let _lock = self.lock()?;
        let remark = match self.read_into(progress)? {
            Found::Valid(_) => None,
            Found::Damaged => Some(self.set_aside()?),
            Found::Newer => {
                let cause = format!("{} is from a newer jeton, and is left as it is", self.path().display());
                return Ok(Some(Mistake::new(
                    cause,
                    "progress lasts until you quit; install the newer jeton to keep it",
                )));
            }
        };
        let text = progress.to_text().map_err(io::Error::other)?;
        save::write(&self.path(), &text, IfExists::Replace).map(|()| remark)
    }

    fn read_into(&self, progress: &mut Progress) -> io::Result<Found> {
        let found = match fs::read_to_string(self.path()) {
            Ok(text) => Progress::read(&text),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Found::Valid(Progress::default())),
            Err(error) if error.kind() == ErrorKind::InvalidData => return Ok(Found::Damaged),
            Err(error) => return Err(error),
        };
        if let Found::Valid(saved) = &found {
            progress.absorb(saved);
        }
        Ok(found)
    }

    /// The lock has a file of its own, because the other is replaced at each write.
    fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        let file = File::options().create(true).truncate(false).write(true).open(self.folder.join("progress.lock"))?;
        let began = Instant::now();
        loop {
            match file.try_lock() {
                Err(fs::TryLockError::WouldBlock) if began.elapsed() < LOCK_TIMEOUT => {
                    thread::sleep(LOCK_TIMEOUT / 1000)
                }
                outcome => return Ok(outcome.map(|()| file)?),
            }
        }
    }

    fn set_aside(&self) -> io::Result<Mistake> {
        let kept = self.folder.join(save::free_name(&self.folder, "progress-damaged", "toml"));
        fs::rename(self.path(), &kept)?;
        Ok(Mistake::new(
            format!("the progress file was damaged, and is kept as {}", kept.display()),
            "a new one has begun",
        ))
    }
}
