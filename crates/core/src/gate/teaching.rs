//! Recording what the person does. An agent can run `tabreins teach` too, so only the person can begin it.

use tabreins_protocol::{ErrorCode, Level, TabId, quote::shortened, screens::Topic};
use url::Url;

use super::{
    Gate, SessionGate,
    address::{self, Owner},
    questions::SHOWN_TEXT_CHARACTERS,
};
use crate::{Call, Result};

impl Gate {
    pub fn is_recording(&self, session: &str) -> bool {
        self.run.borrow().sessions.get(session).is_some_and(|state| state.is_recording)
    }

    pub fn end_recording(&self, session: &str) {
        self.change_run(|run| run.sessions.get_mut(session).map(|state| state.is_recording = false));
    }
}

impl SessionGate {
    /// Asks about a new tab at `url`, or else about the one in front, which it then names.
    pub async fn ask_to_record(&self, call: &Call, url: Option<&Url>) -> Result<Option<TabId>> {
        let (tab, site, title) = match (url, self.front_tab_topic().await) {
            (Some(url), _) => {
                let Owner::Site(site) = address::of_destination(url)? else {
                    return Err(ErrorCode::InvalidArgument.with("--url must be the address of a site."));
                };
                self.grants(&site, Level::Read)?;
                (None, site, shortened(&self.hider().address(url.as_str()), SHOWN_TEXT_CHARACTERS))
            }
            (None, Some(Topic::Tab { tab, site, title })) => (Some(tab), site, title),
            (None, _) => {
                let way_out = "Go to the page on which the task starts, or give --url.";
                return Err(ErrorCode::RestrictedPage.with("the tab in front cannot be recorded.").and(way_out));
            }
        };
        // A launched browser holds nothing of the person's.
        if self.gate.launch.is_none() {
            self.ask_yes_or_no(call, Topic::Teach { tab, site, title }, "the person chose not to be recorded.").await?;
        }
        Ok(tab)
    }

    /// For a session that [`Self::ask_to_record`] has given leave. It must serve the recording, and no other call.
    pub(crate) fn following_person(&self) -> Self {
        Self { follows_person: true, ..self.clone() }
    }

    pub(crate) fn begin_recording(&self) {
        self.gate.change_run(|run| run.sessions.get_mut(&self.id).map(|state| state.is_recording = !state.stopped));
    }
}
