//! Keeps a program away from files that are not its own, and off the network.

pub mod account;
#[cfg(unix)]
pub(super) mod cleanup;
mod folder;
#[cfg(target_os = "linux")]
pub(super) mod linux;
#[cfg(target_os = "linux")]
mod seccomp;

use std::path::PathBuf;

use super::Trust;
pub use folder::PrivateFolder;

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
pub struct Enforcement {
    pub files: Landlock,
    /// Whether the filter of system calls works.
    pub has_filter: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landlock {
    Whole,
    /// It does not know of truncation.
    Old,
    Absent,
}

impl Enforcement {
    /// Found by trying it.
    pub fn here() -> Enforcement {
        #[cfg(target_os = "linux")]
        return Enforcement { files: *linux::LANDLOCK, has_filter: seccomp::Filter::is_enforced() };
        #[cfg(not(target_os = "linux"))]
        Enforcement { files: Landlock::Absent, has_filter: false }
    }

    /// Whether a program that comes with a lesson may run.
    pub fn allows(self, trust: Trust) -> bool {
        trust == Trust::Given || self.files == Landlock::Whole && self.has_filter
    }

    /// What the user must be told, unless it is full.
    pub fn warning(self) -> Option<String> {
        let files = match self.files {
            Landlock::Whole => None,
            _ if account::id().is_some() => Some(
                "programs are only partly confined: they run as another user, but this system has no recent Landlock, \
                 so they can use whatever files all users can",
            ),
            Landlock::Old => {
                Some("programs are only partly confined: before Linux 6.2, Landlock lets a program empty your files")
            }
            Landlock::Absent => {
                Some("programs are not confined: this system has no Landlock, so they can read and write your files")
            }
        };
        let calls = (!self.has_filter).then_some(
            "system calls are not confined: no seccomp filter can be installed here, so programs may reach the \
             network and outlive Jeton",
        );
        files.into_iter().chain(calls).map(String::from).reduce(|files, calls| format!("{files}; {calls}"))
    }
}
