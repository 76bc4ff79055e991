//! A tab's hold on requests that can change something. It begins with the session's first input, and ends when the
//! driver lets go of the tab.

use std::{
    cell::{Cell, RefCell},
    hash::{DefaultHasher, Hash, Hasher},
    rc::{Rc, Weak},
};

use tabreins_protocol::guards::{GuardQuestion, HeldWrite};
use url::Url;

use super::TabState;
use crate::{
    Result,
    driver::{OpenWrite, WriteJudge},
    gate::SessionGate,
};

/// Of the page's own requests, and of those that were refused.
const MOST_KEPT: usize = 50;

#[derive(Default)]
pub struct WriteHold {
    has_begun: Cell<bool>,
    /// Of the latest call, with whether that was in a private window.
    gate: RefCell<Option<(Rc<SessionGate>, bool)>>,
    /// What the page sent before the first input.
    earlier: RefCell<Vec<Earlier>>,
    /// What the person's own clicks and keys sent before it, which is no polling however often it came.
    persons: RefCell<Vec<OpenWrite>>,
    /// As the driver last heard them.
    open: RefCell<Vec<OpenWrite>>,
    /// Since the last report.
    refused: RefCell<Vec<HeldWrite>>,
    denied: RefCell<Vec<HeldWrite>>,
}

struct Earlier {
    write: OpenWrite,
    shape: u64,
    is_polling: bool,
}

/// A poll repeats itself but for its numbers and ids. Another query at the same address, as in GraphQL, does not.
fn shape_of(url: &Url, body: &str) -> u64 {
    let words =
        [url.query().unwrap_or_default(), body].into_iter().flat_map(|it| it.split(|it: char| !it.is_alphanumeric()));
    let is_id =
        |word: &str| word.contains(|it: char| it.is_ascii_digit()) || word.chars().all(|it| it.is_ascii_hexdigit());
    let mut hasher = DefaultHasher::new();
    words.filter(|word| !is_id(word)).for_each(|word| word.hash(&mut hasher));
    hasher.finish()
}

fn add_once(list: &RefCell<Vec<HeldWrite>>, write: &HeldWrite) {
    let mut list = list.borrow_mut();
    if list.len() < MOST_KEPT && !list.contains(write) {
        list.push(write.clone());
    }
}

impl WriteHold {
    pub fn has_begun(&self) -> bool {
        self.has_begun.get()
    }

    pub fn begin(&self) {
        self.has_begun.set(true);
    }

    pub(crate) fn answer_to(&self, gate: Rc<SessionGate>, is_private: bool) {
        self.gate.replace(Some((gate, is_private)));
    }

    /// For a tab that has left its session. It refuses on until its driver lets go.
    pub(crate) fn stop_asking(&self) {
        self.gate.take();
    }

    pub(crate) fn take_refused(&self) -> Vec<HeldWrite> {
        self.refused.take()
    }

    pub(crate) fn note_denied(&self, write: &HeldWrite) {
        add_once(&self.denied, write);
    }

    pub(crate) fn was_denied(&self, write: &HeldWrite) -> bool {
        self.denied.borrow().contains(write)
    }

    pub(crate) fn approved(&self) -> Vec<OpenWrite> {
        let approved = self.gate.borrow().as_ref().map(|(gate, _)| gate.approved_writes()).unwrap_or_default();
        approved.iter().filter_map(|it| Some(OpenWrite::new(&it.method, &it.address.parse().ok()?))).collect()
    }

    fn open_now(&self) -> Vec<OpenWrite> {
        let earlier = self.earlier.borrow();
        earlier.iter().filter(|it| it.is_polling).map(|it| it.write.clone()).chain(self.approved()).collect()
    }

    /// Whether an approval has come or gone since the driver last heard.
    pub(crate) fn is_outdated(&self) -> bool {
        self.has_begun() && *self.open.borrow() != self.open_now()
    }

    fn note_gesture(&self, write: OpenWrite) {
        if self.has_begun() {
            return;
        }
        self.earlier.borrow_mut().retain(|it| it.write != write);
        let mut persons = self.persons.borrow_mut();
        persons.retain(|it| *it != write);
        persons.truncate(MOST_KEPT - 1);
        persons.insert(0, write);
    }

    /// Before the hold begins, this also learns what is polling.
    fn is_free(&self, method: &str, url: &Url, body: &str) -> bool {
        let (write, shape, mut earlier) = (OpenWrite::new(method, url), shape_of(url, body), self.earlier.borrow_mut());
        let may_be_polling = !method.eq_ignore_ascii_case("DELETE") && !self.persons.borrow().contains(&write);
        let has_room = may_be_polling && earlier.len() < MOST_KEPT;
        match earlier.iter_mut().find(|it| it.write == write && it.shape == shape) {
            known if self.has_begun() => return known.is_some_and(|it| it.is_polling),
            Some(known) => known.is_polling = true,
            None if has_room => earlier.push(Earlier { write, shape, is_polling: false }),
            None => {}
        }
        true
    }
}

impl TabState {
    /// Brings the driver's hold up to date, if it has begun.
    pub async fn hold_writes(&self) -> Result<()> {
        if !self.writes.has_begun() {
            return Ok(());
        }
        let open = self.writes.open_now();
        self.writes.open.replace(open.clone());
        self.driver.hold_writes(&open).await
    }

    /// A page that keeps trying does not ask again what the person has refused.
    pub(crate) fn ask_later_about(&self, write: &HeldWrite) {
        if let Some((gate, is_private)) = self.writes.gate.borrow().clone().filter(|_| !self.writes.was_denied(write)) {
            gate.ask_later(GuardQuestion::Write(write.clone()), self.id, is_private);
        }
    }

    fn held_write(&self, method: &str, url: &Url) -> Option<(Rc<SessionGate>, HeldWrite)> {
        let (gate, _) = self.writes.gate.borrow().clone()?;
        gate.held_write(method, url).map(|write| (gate, write))
    }
}

impl WriteJudge for Weak<TabState> {
    fn lets_pass(&self, method: &str, url: &Url, body: &str) -> bool {
        let Some(tab) = self.upgrade() else { return false };
        let is_approved = || tab.held_write(method, url).is_some_and(|(gate, write)| gate.use_approval(&write));
        let passes = tab.writes.is_free(method, url, body) || is_approved();
        if !passes {
            self.note_refused(method, url);
        }
        passes
    }

    fn note_gesture(&self, method: &str, url: &Url) {
        if let Some(tab) = self.upgrade() {
            tab.writes.note_gesture(OpenWrite::new(method, url));
        }
    }

    fn note_refused(&self, method: &str, url: &Url) {
        let Some(tab) = self.upgrade().filter(|tab| tab.writes.has_begun()) else { return };
        let Some((_, write)) = tab.held_write(method, url) else { return };
        add_once(&tab.writes.refused, &write);
        // A call asks when it ends.
        if !tab.in_call.get() {
            tab.ask_later_about(&write);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_free(hold: &WriteHold, address: &str, body: &str) -> bool {
        hold.is_free("POST", &format!("https://app.test{address}").parse().unwrap(), body)
    }

    #[test]
    fn neither_a_deletion_nor_what_the_person_sent_is_polling() {
        let (hold, url) = (WriteHold::default(), Url::parse("https://app.test/erase").unwrap());
        for body in ["id=17", "id=18"] {
            assert!(hold.is_free("POST", &url, body) && hold.is_free("DELETE", &url, body));
        }
        hold.note_gesture(OpenWrite::new("POST", &url));
        assert!(hold.is_free("POST", &url, "id=19") && hold.is_free("POST", &url, "id=20"));
        hold.begin();
        assert!(!hold.is_free("POST", &url, "id=21") && !hold.is_free("DELETE", &url, "id=21"));
    }

    #[test]
    fn only_what_repeated_itself_before_the_first_input_is_polling() {
        let hold = WriteHold::default();
        for (address, body) in
            [("/graphql?n=1", "query Unread(9f)"), ("/graphql?n=2", "query Unread(ab)"), ("/seen", "")]
        {
            assert!(is_free(&hold, address, body));
        }
        hold.begin();
        assert!(is_free(&hold, "/graphql?n=31", "query Unread(77c)"));
        assert!(!is_free(&hold, "/graphql?n=3", "mutation Erase(9f)"));
        assert!(!is_free(&hold, "/seen", "") && !is_free(&hold, "/seen", ""));
    }
}
