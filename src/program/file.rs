//! A program in a file, run as a child process.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use super::child::purity::{Exchange, PurityCheck};
use super::child::{Child, Launch};
use super::languages::{self, Compiler, NotReady};
use super::protocol::reply::{Fault, Outcome, Reader, Reply};
use super::runner::lock;
use super::sandbox::{Confinement, Enforcement, PrivateFolder};
use super::{Limits, Responder, Runner, Sources, Trust};
use crate::model::words::Mistake;

/// A kit seeds its language's shared generator with these, so that its use shows, and in the same way each time.
const FIRST_SEED: u64 = 0;
const SECOND_SEED: u64 = 1;

/// Where a program comes from, and so how it is opened again.
enum Origin {
    User(Confinement),
    /// A lesson in this folder names it.
    Lesson(PathBuf),
    /// A lesson carries its text.
    Text,
}

struct ProgramFile {
    path: PathBuf,
    modified: Option<SystemTime>,
    limits: Limits,
    origin: Origin,
    sources: Option<Sources>,
    /// An error is the answer to every new request: the program does not compile, or is not pure.
    running: Mutex<Result<Running, Arc<Fault>>>,
    _copy: Option<PrivateFolder>,
}

struct Running {
    launch: Launch,
    child: Option<Child>,
    purity: PurityCheck,
    /// What its slow replies have taken.
    slow_time: Duration,
}

impl Runner {
    /// An error is no fault of the program's text: the file, Python or the JDK is missing.
    /// A program that does not compile opens, and fails at its first request.
    pub fn open(path: &Path, limits: Limits, confinement: Confinement) -> Result<Runner, Mistake> {
        Runner::open_with(path, limits, confinement, &mut Compiler::default())
    }

    /// For one of many programs, which share the `compiler`.
    pub fn open_with(
        path: &Path,
        limits: Limits,
        confinement: Confinement,
        compiler: &mut Compiler,
    ) -> Result<Runner, Mistake> {
        Ok(Runner::new(ProgramFile::open(path, limits, confinement, compiler)?, limits))
    }

    /// A program that a lesson in `folder` names. It runs from a copy, so that it can read nothing else there.
    pub fn named(folder: &Path, path: &Path) -> Result<Runner, Mistake> {
        let (modified, limits) = (modified(path), Limits::default());
        let real = |path: &Path| dunce::canonicalize(path).map_err(|error| languages::unreadable(path, &error));
        let folder = &Path::new(".").join(folder);
        if !real(path)?.starts_with(real(folder)?) {
            return Err(Sources::outside());
        }
        let file = match languages::sources(path, &Confinement::ToFolder(folder.to_owned())) {
            Some(sources) => ProgramFile::of_copy(&sources)?,
            None => ProgramFile::open(path, limits, Confinement::ToFile, &mut Compiler::default())?,
        };
        let origin = Origin::Lesson(folder.to_owned());
        Ok(Runner::new(ProgramFile { path: path.to_owned(), modified, origin, ..file }, limits))
    }

    /// Whether a program that comes with a lesson may run on this machine.
    pub fn is_allowed(trust: Trust) -> bool {
        Enforcement::here().allows(trust)
    }

    /// A program whose text a lesson carries.
    pub fn carried(sources: &Sources) -> Result<Runner, Mistake> {
        let file =
            ProgramFile { path: sources.main.clone().into(), origin: Origin::Text, ..ProgramFile::of_copy(sources)? };
        Ok(Runner::new(file, Limits::default()))
    }
}

impl ProgramFile {
    fn open(
        path: &Path,
        limits: Limits,
        confinement: Confinement,
        compiler: &mut Compiler,
    ) -> Result<ProgramFile, Mistake> {
        let (modified, sources) = (modified(path), languages::sources(path, &confinement));
        let running = Mutex::new(match languages::prepare(path, limits, &confinement, compiler) {
            Ok(launch) => {
                let child = Some(Child::start(&launch, FIRST_SEED)?);
                Ok(Running { launch, child, purity: PurityCheck::default(), slow_time: Duration::ZERO })
            }
            Err(NotReady::Faulty(mistake)) => Err(Arc::new(mistake.into())),
            Err(NotReady::Missing(mistake)) => return Err(mistake),
        });
        let origin = Origin::User(confinement);
        Ok(ProgramFile { path: path.to_owned(), modified, limits, origin, sources, running, _copy: None })
    }

    fn of_copy(sources: &Sources) -> Result<ProgramFile, Mistake> {
        let copy = languages::write_out(sources).map_err(|error| languages::unprepared(&error))?;
        let confinement = Confinement::ToFolder(copy.path().to_owned());
        let file = ProgramFile::open(
            &copy.path().join(&sources.main),
            Limits::default(),
            confinement,
            &mut Compiler::default(),
        )?;
        Ok(ProgramFile { _copy: Some(copy), ..file })
    }
}

impl Responder for ProgramFile {
    fn respond(&self, request: &Arc<str>, reader: &mut Reader) -> Outcome {
        let mut state = lock(&self.running);
        let running = state.as_mut().map_err(|fault| fault.clone())?;
        if let Some(most) = self.limits.slow_replies.filter(|&most| running.slow_time > most) {
            return Err(Fault::OutOfTime(Limits::past_slow_replies(most)).into());
        }
        let reply = Arc::new(running.ask(request, reader).map_err(Fault::Failed)?);
        let checked = running.check(Exchange { request: request.clone(), reply: reply.clone() }, reader);
        checked.map(|()| reply).map_err(Arc::new).inspect_err(|impurity| *state = Err(impurity.clone()))
    }

    fn path(&self) -> &Path {
        &self.path
    }

    fn reopen_if_changed(&self) -> Option<Result<Runner, Mistake>> {
        match &self.origin {
            _ if modified(&self.path) == self.modified => None,
            Origin::User(confinement) => Some(Runner::open(&self.path, self.limits, confinement.clone())),
            Origin::Lesson(folder) => Some(Runner::named(folder, &self.path)),
            Origin::Text => None,
        }
    }

    fn sources(&self) -> Option<&Sources> {
        self.sources.as_ref()
    }
}

impl Running {
    /// A child that has failed is ended, so that nothing of the failure reaches the next request.
    fn ask(&mut self, request: &str, reader: &mut Reader) -> Result<Reply, Mistake> {
        let mut child = self.child.take().map_or_else(|| Child::start(&self.launch, FIRST_SEED), Ok)?;
        let reply = child.ask(request, reader);
        self.slow_time += child.slow_time;
        reply.inspect(|_| self.child = Some(child))
    }

    fn check(&mut self, latest: Exchange, reader: &mut Reader) -> Result<(), Fault> {
        let repeats = self.purity.after(latest);
        for exchange in &repeats.of_same_child {
            exchange.confirm(self.ask(&exchange.request, reader))?;
        }
        if !repeats.of_fresh_child.is_empty() {
            let mut fresh = Child::start(&self.launch, SECOND_SEED)?;
            for exchange in &repeats.of_fresh_child {
                exchange.confirm(fresh.ask(&exchange.request, reader))?;
            }
        }
        Ok(())
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}
