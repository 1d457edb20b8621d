//! Finds the JDK, compiles a program with the kit, and keeps what it has compiled.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

use etcetera::BaseStrategy;
use itertools::Itertools;
use serde_json::json;

use super::files::{KITS, NotReady, unpack};
use super::java_sources::{self, Source};
use crate::model::words::{self, Mistake};
use crate::program::Limits;
use crate::program::child::{Child, Launch};
use crate::program::protocol::plain;
use crate::program::protocol::reply::{Reader, reported};
use crate::program::sandbox::PrivateFolder;

const KIT: &str = "java/jeton";
/// For a quick start, and no files left in the temporary folder.
const QUICK: [&str; 4] = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xshare:auto"];
/// Every identity hash is the same, so that a `HashSet` of enums has one order in every child.
const REPEATABLE: [&str; 2] = ["-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2"];
/// Java's own warnings go to standard output unless told otherwise.
const QUIET: [&str; 3] = ["-Xlog:disable", "-XX:+DisplayVMOutputToStderr", "-Dfile.encoding=UTF-8"];
/// Java takes the encoding of file names, and so of class names, from the locale alone.
const LOCALE: (&str, &str) = ("LC_ALL", "C.UTF-8");

static JDK: LazyLock<Option<Jdk>> = LazyLock::new(Jdk::find);

struct Jdk {
    home: PathBuf,
    version: String,
}

impl Jdk {
    fn find() -> Option<Jdk> {
        let mut ask = Command::new("javac");
        ask.envs([LOCALE]);
        let output = ask.args(["-J-XshowSettings:properties", "-J-version"]).stdin(Stdio::null()).output().ok()?;
        let said = String::from_utf8_lossy(&output.stderr);
        let setting = |name| said.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(" = "));
        setting("java.specification.version")?.parse::<u32>().ok().filter(|&version| version >= 17)?;
        Some(Jdk { home: setting("java.home")?.into(), version: setting("java.runtime.version")?.to_string() })
    }

    fn compile_kit(&self, classes: &Path) -> Result<(), NotReady> {
        let sources = PrivateFolder::new()?;
        let mut javac = Command::new(self.home.join("bin/javac"));
        javac.envs([LOCALE]).args(QUICK.map(|flag| format!("-J{flag}"))).args([
            "-proc:none",
            "-XDstringConcat=inline",
            "-d",
        ]);
        let output = javac.arg(classes).args(unpack(KIT, sources.path())?).stdin(Stdio::null()).output()?;
        if output.status.success() {
            return Ok(());
        }
        let cause =
            format!("javac cannot compile the kit: {}", words::shorten(&String::from_utf8_lossy(&output.stderr), 300));
        Err(NotReady::Missing(Mistake::new(cause, "install a whole JDK, version 17 or later")))
    }
}

/// The files beside `file` that it uses are compiled with it, if they lie within `within_folder`.
pub fn prepare(
    launch: &mut Launch,
    file: &Path,
    text: Vec<u8>,
    within_folder: Option<&Path>,
    compiler: &mut Compiler,
) -> Result<(), NotReady> {
    let missing = || Mistake::new("the JDK is missing, or older than 17", "install a JDK, and put `javac` on the PATH");
    let jdk = JDK.as_ref().ok_or_else(|| NotReady::Missing(missing()))?;
    let folder = launch.folder.path().to_owned();
    let kit_files = KITS.get_dir(KIT).into_iter().flat_map(|kit| kit.files()).map(|file| file.contents()).collect_vec();
    let kit = built(cache((&jdk.version, &kit_files)), folder.join("kit"), |classes| jdk.compile_kit(classes))?;
    launch.executable = jdk.home.join("bin/java");
    let sources = java_sources::gather(file, Source { name: launch.name.clone(), text }, within_folder);
    let sources = sources.into_iter().map(|(_, source)| source).collect_vec();
    // What is being marked is not kept: it is not the user's own, and there may be much of it.
    let kept = cache((&kit, &sources)).filter(|_| !launch.is_confined);
    let classes = built(kept, folder.join("classes"), |classes| compiler.compile(launch, &sources, &kit, classes))?;
    set_main(launch, &[&kit, &classes], "jeton.Launch")?;
    launch.arguments.extend([classes.clone().into(), launch.name.clone().into()]);
    launch.readable.extend([jdk.home.clone(), kit, classes]);
    // Debian keeps the JDK's settings apart from it.
    launch
        .readable
        .extend(jdk.home.join("lib/jvm.cfg").canonicalize().ok().and_then(|file| Some(file.parent()?.to_owned())));
    Ok(())
}

fn set_main(launch: &mut Launch, class_path: &[&Path], class: &str) -> Result<(), NotReady> {
    // The rest of the memory is for the machine itself.
    let heap = format!("-Xmx{}", launch.limits.memory_bytes / 8 * 5);
    let flags = QUICK.into_iter().chain(REPEATABLE).chain(QUIET).chain(["-Xms16m", &heap, "-cp"]);
    launch.environment.push(LOCALE);
    launch.arguments = flags.map(Into::into).collect();
    launch.arguments.extend([env::join_paths(class_path).map_err(std::io::Error::other)?, class.into()]);
    Ok(())
}

/// It waits for another program once it has compiled one, and is then several times as quick.
#[derive(Default)]
pub struct Compiler(Option<Child>);

impl Compiler {
    /// It is a child like any other, so a source that keeps it busy meets a limit too.
    fn compile(&mut self, launch: &Launch, sources: &[Source], kit: &Path, classes: &Path) -> Result<(), NotReady> {
        let (limits, folder) = (Limits { cpu: 6 * Limits::default().cpu, ..Limits::default() }, PrivateFolder::new()?);
        let copy = |(place, Source { name, text }): (usize, &Source)| {
            let copy = folder.path().join(place.to_string());
            fs::write(&copy, text).map(|()| json!({ "copy": copy.to_string_lossy(), "name": name }))
        };
        let sources: Vec<_> = sources.iter().enumerate().map(copy).try_collect()?;
        let request = json!({ "kit": kit.to_string_lossy(), "classes": classes.to_string_lossy(), "sources": sources });
        let ask = |mut child: Child| {
            let reply = child.ask(&format!("{request}\n"), &mut Reader::new(limits));
            reply.map(|reply| (child, reply)).map_err(NotReady::Faulty)
        };
        // One that has been used may fail because of what it compiled before.
        let used = self.0.take().and_then(|child| ask(child).ok());
        let (child, reply) = used.map_or_else(|| start_compiler(&launch.executable, kit, limits).and_then(ask), Ok)?;
        self.0 = Some(child);
        plain::parsed(&reply.state).as_str().map_or(Ok(()), |error| Err(NotReady::Faulty(reported(error, ""))))
    }
}

fn start_compiler(java: &Path, kit: &Path, limits: Limits) -> Result<Child, NotReady> {
    let mut launch = Launch::new("javac".to_string(), java.to_owned(), limits, false)?;
    set_main(&mut launch, &[kit], "jeton.Compile")?;
    launch.arguments.retain(|argument| REPEATABLE.iter().all(|flag| argument != flag));
    Child::start(&launch, 0).map_err(NotReady::Missing)
}

/// Where the classes made from this content are kept.
fn cache(content: impl Hash) -> Option<PathBuf> {
    let folder = etcetera::choose_base_strategy().ok()?.cache_dir().join("jeton/java");
    Some(folder.join(format!("{:016x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(content))))
}

/// Returns a folder that `build` has filled: `kept` if it is there or can be made, and otherwise `spare`.
fn built(
    kept: Option<PathBuf>,
    spare: PathBuf,
    build: impl FnOnce(&Path) -> Result<(), NotReady>,
) -> Result<PathBuf, NotReady> {
    if let Some(kept) = kept.as_ref().filter(|kept| kept.is_dir()) {
        return Ok(kept.clone());
    }
    let beside =
        |kept: &Path| kept.parent().filter(|cache| fs::create_dir_all(cache).is_ok()).map(tempfile::tempdir_in)?.ok();
    let Some((draft, kept)) = kept.and_then(|kept| Some((beside(&kept)?, kept))) else {
        fs::create_dir(&spare)?;
        return build(&spare).map(|()| spare);
    };
    build(draft.path())?;
    // Another run may have got there first, with the same classes.
    fs::rename(draft.path(), &kept).or_else(|error| if kept.is_dir() { Ok(()) } else { Err(error) })?;
    Ok(kept)
}
