//! The client's sessions. Any number of them may share the one that the browser gives an extension on a target.

use serde_json::json;
use tabreins_protocol::wire::Door;

use super::{
    Link, Router,
    message::{NOTHING, RawObject},
    state::{CdpSession, ROOT, RouterState, Subject, TargetWatch},
};

/// Playwright passes over a target that has none.
const BROWSER_CONTEXT: &str = "default";
const BROWSER_TARGET: &str = "browser";

impl RouterState {
    /// Everything that the client may know of, parents first.
    pub fn subjects(&self) -> Vec<Subject> {
        let tabs = self.pages().map(|page| Subject::Tab(page.link.tab_id));
        let targets = self.targets.iter().filter(|it| it.shown).map(|it| Subject::Target(it.link.clone()));
        [Subject::Browser].into_iter().chain(tabs).chain(targets).collect()
    }

    pub fn kind_of(&self, subject: &Subject) -> &str {
        match subject {
            Subject::Browser => "browser",
            Subject::Tab(_) => "tab",
            Subject::Target(link) => self.target(link).map_or("other", |target| &target.kind),
        }
    }

    pub fn id_of(&self, subject: &Subject) -> String {
        let id = |link: &Link| self.target(link).map(|target| target.id.clone()).unwrap_or_default();
        match subject {
            Subject::Browser => BROWSER_TARGET.into(),
            Subject::Tab(tab) => id(&Link::to_tab(*tab)) + "-tab",
            Subject::Target(link) => id(link),
        }
    }

    pub fn subject_with_id(&self, id: &str) -> Option<Subject> {
        self.subjects().into_iter().find(|subject| self.id_of(subject) == id)
    }

    pub fn info_of(&self, subject: &Subject) -> RawObject {
        let known = match subject {
            Subject::Browser => None,
            Subject::Tab(tab) => self.target(&Link::to_tab(*tab)),
            Subject::Target(link) => self.target(link),
        };
        let mut info = target_info(&self.id_of(subject), self.kind_of(subject), "", "");
        if let Some(target) = known {
            info.adopt(&target.info, &["title", "url", "openerId", "openerFrameId", "parentFrameId"]);
        }
        info
    }

    fn is_child(&self, child: &Subject, parent: &Subject) -> bool {
        match (parent, child) {
            (Subject::Browser, Subject::Tab(_)) => true,
            (Subject::Browser, Subject::Target(link)) => link.is_top(),
            (Subject::Tab(tab), Subject::Target(link)) => link.is_top() && link.tab_id == *tab,
            (Subject::Target(parent), Subject::Target(link)) => {
                self.target(link).is_some_and(|target| target.parent.as_ref() == Some(parent))
            }
            _ => false,
        }
    }

    fn is_within(&self, inner: &Subject, outer: &Subject) -> bool {
        let parent = match inner {
            Subject::Target(link) => self.target(link).map(|target| target.parent.clone()),
            _ => None,
        };
        let parent = parent.and_then(|parent| parent.map(Subject::Target).or(inner.tab().map(Subject::Tab)));
        inner == outer || parent.is_some_and(|parent| self.is_within(&parent, outer))
    }

    fn untold(&self, watch: Option<&TargetWatch>) -> Vec<Subject> {
        let Some(watch) = watch else { return Vec::new() };
        let mut subjects = self.subjects();
        subjects.retain(|subject| watch.filter.passes(self.kind_of(subject)) && !watch.told.contains(subject));
        subjects
    }
}

pub fn target_info(id: &str, kind: &str, title: &str, url: &str) -> RawObject {
    let mut info = RawObject::default();
    let texts =
        [("targetId", id), ("type", kind), ("title", title), ("url", url), ("browserContextId", BROWSER_CONTEXT)];
    texts.into_iter().for_each(|(name, text)| info.set(name, text));
    info.set("attached", &true);
    info.set("canAccessOpener", &false);
    info
}

impl Router {
    pub(super) fn watches_tabs(&self) -> bool {
        let watches =
            |it: &CdpSession| it.subject == Subject::Browser && (it.auto_attach.is_some() || it.discovery.is_some());
        self.state.borrow().sessions.iter().any(watches)
    }

    /// Tells each session of the targets that it asked to hear of, once, and starts those that nobody is to start.
    pub(super) fn announce(&self) {
        let state = &mut *self.state.borrow_mut();
        for index in 0..state.sessions.len() {
            for subject in state.untold(state.sessions[index].discovery.as_ref()) {
                let created = json!({"targetInfo": state.info_of(&subject)});
                self.emit(&state.sessions[index].id, "Target.targetCreated", &created.to_string());
                state.sessions[index].discovery.iter_mut().for_each(|watch| watch.told.push(subject.clone()));
            }
        }
        for index in 0..state.sessions.len() {
            let CdpSession { id, subject: parent, auto_attach, .. } = &state.sessions[index];
            let (id, pauses) = (id.clone(), auto_attach.as_ref().is_some_and(|watch| watch.pauses_new));
            let mut children = state.untold(auto_attach.as_ref());
            children.retain(|child| state.is_child(child, parent));
            for child in children {
                state.sessions[index].auto_attach.iter_mut().for_each(|watch| watch.told.push(child.clone()));
                self.open_session(state, &id, child, pauses);
            }
        }
        let RouterState { targets, sessions, .. } = state;
        for target in targets.iter_mut().filter(|target| target.waiting) {
            if self.is_stopped() || !sessions.iter().any(|it| it.holds_target && it.link() == Some(&target.link)) {
                target.waiting = false;
                self.post(&target.link, "Runtime.runIfWaitingForDebugger", NOTHING);
            }
        }
    }

    pub(super) fn open_session(&self, state: &mut RouterState, parent: &str, subject: Subject, pauses: bool) -> String {
        state.last_number += 1;
        let id = format!("{SESSION_PREFIX}{}", state.last_number);
        let mut session = CdpSession { id: id.clone(), parent: parent.into(), subject, ..CdpSession::default() };
        session.holds_target =
            pauses && session.link().and_then(|link| state.target(link)).is_some_and(|it| it.waiting);
        session.hears.insert("Inspector".into());
        if self.deps.door == Door::Gateway {
            session.hears.insert("Page".into());
        }
        let info = state.info_of(&session.subject);
        let attached = json!({"sessionId": id, "targetInfo": info, "waitingForDebugger": session.holds_target});
        self.emit(parent, "Target.attachedToTarget", &attached.to_string());
        state.sessions.push(session);
        id
    }

    /// Ends a session, and first those that were opened through it.
    pub(super) fn end_session(&self, id: &str) {
        let child = || self.state.borrow().sessions.iter().find(|it| it.parent == id).map(|it| it.id.clone());
        while let Some(child) = child() {
            self.end_session(&child);
        }
        let Some(ended) = self.state.borrow_mut().sessions.extract_if(.., |session| session.id == id).next() else {
            return;
        };
        let detached = json!({"sessionId": id, "targetId": self.state.borrow().id_of(&ended.subject)});
        self.emit(&ended.parent, "Target.detachedFromTarget", &detached.to_string());
        self.changed.ring();
    }

    /// Takes a subject, and everything within it, out of the client's sight and the router's.
    pub(super) fn remove(&self, subject: &Subject) {
        let is_gone = |inner: &Subject| self.state.borrow().is_within(inner, subject);
        let last = || self.state.borrow().sessions.iter().rfind(|it| is_gone(&it.subject)).map(|it| it.id.clone());
        while let Some(session) = last() {
            self.end_session(&session);
        }
        let all = self.state.borrow().targets.iter().map(|it| Subject::Target(it.link.clone())).collect::<Vec<_>>();
        let mut gone: Vec<_> = all.into_iter().rev().filter(is_gone).collect();
        gone.push(subject.clone());
        let state = &mut *self.state.borrow_mut();
        for subject in &gone {
            let destroyed = json!({"targetId": state.id_of(subject)}).to_string();
            for CdpSession { id, auto_attach, discovery, .. } in &mut state.sessions {
                let forget = |watch: &mut TargetWatch| watch.told.extract_if(.., |told| told == subject).count() > 0;
                auto_attach.as_mut().map(forget);
                if discovery.as_mut().is_some_and(forget) {
                    self.emit(id, "Target.targetDestroyed", &destroyed);
                }
            }
        }
        state.targets.retain(|target| !gone.contains(&Subject::Target(target.link.clone())));
    }

    pub(super) fn announce_move(&self, link: &Link) {
        let state = self.state.borrow();
        let page = Subject::Target(link.clone());
        for subject in [Subject::Tab(link.tab_id)].iter().filter(|_| link.is_top()).chain([&page]) {
            let changed = json!({"targetInfo": state.info_of(subject)}).to_string();
            for CdpSession { id, discovery, auto_attach, .. } in &state.sessions {
                // A gateway keeps a list of its tabs, and never asks to discover them.
                let watch = if self.deps.door == Door::Gateway && id == ROOT { auto_attach } else { discovery };
                if watch.as_ref().is_some_and(|watch| watch.told.contains(subject)) {
                    self.emit(id, "Target.targetInfoChanged", &changed);
                }
            }
        }
    }
}

/// Gateways expect this name, and other clients take any.
pub const SESSION_PREFIX: &str = "cb-tab-";
