//! The user that confined programs run as, when Jeton is root. Jeton keeps its own rights, so a program can neither
//! signal it, nor look into it, nor write where it writes.

use std::sync::OnceLock;

use crate::model::words::Mistake;

static ACCOUNT: OnceLock<u32> = OnceLock::new();

/// `id` is that of both the user and the group. It holds for the rest of this process.
pub fn run_confined_as(id: u32) -> Result<(), Mistake> {
    #[cfg(unix)]
    if rustix::process::geteuid().is_root() {
        ACCOUNT.get_or_init(|| id);
        return Ok(());
    }
    Err(Mistake::new(format!("only root can run programs as user {id}"), "leave out --user-id"))
}

pub fn id() -> Option<u32> {
    ACCOUNT.get().copied()
}
