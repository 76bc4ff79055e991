//! As much of Firefox's own remote protocol as it takes to give it an unsigned extension, and to make it quit.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

/// Firefox writes its port to this file in the profile.
pub const PORT_FILE: &str = "MarionetteActivePort";
const LOOK_EVERY: Duration = Duration::from_millis(10);

pub struct Marionette(BufReader<TcpStream>);

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

impl Marionette {
    /// Waits until the Firefox that runs on this profile listens.
    pub async fn reach(profile: &Path) -> Result<Self> {
        let port: u16 = loop {
            match std::fs::read_to_string(profile.join(PORT_FILE)).ok().and_then(|port| port.trim().parse().ok()) {
                Some(port) => break port,
                None => tokio::time::sleep(LOOK_EVERY).await,
            }
        };
        let mut marionette = Self(BufReader::new(TcpStream::connect(("127.0.0.1", port)).await?));
        let _greeting = marionette.receive().await?;
        Ok(marionette)
    }

    /// The port asks for no password, so it is closed. The session is ended, because it would answer dialogs.
    pub async fn install(&mut self, extension: &Path) -> Result<()> {
        self.begin().await?;
        self.command("Marionette:AcceptConnections", json!({ "value": false })).await?;
        self.command("Addon:Install", json!({ "path": extension, "temporary": true })).await?;
        self.command("WebDriver:DeleteSession", json!({})).await
    }

    pub async fn quit(&mut self) -> Result<()> {
        self.begin().await?;
        self.command("Marionette:Quit", json!({ "flags": ["eForceQuit"] })).await
    }

    async fn begin(&mut self) -> Result<()> {
        self.command("WebDriver:NewSession", json!({})).await
    }

    /// Commands go one at a time, so they need no ids of their own.
    async fn command(&mut self, name: &str, parameters: Value) -> Result<()> {
        let message = json!([0, 1, name, parameters]).to_string();
        self.0.write_all(format!("{}:{message}", message.len()).as_bytes()).await?;
        let (_, _, refusal, _): (u8, u8, Option<Refusal>, IgnoredAny) = serde_json::from_slice(&self.receive().await?)?;
        match refusal {
            Some(Refusal { message }) => bail!("Firefox refused {name}: {message}"),
            None => Ok(()),
        }
    }

    /// A message is its length in bytes, a colon, and JSON.
    async fn receive(&mut self) -> Result<Vec<u8>> {
        let (mut length, mut message) = (Vec::new(), Vec::new());
        self.0.read_until(b':', &mut length).await?;
        let length = str::from_utf8(&length)?.trim_end_matches(':').parse().context("Firefox hung up")?;
        (&mut self.0).take(length).read_to_end(&mut message).await?;
        Ok(message)
    }
}
