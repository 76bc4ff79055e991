//! What differs between systems about processes.

use std::process::Command;

/// Keeps the terminal's Ctrl-C, and signals meant for our process group, away from a child.
pub(crate) fn detach(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    return std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const NEW_PROCESS_GROUP_WITHOUT_WINDOW: u32 = 0x0800_0200;
        std::os::windows::process::CommandExt::creation_flags(command, NEW_PROCESS_GROUP_WITHOUT_WINDOW)
    }
}

#[cfg(unix)]
mod system {
    use rustix::process::{self, Pid, Signal};

    fn pid(number: u32) -> Option<Pid> {
        Pid::from_raw(number.try_into().ok()?)
    }

    pub fn parent() -> Option<u32> {
        Some(std::os::unix::process::parent_id())
    }

    pub fn is_running(number: u32) -> bool {
        pid(number).is_some_and(|pid| process::test_kill_process(pid).is_ok()) && !is_zombie(number)
    }

    /// A process that has ended takes signals until its parent collects it, which in a container may be never.
    fn is_zombie(number: u32) -> bool {
        std::fs::read_to_string(format!("/proc/{number}/status")).is_ok_and(|status| status.contains("\nState:\tZ"))
    }

    pub fn is_root() -> bool {
        process::geteuid().is_root()
    }

    /// Kills a detached child and all that it started.
    pub fn kill_tree(leader: u32) {
        if let Some(leader) = pid(leader) {
            let _ = process::kill_process_group(leader, Signal::KILL);
        }
    }

    /// Resolves on Ctrl-C, or when the system or a closing terminal asks this process to end.
    pub fn asked_to_end() -> std::io::Result<impl Future<Output = ()>> {
        use tokio::signal::unix::{SignalKind, signal};
        let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let mut hangup = signal(SignalKind::hangup())?;
        Ok(async move {
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {}, _ = hangup.recv() => {} }
        })
    }
}

#[cfg(windows)]
mod system {
    /// A host's parent is `cmd.exe` here, which says nothing about the browser.
    pub fn parent() -> Option<u32> {
        None
    }

    pub fn is_running(_: u32) -> bool {
        false
    }

    pub fn is_root() -> bool {
        false
    }

    pub fn kill_tree(leader: u32) {
        let _ = std::process::Command::new("taskkill").args(["/F", "/T", "/PID", &leader.to_string()]).output();
    }

    pub fn asked_to_end() -> std::io::Result<impl Future<Output = ()>> {
        let mut interrupt = tokio::signal::windows::ctrl_c()?;
        Ok(async move {
            interrupt.recv().await;
        })
    }
}

pub use system::*;
