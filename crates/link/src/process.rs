//! What differs between systems about processes.

use std::process::Command;

/// Keeps the terminal's Ctrl-C, and signals meant for our process group, away from a child.
pub(crate) fn detach(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    return std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        // A child inherits every handle that we did, and whoever reads our output would wait for it to end too.
        system::keep_standard_streams();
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
#[expect(unsafe_code, reason = "the standard library has no way to look at another process, or to pass a handle on")]
mod system {
    use std::io;
    use std::os::windows::io::{AsRawHandle, FromRawHandle, IntoRawHandle, OwnedHandle, RawHandle};

    use windows_sys::Win32::Foundation::{
        ERROR_ACCESS_DENIED, HANDLE_FLAG_INHERIT, SetHandleInformation, WAIT_TIMEOUT,
    };
    use windows_sys::Win32::System::Threading::{OpenProcess, PROCESS_SYNCHRONIZE, WaitForSingleObject};

    fn set_inheritance(handle: RawHandle, flags: u32) -> io::Result<()> {
        // SAFETY: the call touches no memory of ours, and fails on a handle that is not open.
        let is_set = unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, flags) } != 0;
        if is_set { Ok(()) } else { Err(io::Error::last_os_error()) }
    }

    pub(super) fn keep_standard_streams() {
        for stream in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
            let _ = set_inheritance(stream, 0);
        }
    }

    /// Gives the number by which children will know the handle. It stays open for as long as this process runs.
    pub fn pass_on(handle: impl IntoRawHandle) -> io::Result<usize> {
        let handle = handle.into_raw_handle();
        set_inheritance(handle, HANDLE_FLAG_INHERIT).map(|()| handle.addr())
    }

    /// A host's parent is `cmd.exe` here, which says nothing about the browser.
    pub fn parent() -> Option<u32> {
        None
    }

    pub fn is_running(number: u32) -> bool {
        // SAFETY: the call takes only numbers.
        let process = unsafe { OpenProcess(PROCESS_SYNCHRONIZE, 0, number) };
        if process.is_null() {
            // As with a host that was started by an administrator's browser.
            return io::Error::last_os_error().raw_os_error() == Some(ERROR_ACCESS_DENIED.cast_signed());
        }
        // SAFETY: the handle was opened just now, and nothing else owns it.
        let process = unsafe { OwnedHandle::from_raw_handle(process) };
        // SAFETY: the handle is open until the end of this function.
        unsafe { WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_TIMEOUT }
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
