//! Temporary folders that other users cannot look into, and that go however Jeton ends.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tempfile::TempDir;

/// All that exist at one time lie in one root.
static ROOT: Mutex<Weak<Root>> = Mutex::new(Weak::new());

pub struct PrivateFolder {
    folder: TempDir,
    _root: Arc<Root>,
}

struct Root {
    folder: TempDir,
    #[cfg(unix)]
    _cleanup: super::cleanup::CleanupShell,
}

impl PrivateFolder {
    pub fn new() -> io::Result<PrivateFolder> {
        let mut shared = ROOT.lock().unwrap_or_else(PoisonError::into_inner);
        let root = shared.upgrade().map_or_else(|| Root::new().map(Arc::new), Ok)?;
        *shared = Arc::downgrade(&root);
        Ok(PrivateFolder { folder: tempfile::Builder::new().prefix("").tempdir_in(root.folder.path())?, _root: root })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Root {
    fn new() -> io::Result<Root> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("jeton-").tempdir()?;
        // Programs that run as another user must pass through it, but need not list it.
        #[cfg(unix)]
        if let Some(id) = super::account::id() {
            std::os::unix::fs::chown(folder.path(), None, Some(id))?;
            std::fs::set_permissions(folder.path(), std::os::unix::fs::PermissionsExt::from_mode(0o710))?;
        }
        Ok(Root {
            #[cfg(unix)]
            _cleanup: super::cleanup::CleanupShell::of_folder(folder.path())?,
            folder,
        })
    }
}
