//! Waiting on a condition without polling.

use event_listener::Event;

/// Rung whenever the state beside it changes.
#[derive(Debug, Default)]
pub struct Signal(Event);

impl Signal {
    pub fn ring(&self) {
        self.0.notify(usize::MAX);
    }

    /// Looks now and after every ring, until `look` finds something.
    pub async fn until<T>(&self, mut look: impl FnMut() -> Option<T>) -> T {
        loop {
            let rung = self.0.listen();
            if let Some(found) = look() {
                return found;
            }
            rung.await;
        }
    }
}
