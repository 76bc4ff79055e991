//! The values that only the gate can make, and that every driver call needs.

use std::marker::PhantomData;

use tabreins_protocol::Level;
use url::Url;

use crate::frame::Frame;

/// A level of permission, as a type.
pub trait Access: Copy {
    const LEVEL: Level;
}

#[derive(Clone, Copy, Debug)]
pub struct Read;
#[derive(Clone, Copy, Debug)]
pub struct Act;
#[derive(Clone, Copy, Debug)]
pub struct Full;

impl Access for Read {
    const LEVEL: Level = Level::Read;
}

impl Access for Act {
    const LEVEL: Level = Level::Act;
}

impl Access for Full {
    const LEVEL: Level = Level::Full;
}

/// The gate's leave for one document in one frame. Drivers refuse it once the frame holds another document.
#[derive(Clone, Debug)]
pub struct Permitted<L> {
    frame: Frame,
    level: PhantomData<L>,
}

impl<L: Access> Permitted<L> {
    pub(super) fn new(frame: &Frame) -> Self {
        Self { frame: frame.clone(), level: PhantomData }
    }

    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// Every level includes reading.
    pub fn reading(&self) -> Permitted<Read> {
        Permitted::new(&self.frame)
    }
}

/// The gate's leave to load an address.
#[derive(Clone)]
pub struct Destination {
    url: Url,
    credentials: Option<Credentials>,
}

/// For HTTP authentication. They have no `Debug`, so that no log can hold them.
#[derive(Clone)]
pub struct Credentials {
    pub user: String,
    pub password: String,
}

impl std::fmt::Debug for Destination {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Destination").field(&self.url).finish()
    }
}

impl Destination {
    pub(super) fn new(url: &Url) -> Self {
        Self { url: url.clone(), credentials: None }
    }

    pub(super) fn with_credentials(self, credentials: Credentials) -> Self {
        Self { credentials: Some(credentials), ..self }
    }

    /// What to answer if the address's own origin asks.
    pub fn credentials(&self) -> Option<&Credentials> {
        self.credentials.as_ref()
    }

    pub fn url(&self) -> &Url {
        &self.url
    }
}
