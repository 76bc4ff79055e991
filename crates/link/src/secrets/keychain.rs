//! The system's keychain. `store` says whether there is one.

pub use system::*;

const SERVICE: &str = "tabreins";

#[cfg(any(windows, target_os = "macos"))]
mod system {
    use anyhow::Result;
    #[cfg(target_os = "macos")]
    use apple_native_keyring_store::keychain::Store;
    use keyring_core::{Entry, Error, api::CredentialStoreApi};
    #[cfg(windows)]
    use windows_native_keyring_store::Store;

    use super::SERVICE;

    fn entry(account: &str) -> keyring_core::Result<Entry> {
        Store::new()?.build(SERVICE, account, None)
    }

    pub fn store(account: &str, value: &str) -> Result<bool> {
        Ok(entry(account)?.set_password(value).map(|()| true)?)
    }

    pub fn fetch(account: &str) -> Result<String> {
        Ok(entry(account)?.get_password()?)
    }

    pub fn forget(account: &str) -> Result<()> {
        match entry(account)?.delete_credential() {
            Err(Error::NoEntry) => Ok(()),
            result => Ok(result?),
        }
    }
}

/// Through libsecret's own command, which spares the binary a D-Bus stack of some seventy crates.
#[cfg(not(any(windows, target_os = "macos")))]
mod system {
    use std::io::Write;
    use std::process::{Command, Stdio};

    use anyhow::{Context, Result, ensure};

    use super::SERVICE;

    /// `secret-tool` cuts off what it reads past this.
    const VALUE_BYTES: usize = 8191;

    /// What it printed; none if there is no such entry, which it reports by failing without a word.
    fn secret_tool(action: &[&str], account: &str, input: &str) -> Result<Option<String>> {
        let mut command = Command::new("secret-tool");
        command.args(action).args(["service", SERVICE, "username", account]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        child.stdin.take().context("no pipe to secret-tool")?.write_all(input.as_bytes())?;
        let output = child.wait_with_output()?;
        ensure!(
            output.status.success() || output.stderr.is_empty(),
            "{}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(output.status.success().then(|| String::from_utf8(output.stdout)).transpose()?)
    }

    pub fn store(account: &str, value: &str) -> Result<bool> {
        if secret_tool(&["lookup"], account, "").is_err() {
            return Ok(false);
        }
        ensure!(value.len() <= VALUE_BYTES, "it holds at most {VALUE_BYTES} bytes");
        secret_tool(&["store", "--label=Tabreins secret"], account, value)?.context("secret-tool failed").map(|_| true)
    }

    pub fn fetch(account: &str) -> Result<String> {
        secret_tool(&["lookup"], account, "")?.context("the keychain is locked, or no longer holds it")
    }

    pub fn forget(account: &str) -> Result<()> {
        secret_tool(&["clear"], account, "").map(drop)
    }
}
