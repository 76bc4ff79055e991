//! Following a tab's navigations through `chrome.webNavigation`.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use tabreins_core::{
    driver::{LoadPhase, PageEvent, Requested},
    frame::{Frame, FrameId},
};
use tabreins_protocol::ToolError;
use tabreins_webext::Listener;
use url::Url;

use super::{
    DomTab,
    frames::{FrameFacts, TOP, frame_id},
    requests::RequestState,
};

/// How Chromium and Firefox say that a navigation was given up, and the page left as it was.
const GIVEN_UP: [&str; 4] = ["ERR_ABORTED", "2152398850", "2147500036", "2153578528"];
/// A download, or the same load in another process, is reported a moment after the navigation is given up.
const NEXT_LOAD_NOTICE: Duration = Duration::from_secs(1);
/// Firefox holds a request while it starts a process for it.
const CHANGE_OF_PROCESS: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Loads {
    /// The address that each frame has set out for, until a document arrives or none will.
    pub under_way: HashMap<FrameId, String>,
    /// How the top frame's last navigation ended, with the browser's word for a failure.
    pub ending: Option<Result<(), String>>,
    /// The page's own word that it is about to leave has been passed on.
    requested: Vec<FrameId>,
    /// The top frame has been sent somewhere, and has not set out yet.
    pub is_sent: bool,
    /// What the top frame was on its way to when it set out for something else.
    superseded: Option<String>,
    /// Frames whose navigation was given up, for all that is known so far.
    in_doubt: HashSet<FrameId>,
}

type Handler = fn(&DomTab, FrameFacts);

const HANDLERS: [(&str, Handler); 7] = [
    ("onBeforeNavigate", DomTab::set_out),
    ("onCommitted", DomTab::committed),
    ("onDOMContentLoaded", |tab, facts| tab.advanced(&facts, LoadPhase::Parsed)),
    ("onCompleted", |tab, facts| tab.advanced(&facts, LoadPhase::Stopped)),
    ("onErrorOccurred", DomTab::failed),
    ("onHistoryStateUpdated", DomTab::moved_within_document),
    ("onReferenceFragmentUpdated", DomTab::moved_within_document),
];

pub fn was_given_up(error: &str) -> bool {
    GIVEN_UP.iter().any(|word| error.contains(word))
}

impl DomTab {
    pub(super) fn follow_loads(&self) -> Vec<Listener> {
        let listen = |(event, handle): (&str, Handler)| {
            let me = self.me.clone();
            Listener::of(&format!("webNavigation.{event}"), move |facts: FrameFacts| {
                if let Some(tab) = me.upgrade().filter(|tab| tab.id.0 == facts.tab_id && facts.is_shown()) {
                    handle(&tab, facts);
                    tab.frames_changed();
                }
            })
        };
        HANDLERS.map(listen).into()
    }

    fn load(&self, frame: FrameId, phase: LoadPhase) {
        (self.events)(PageEvent::Load { top: frame == frame_id(TOP), frame, phase });
    }

    pub(super) fn lose(&self, why: ToolError) {
        (self.events)(PageEvent::Lost(why));
    }

    /// The page's own word, which reaches the worker ahead of the answer to the input that caused it.
    pub(super) fn leaving(&self, frame: &Frame, is_leaving: bool) {
        let mut live = self.live.borrow_mut();
        let was_requested = live.loads.requested.contains(&frame.id);
        live.loads.requested.retain(|other| *other != frame.id);
        if !live.loads.under_way.contains_key(&frame.id) && (is_leaving || was_requested) {
            live.loads.requested.extend(is_leaving.then(|| frame.id.clone()));
            self.load(frame.id.clone(), if is_leaving { LoadPhase::Requested } else { LoadPhase::Stopped });
        }
    }

    fn set_out(&self, facts: FrameFacts) {
        {
            let loads = &mut self.live.borrow_mut().loads;
            let before = loads.under_way.insert(facts.id(), facts.url.clone());
            loads.requested.retain(|frame| *frame != facts.id());
            loads.in_doubt.remove(&facts.id());
            if facts.frame_id == TOP {
                (loads.is_sent, loads.superseded) = (false, before);
            }
        }
        drop(self.early_script(&facts.url));
        self.load(facts.id(), LoadPhase::Started);
    }

    fn end_way(&self, frame: &FrameId, ending: Result<(), String>) {
        let loads = &mut self.live.borrow_mut().loads;
        loads.under_way.remove(frame);
        loads.in_doubt.remove(frame);
        if *frame == frame_id(TOP) {
            (loads.ending, loads.is_sent) = (Some(ending), false);
        }
    }

    fn show(&self, facts: &FrameFacts) -> Option<Frame> {
        let frame = self.live.borrow_mut().frames.show(self.id, facts)?;
        if frame.parent.is_none() {
            (self.events)(PageEvent::Moved(frame.clone()));
        }
        Some(frame)
    }

    fn committed(&self, facts: FrameFacts) {
        // Firefox commits its error page under the address that failed, after it has reported the failure.
        let is_expected = self.live.borrow().loads.under_way.contains_key(&facts.id());
        if !is_expected && self.frame(&facts.id()).is_some_and(|frame| frame.failed && frame.url == facts.url) {
            return;
        }
        if facts.frame_id == TOP {
            self.left_behind.take();
        }
        self.end_way(&facts.id(), Ok(()));
        let frame = self.show(&facts);
        self.load(facts.id(), LoadPhase::Committed);
        match frame {
            Some(frame) => self.connect_to(&frame),
            // Its parent is one that no event has told of.
            None => self.later(async |tab| drop(tab.refresh_frames().await)),
        }
    }

    /// A document that finishes loading says nothing about the navigation that is about to replace it.
    fn advanced(&self, facts: &FrameFacts, phase: LoadPhase) {
        self.remove_early_script(&facts.url);
        if !self.live.borrow().loads.under_way.contains_key(&facts.id()) {
            self.load(facts.id(), phase);
        }
    }

    fn moved_within_document(&self, facts: FrameFacts) {
        let was_sent_there = self.live.borrow().loads.under_way.get(&facts.id()).is_some_and(|url| *url == facts.url);
        let is_idle = !self.live.borrow().loads.under_way.contains_key(&facts.id());
        if self.frame(&facts.id()).is_some_and(|frame| facts.document_id.as_ref() == Some(&frame.document.0)) {
            self.show(&facts);
        }
        if was_sent_there || is_idle {
            self.end_way(&facts.id(), Ok(()));
        }
        if was_sent_there {
            self.load(facts.id(), LoadPhase::Stopped);
        }
    }

    fn failed(&self, facts: FrameFacts) {
        let goal = self.live.borrow().loads.under_way.get(&facts.id()).cloned();
        let shown = self.frame(&facts.id());
        let Some(goal) = goal else { return self.load(facts.id(), LoadPhase::Stopped) };
        let is_superseded = self.live.borrow().loads.superseded.as_ref() == Some(&facts.url);
        let is_earlier = is_superseded || shown.as_ref().is_some_and(|frame| frame.url == facts.url);
        if goal != facts.url && was_given_up(&facts.error) && is_earlier {
            // An earlier load has made way for this one.
            return;
        }

        let requested = if facts.frame_id == TOP { Requested::Tab } else { Requested::Frame };
        let refusal = Url::parse(&facts.url).ok().and_then(|url| self.refusal_of(&url, requested));
        if was_given_up(&facts.error) {
            return self.given_up(facts, refusal.is_some());
        }
        self.show(&FrameFacts { error_occurred: true, document_id: None, ..facts.clone() });
        let left = shown.filter(|left| left.parent.is_none() && !left.failed && left.url.starts_with("http"));
        if let Some(left) = &left {
            self.left_behind.replace(Some(left.url.clone()));
        }
        if let Some(error) = refusal {
            (self.events)(PageEvent::LoadRefused { top: facts.frame_id == TOP, error });
            if let Some(left) = left {
                return self.return_to(left);
            }
        }
        self.end_way(&facts.id(), Err(facts.error.clone()));
        self.load(facts.id(), LoadPhase::Committed);
        self.load(facts.id(), LoadPhase::Stopped);
    }

    /// Firefox does not report the end of a navigation that turns out to be a download.
    pub(super) fn became_download(&self, addresses: &[String]) {
        let under_way = self.live.borrow().loads.under_way.clone();
        for (frame, _) in under_way.into_iter().filter(|(_, url)| addresses.contains(url)) {
            self.end_way(&frame, Err(GIVEN_UP[0].into()));
            self.load(frame, LoadPhase::Stopped);
        }
    }

    /// Firefox also says this of a load that only moves to another process, where it begins again.
    fn given_up(&self, facts: FrameFacts, is_refused: bool) {
        self.live.borrow_mut().loads.in_doubt.insert(facts.id());
        self.later(async move |tab| {
            let state = || tab.live.borrow().requests.state_of(&facts.url);
            let goes_on = || {
                let loads = &tab.live.borrow().loads;
                !loads.in_doubt.contains(&facts.id()) || facts.frame_id == TOP && loads.is_sent
            };
            for (unclear, patience) in
                [(RequestState::Open, CHANGE_OF_PROCESS), (RequestState::Answered, NEXT_LOAD_NOTICE)]
            {
                let is_clear = || (is_refused || goes_on() || state() != unclear).then_some(());
                tab.clock().within(patience, tab.changed.until(is_clear)).await;
            }
            if !goes_on() {
                tab.end_way(&facts.id(), Err(facts.error.clone()));
                tab.load(facts.id(), LoadPhase::Stopped);
                tab.changed.ring();
            }
        });
    }
}
