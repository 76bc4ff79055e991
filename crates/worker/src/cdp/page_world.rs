//! The driver's scripts in a page's own world: putting them there, telling them who is at work, and hearing them.

use std::time::Duration;

use futures::{FutureExt, future::join_all};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tabreins_core::{Result, driver::PageEvent};
use tabreins_webext::tabs;
use wasm_bindgen_futures::spawn_local;

use super::{CdpTab, Link, frames::World};
use crate::console::Lines;

/// Each wraps what those before it have wrapped, so the console's own timer is not taken for the page's.
const SCRIPTS: &str = concat!(
    include_str!("../../../../extension-shell/page-world/debugger-channel.js"),
    include_str!("../../../../extension-shell/page-world/console.js"),
    include_str!("../../../../extension-shell/page-world/outside-dialogs.js"),
    include_str!("../../../../extension-shell/page-world/pending-work.js"),
    include_str!("../../../../extension-shell/page-world/pending-messages.js"),
    include_str!("../../../../extension-shell/page-world/listeners.js"),
    include_str!("../../../../extension-shell/page-world/script-origins.js"),
    include_str!("../../../../extension-shell/page-world/page-tools.js"),
);
const LINE: &str = r#"window[Symbol.for("tabreins.debugger")]"#;
/// The first of the two values in a console message from these scripts.
pub const MESSAGE_MARK: &str = "tabreins-news";
/// A stuck frame must not hold up the rest of the page.
const HEARING_TIME: Duration = Duration::from_millis(300);

/// Whose doing it is when the page acts. The page cannot tell, since the debugger keeps it visible and focused.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Stance {
    /// The person is not in this tab.
    Background,
    /// They may be, and no call is acting on it.
    Front,
    Acting,
    Gone,
}

#[derive(Default)]
pub struct PageWorld {
    is_in_front: bool,
    is_acting: bool,
    is_left: bool,
    /// The script that gives each session's new documents the stance.
    announcers: Vec<(Link, String)>,
}

impl PageWorld {
    fn stance(&self) -> Stance {
        match (self.is_in_front, self.is_acting) {
            _ if self.is_left => Stance::Gone,
            (false, _) => Stance::Background,
            (true, false) => Stance::Front,
            (true, true) => Stance::Acting,
        }
    }

    pub fn session_ended(&mut self, link: &Link) {
        self.announcers.retain(|(host, _)| host != link);
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum PageWorldMessage {
    Logged(Lines),
    Print,
    OtherProgram(String),
    /// Its method and address.
    RefusedWrite(String, String),
    PostedToNewTab(String),
}

/// None of these needs awaiting for its commands to leave.
impl CdpTab {
    pub(super) fn enter_page_world(&self, link: &Link) -> impl Future<Output = Result<()>> + use<> {
        let scripts = json!({"source": SCRIPTS, "runImmediately": true});
        let entered = link.send("Page.addScriptToEvaluateOnNewDocument", scripts);
        drop(self.announce_to(link));
        entered
    }

    pub(super) fn leave_page_world(&self) -> impl Future<Output = ()> + use<> {
        self.change_stance(|world| world.is_left = true)
    }

    /// To be called before input, a script or a navigation. It holds until the call ends.
    pub(super) fn begin_acting(&self) -> impl Future<Output = ()> + use<> {
        self.change_stance(|world| world.is_acting = true)
    }

    pub(super) fn end_acting(&self) {
        drop(self.change_stance(|world| world.is_acting = false));
    }

    pub(super) fn flush_page_logs(&self) -> impl Future<Output = ()> + use<> {
        let frames = &self.live.borrow().frames;
        let contexts = frames.all().into_iter().filter_map(|frame| frames.context(&frame.id, World::Page));
        let flushes = contexts.map(|context| {
            let flush = json!({"expression": format!("{LINE}.flushLog()"), "uniqueContextId": context.unique_id});
            context.link.send("Runtime.evaluate", flush)
        });
        join_all(flushes.collect::<Vec<_>>()).map(drop)
    }

    fn change_stance<C: FnOnce(&mut PageWorld)>(&self, change: C) -> impl Future<Output = ()> + use<C> {
        let has_changed = {
            let live = &mut *self.live.borrow_mut();
            let before = live.page_world.stance();
            change(&mut live.page_world);
            live.page_world.stance() != before && live.ready.is_some()
        };
        let heard = has_changed.then(|| self.clock.within(HEARING_TIME, self.announce_stance()));
        futures::future::OptionFuture::from(heard).map(drop)
    }

    pub(super) async fn announce_change(&self) {
        if self.live.borrow().ready.is_some() {
            self.clock.within(HEARING_TIME, self.announce_stance()).await;
        }
    }

    pub(super) fn announce_stance(&self) -> impl Future<Output = ()> + use<> {
        let children = self.live.borrow().children.clone();
        join_all(children.iter().chain([&self.root]).map(|link| self.announce_to(link)).collect::<Vec<_>>()).map(drop)
    }

    /// One command reaches all of a session's documents, and those to come before their own scripts run.
    fn announce_to(&self, link: &Link) -> impl Future<Output = ()> + use<> {
        #[derive(Deserialize)]
        struct Added {
            identifier: String,
        }
        let stance = self.live.borrow().page_world.stance();
        let source = format!(
            "{LINE}.stance = {};\n{}\n{}",
            json!(stance),
            self.geolocation_script(LINE),
            self.writes.borrow().script()
        );
        let script = json!({"source": source, "runImmediately": true});
        let added = link.ask::<Added>("Page.addScriptToEvaluateOnNewDocument", script);
        let (me, link) = (self.me.clone(), link.clone());
        let replacing = async move {
            let Some((Added { identifier }, tab)) = added.await.ok().zip(me.upgrade()) else { return };
            let announcers = &mut tab.live.borrow_mut().page_world.announcers;
            for (_, earlier) in announcers.extract_if(.., |(host, _)| *host == link) {
                link.post("Page.removeScriptToEvaluateOnNewDocument", json!({"identifier": earlier}));
            }
            announcers.push((link, identifier));
        };
        let replacing = replacing.boxed_local().shared();
        spawn_local(replacing.clone());
        replacing
    }
}

impl CdpTab {
    /// Finds out whether the tab is the front one of its window.
    pub(super) async fn learn_place(&self) {
        if let Ok(tab) = tabs::get(self.root.tab_id.0).await {
            drop(self.change_stance(|world| world.is_in_front = tab.active));
        }
    }

    pub(super) fn hear_page_world(&self, link: &Link, context: i32, message: &str) {
        // On attaching, the browser repeats the page's old console messages.
        let is_old = self.live.borrow().ready.as_ref().is_none_or(|ready| ready.peek().is_none());
        match serde_json::from_str(message) {
            Ok(PageWorldMessage::Logged(lines)) => {
                let frame = self.live.borrow().frames.frame_of_context(link, context);
                frame.into_iter().zip([lines]).for_each(|(frame, lines)| lines.record(&frame, &self.events));
            }
            Ok(PageWorldMessage::Print) if !is_old => (self.events)(PageEvent::PrintRequested),
            Ok(PageWorldMessage::OtherProgram(url)) if !is_old => {
                let frame = self.live.borrow().frames.frame_of_context(link, context);
                if let Some(source) = frame {
                    (self.events)(PageEvent::OtherProgramRequested { source, url });
                }
            }
            Ok(PageWorldMessage::RefusedWrite(method, url)) if !is_old => self.note_refused(&method, &url),
            // No driver sees that request, so its approval is used up here.
            Ok(PageWorldMessage::PostedToNewTab(url)) if !is_old => {
                _ = url.parse().map(|url| self.lets_pass("POST", &url, ""))
            }
            _ => {}
        }
    }
}
