//! Who still needs a launched browser. The system drops a killed process's file locks, so they cannot go stale.

use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tabreins_protocol::wire::SessionSpec;

use crate::home::{self, Home};

/// How long a shell or named session lasts after its last call.
pub const LASTING_TIME: Duration = Duration::from_secs(30 * 60);
pub(super) const KEEPER_LOCK: &str = "keeper.lock";
pub(super) const LEASES: &str = "leases";
const LASTING: &str = "lasting-";
const CLEARING_TIME: Duration = Duration::from_secs(10);

/// A session's identity as a file name.
pub struct SessionMark {
    pub name: String,
}

impl SessionMark {
    pub fn of(spec: &SessionSpec) -> Self {
        let mut hasher = DefaultHasher::new();
        (spec.door, &spec.key).hash(&mut hasher);
        Self { name: format!("{}{:016x}", if spec.lasting { LASTING } else { "" }, hasher.finish()) }
    }
}

/// Holds while its process lives, and for a lasting session until [`LASTING_TIME`] after it was last renewed.
pub struct Lease {
    folder: PathBuf,
    path: PathBuf,
    file: File,
}

impl Lease {
    pub fn take(folder: &Path, session: &SessionMark) -> io::Result<Self> {
        let path = folder.join(LEASES).join(&session.name);
        let file = home::private_file().write(true).open(&path)?;
        file.lock_shared()?;
        Ok(Self { folder: folder.to_owned(), path, file })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn renew(&self) {
        let _ = self.file.set_modified(SystemTime::now());
    }

    /// If this was the last lease, returns when the browser and its folder are gone.
    pub async fn give_up(self) {
        let Self { folder, path, file } = self;
        let _ = fs::remove_file(path);
        drop(file);
        let cleared = async {
            while is_running(&folder) && !is_needed(&folder) {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        let _ = tokio::time::timeout(CLEARING_TIME, cleared).await;
    }
}

pub(super) fn folders(home: &Home) -> PathBuf {
    home.join("launched")
}

/// Commands of one session that start together take turns, so that they launch one browser between them.
pub async fn turn_to_launch(home: &Home) -> Option<File> {
    home::create_private_folder(&folders(home)).ok()?;
    // Windows locks only files.
    let turn = match cfg!(windows) {
        true => home::private_file().write(true).open(home.join("launching.lock")).ok()?,
        false => File::open(folders(home)).ok()?,
    };
    tokio::task::spawn_blocking(|| turn.lock().ok().map(|()| turn)).await.ok()?
}

fn is_blocked(path: &Path, attempt: fn(&File) -> Result<(), TryLockError>) -> bool {
    File::open(path).is_ok_and(|file| matches!(attempt(&file), Err(TryLockError::WouldBlock)))
}

fn lasts(lease: &Path) -> bool {
    let lasting = lease.file_name().is_some_and(|name| name.to_string_lossy().starts_with(LASTING));
    lasting && home::age(lease).is_some_and(|age| age < LASTING_TIME)
}

pub(super) fn is_needed(folder: &Path) -> bool {
    home::entries(&folder.join(LEASES)).iter().any(|lease| lasts(lease) || is_blocked(lease, File::try_lock))
}

/// Whether the folder's keeper is at work.
pub fn is_running(folder: &Path) -> bool {
    is_blocked(&folder.join(KEEPER_LOCK), File::try_lock_shared)
}

/// Whether any launched browser runs, or is being started.
pub fn is_any_kept(home: &Home) -> bool {
    home::entries(&folders(home)).iter().any(|folder| is_running(folder))
}

/// The launched browser that a lasting session used last.
pub fn leased_by(home: &Home, session: &SessionMark) -> Option<PathBuf> {
    let lease = |folder: &PathBuf| folder.join(LEASES).join(&session.name);
    let held = home::entries(&folders(home)).into_iter().filter(|folder| lasts(&lease(folder)) && is_running(folder));
    held.min_by_key(|folder| home::age(&lease(folder)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lease_in(name: &str) -> (tempfile::TempDir, Lease) {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join(LEASES)).unwrap();
        let lease = Lease::take(folder.path(), &SessionMark { name: name.into() }).unwrap();
        (folder, lease)
    }

    #[test]
    fn an_unnamed_session_needs_its_browser_only_while_its_process_lives() {
        let (folder, lease) = lease_in("1");
        assert!(is_needed(folder.path()));
        drop(lease);
        assert!(!is_needed(folder.path()));
    }

    #[test]
    fn a_lasting_session_needs_its_browser_until_its_time_is_up() {
        let (folder, lease) = lease_in("lasting-1");
        lease.file.unlock().unwrap();
        assert!(is_needed(folder.path()));
        lease.file.set_modified(SystemTime::now() - LASTING_TIME).unwrap();
        assert!(!is_needed(folder.path()));
    }
}
