//! The bound, in bytes, on what may wait for one client.

use std::sync::Arc;

use serde_json::value::{RawValue, to_raw_value};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::socket::ToClient;

/// The largest message fits, and little more.
const WAITING_BYTES: usize = if cfg!(test) { 20_000_000 } else { 200_000_000 };

#[derive(Clone)]
pub struct Room(Arc<Semaphore>);

/// A message as it will be written. It takes up its room until it is dropped.
pub struct Queued {
    pub json: Box<RawValue>,
    _room: Option<OwnedSemaphorePermit>,
}

impl Default for Room {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(WAITING_BYTES)))
    }
}

impl Room {
    pub fn take(&self, message: &ToClient) -> Option<Queued> {
        let json = Queued::small(message).json;
        let room = self.0.clone().try_acquire_many_owned(json.get().len().try_into().ok()?).ok()?;
        Some(Queued { json, _room: Some(room) })
    }

    /// From then on nothing fits.
    pub fn close(&self) {
        self.0.close();
    }

    pub fn is_closed(&self) -> bool {
        self.0.is_closed()
    }
}

impl Queued {
    /// For the kinds of which only a few short ones can wait.
    pub fn small(message: &ToClient) -> Self {
        Self { json: to_raw_value(message).unwrap_or_default(), _room: None }
    }
}
