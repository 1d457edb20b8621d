//! Keeps a program away from files that are not its own, and off the network.

use std::path::PathBuf;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Confinement {
    /// It has the user's own rights and environment.
    #[default]
    Off,
    /// Besides the system, its interpreter and the kit, it may read only its own file.
    ToFile,
    /// It may read this folder too.
    ToFolder(PathBuf),
}

/// How much of a confinement this machine enforces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Enforcement {
    Full,
    Partial,
    None,
}

impl Enforcement {
    /// Found by trying it.
    pub fn here() -> Enforcement {
        #[cfg(target_os = "linux")]
        return linux::probe();
        #[cfg(not(target_os = "linux"))]
        Enforcement::None
    }

    /// What the user must be told, unless it is full.
    pub fn warning(self) -> Option<&'static str> {
        match self {
            Enforcement::Full => None,
            Enforcement::Partial => Some(
                "programs are only partly confined: before Linux 6.7, Landlock does not stop TCP, \
                 and before 6.2 it lets a program empty your files",
            ),
            Enforcement::None => Some(
                "programs are not confined: this system has no Landlock, so they can read and write your files \
                 and may reach the network",
            ),
        }
    }
}

#[cfg(target_os = "linux")]
pub(super) mod linux {
    use std::path::{Path, PathBuf};

    use landlock::{
        ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError,
        RulesetStatus, Scope, path_beneath_rules,
    };

    use super::Enforcement;

    /// The first version that covers both files and TCP.
    const NEEDED: ABI = ABI::V4;
    /// Not the whole of `/usr` or `/etc`, where people also keep work and secrets.
    const SYSTEM: [&str; 17] = [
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
        "/proc/meminfo",
        "/dev/random",
        "/dev/urandom",
        "/dev/zero",
    ];

    fn forbid_all() -> Result<Ruleset, RulesetError> {
        Ruleset::default().handle_access(AccessFs::from_all(NEEDED))?.handle_access(AccessNet::from_all(NEEDED))
    }

    pub fn ruleset(readable: &[PathBuf], scratch: &Path) -> Result<RulesetCreated, RulesetError> {
        let readable = SYSTEM.iter().map(Path::new).chain(readable.iter().map(PathBuf::as_path));
        forbid_all()?
            .scope(Scope::from_all(ABI::V6))?
            .create()?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(NEEDED)))?
            .add_rules(path_beneath_rules([scratch, Path::new("/dev/null")], AccessFs::from_all(NEEDED)))
    }

    /// Landlock binds only the thread that asks for it, so one is spent on finding out.
    pub fn probe() -> Enforcement {
        let status = std::thread::spawn(|| Some(forbid_all().ok()?.create().ok()?.restrict_self().ok()?.ruleset));
        match status.join() {
            Ok(Some(RulesetStatus::FullyEnforced)) => Enforcement::Full,
            Ok(Some(RulesetStatus::PartiallyEnforced)) => Enforcement::Partial,
            _ => Enforcement::None,
        }
    }
}
