//! Landlock's rules, and all that is imposed on a child before it starts.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError,
    RulesetStatus, Scope, path_beneath_rules,
};

use super::Landlock;
use super::seccomp::Filter;

/// The first version that covers every way to change a file's content.
const NEEDED: ABI = ABI::V3;
/// An older kernel enforces the rights that it knows.
const NEWEST: ABI = ABI::V10;
/// Not the whole of `/usr` or `/etc`, where people also keep work and secrets.
const SYSTEM: &[&str] = &[
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/share",
    "/usr/local/bin",
    "/usr/local/lib",
    "/nix/store",
    "/etc/ld.so.cache",
    "/etc/localtime",
    // Node.js does not start if OpenSSL's settings exist and cannot be read.
    "/etc/ssl/openssl.cnf",
    "/etc/pki/tls/openssl.cnf",
    "/etc/crypto-policies",
    "/proc/meminfo",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
];

/// Landlock binds only the thread that asks for it, so one is spent on finding out.
pub static LANDLOCK: LazyLock<Landlock> = LazyLock::new(|| {
    let attempt = || Ruleset::default().handle_access(AccessFs::from_all(NEEDED))?.create()?.restrict_self();
    match std::thread::spawn(move || attempt().map(|status| status.ruleset)).join() {
        Ok(Ok(RulesetStatus::FullyEnforced)) => Landlock::Whole,
        Ok(Ok(RulesetStatus::PartiallyEnforced)) => Landlock::Old,
        _ => Landlock::Absent,
    }
});

/// All that this machine was found to enforce. A program does not start with less.
pub struct Restrictions {
    ruleset: Option<RulesetCreated>,
    filter: Option<Filter>,
    is_confined: bool,
}

impl Restrictions {
    /// Only a confined program has a `scratch` folder.
    pub fn new(readable: &[PathBuf], scratch: Option<&Path>) -> io::Result<Restrictions> {
        let is_confined = scratch.is_some();
        let ruleset = scratch.filter(|_| *LANDLOCK != Landlock::Absent).map(|scratch| ruleset(readable, scratch));
        let filter = Filter::is_enforced().then(|| Filter::new(is_confined));
        Ok(Restrictions {
            ruleset: ruleset.transpose().map_err(io::Error::other)?,
            filter: filter.transpose().map_err(io::Error::other)?,
            is_confined,
        })
    }

    /// To be called between fork and exec: it allocates nothing.
    pub fn apply(&mut self) -> io::Result<()> {
        // Python draws some hashes from addresses, so fix them. A container may decline.
        // SAFETY: personality(2) takes a number, and touches no memory.
        unsafe { libc::personality(libc::ADDR_NO_RANDOMIZE as libc::c_ulong) };
        if self.is_confined {
            rustix::thread::set_no_new_privs(true)?;
        }
        if let Some(ruleset) = self.ruleset.take()
            && !ruleset.restrict_self().is_ok_and(|status| status.ruleset != RulesetStatus::NotEnforced)
        {
            return Err(rustix::io::Errno::PERM.into());
        }
        self.filter.as_ref().map_or(Ok(()), Filter::install)
    }
}

fn ruleset(readable: &[PathBuf], scratch: &Path) -> Result<RulesetCreated, RulesetError> {
    let readable = SYSTEM.iter().map(Path::new).chain(readable.iter().map(PathBuf::as_path));
    // With a device of its own making, root could read a whole disk.
    let writing = AccessFs::from_all(NEWEST) & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    Ruleset::default()
        .handle_access(AccessFs::from_all(NEWEST))?
        .handle_access(AccessNet::from_all(NEWEST))?
        .scope(Scope::from_all(NEWEST))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(NEWEST)))?
        .add_rules(path_beneath_rules([scratch, Path::new("/dev/null")], writing))
}
