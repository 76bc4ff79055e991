//! `tabreins teach`: follows the person through a tab and its popups. Nothing here sends input.

mod deeds;

use std::{collections::HashMap, rc::Rc, time::Duration};

use deeds::Listener;
use futures::{FutureExt, StreamExt, future::LocalBoxFuture, stream::FuturesUnordered};
use serde_json::json;
use tabreins_protocol::{
    ErrorCode, Outcome, Part, Request, TabId, limits,
    tools::{RecordFormat, Teach, TeachAction},
};

use super::{Holder, execute::CallRun};
use crate::{
    Call, Result,
    action::{Action, Report},
    frame::{DocumentId, Frame},
    probe::{AwaitInputs, EndInputs, PersonsInput, WatchInputs},
    sessions::{Flow, Lesson, Origin},
    tools,
};

const LOOK_FOR_DOCUMENTS: Duration = Duration::from_millis(25);
/// A click and the page's leaving may come before the worker can ask again.
const REQUESTS_WAITING: usize = 6;
/// For a page that a dialog has frozen.
const PATIENCE: Duration = Duration::from_secs(2);
const RECORDING: &str = "Recording. Do the task in the browser, then press Done in the page's bar.";

type Heard = LocalBoxFuture<'static, (Rc<Action>, Frame, Result<Vec<PersonsInput>>)>;

impl CallRun {
    pub async fn teach(&mut self, call: &Call, args: &Teach) -> Result<Outcome> {
        if args.action == TeachAction::Start {
            return self.begin_lesson(call, args.url.as_deref()).await;
        } else if self.session.flow.borrow().lesson.is_none() {
            return Err(
                ErrorCode::NotFound.with("the recording was lost when the extension restarted. Teach it again.")
            );
        }
        // What is recorded has been agreed to, but nothing further may be read once the person is done.
        self.gate = Rc::new(self.gate.following_person());
        let mut listener = Listener::new(self.engine.clone(), self.session.clone());
        if args.action == TeachAction::Follow {
            call.bound(self.follow(call, &mut listener)).await?;
        }
        if self.session.flow.borrow().lesson.as_ref().is_some_and(|lesson| !lesson.is_over) {
            self.end_lesson(call, &mut listener).await;
        }
        match args.action {
            TeachAction::Finish => self.flow_file(call, RecordFormat::Flow, args.save.as_deref()).await,
            _ => Ok(Outcome::default()),
        }
    }

    async fn begin_lesson(&mut self, call: &Call, url: Option<&str>) -> Result<Outcome> {
        let address = url.map(tools::address).transpose()?;
        let front = call.bound(self.gate.ask_to_record(call, address.as_ref())).await?;
        self.gate = Rc::new(self.gate.following_person());
        let tab = match front {
            Some(tab) if matches!(self.engine.holder(tab), Some(Holder::Session(_))) => {
                return Err(ErrorCode::NotYours.with("an agent holds the tab in front. Take it back, or give --url."));
            }
            Some(tab) => self.engine.claim(&self.session, tab).map(|()| tab).await,
            None => {
                let navigate = Request::parse("navigate", json!({"url": url}))?;
                let loaded = self.in_new_tab(call, &navigate, Origin::Opened, false, Report::Later).await?;
                loaded.error.map_or(Ok(()), Err)?;
                self.here.ok_or_else(|| ErrorCode::NoTab.with("the tab has closed."))?
            }
        };
        self.engine.edit_holding(tab, |holding| holding.keep = true);
        let action = self.action(call, tab).await?;
        call.bound(action.driver().wake(None)).await?;
        action.driver().rest();
        action.tab.leave_to_person();
        let top = action.readable(&action.top()?)?;
        for pass in action.frames().iter().filter_map(|frame| action.readable(frame).ok()) {
            call.clock().within(PATIENCE, action.ask(&pass, WatchInputs {})).await;
        }
        let start = Request::parse("navigate", json!({"url": url.unwrap_or(&top.frame().url)}))?;
        self.engine.edit_flow(&self.session, |flow| {
            *flow = Flow::default();
            flow.add(&start, false, tab, &Default::default(), &action.hider());
            (flow.lesson, flow.is_private) = (Some(Lesson::default()), call.is_private());
        });
        self.gate.begin_recording();
        self.engine.show(tab).await?;
        Ok(Part::Did(RECORDING.into()).into())
    }

    /// It takes no turn on the tab, since it is the person who works there.
    fn onlooker(&self, call: &Call, tab: TabId) -> Action {
        self.engine.live_tab(tab).state.action(
            call.step(limits::LONGEST_CALL),
            self.gate.clone(),
            self.session.refs.clone(),
        )
    }

    /// Ends when the person is done, or has closed every tab.
    async fn follow(&self, call: &Call, listener: &mut Listener) -> Result<()> {
        let mut waiting: FuturesUnordered<Heard> = FuturesUnordered::new();
        let mut followed: HashMap<DocumentId, usize> = HashMap::new();
        loop {
            let tabs = self.engine.tabs_of(&self.session.id);
            if tabs.is_empty() || !self.engine.deps.gate.is_recording(&self.session.id.0) {
                // A page that closed may have had its last word.
                while let Some(Some((action, frame, inputs))) = waiting.next().now_or_never() {
                    listener.hear(&action, &frame, inputs.unwrap_or_default()).await;
                }
                return Ok(());
            }
            for &tab in tabs.iter().filter(|tab| self.engine.holder(**tab).is_some()) {
                let action = Rc::new(self.onlooker(call, tab));
                find_frames(&action).await;
                listener.hear_dialogs(&action);
                for frame in action.frames() {
                    let Ok(pass) = action.readable(&frame) else {
                        if frame.url.starts_with("http") {
                            self.session
                                .flow
                                .borrow_mut()
                                .warn("A page or frame could not be read, so what was done there is missing.");
                        }
                        continue;
                    };
                    let is_new = !followed.contains_key(&frame.document);
                    let count = followed.entry(frame.document.clone()).or_default();
                    for place in std::mem::replace(count, REQUESTS_WAITING)..REQUESTS_WAITING {
                        let asked = AwaitInputs { heard: listener.heard_from(&frame), again: is_new && place == 0 };
                        let (action, pass) = (action.clone(), pass.clone());
                        waiting.push(
                            async move { (action.clone(), pass.frame().clone(), action.ask(&pass, asked).await) }
                                .boxed_local(),
                        );
                    }
                    if is_new {
                        listener.wants_look(tab);
                    }
                }
            }
            let next = async { if waiting.is_empty() { std::future::pending().await } else { waiting.next().await } };
            match call.clock().within(LOOK_FOR_DOCUMENTS, next).await.flatten() {
                Some((action, frame, inputs)) => {
                    followed.entry(frame.document.clone()).and_modify(|count| *count -= 1);
                    match inputs {
                        Ok(inputs) => listener.hear(&action, &frame, inputs).await,
                        Err(_) => call.clock().sleep(LOOK_FOR_DOCUMENTS / REQUESTS_WAITING as u32).await,
                    }
                }
                None => {
                    if let Some(tab) = listener.next_look(&tabs) {
                        call.clock().within(PATIENCE, listener.look(&self.onlooker(call, tab))).await;
                    }
                }
            }
        }
    }

    async fn end_lesson(&self, call: &Call, listener: &mut Listener) {
        self.engine.deps.gate.end_recording(&self.session.id.0);
        let actions =
            Vec::from_iter(self.engine.tabs_of(&self.session.id).into_iter().map(|tab| self.onlooker(call, tab)));
        for action in &actions {
            find_frames(action).await;
            for pass in action.frames().iter().filter_map(|frame| action.readable(frame).ok()) {
                if let Some(Ok(inputs)) = call.clock().within(PATIENCE, action.ask(&pass, EndInputs {})).await {
                    listener.hear(action, pass.frame(), inputs).await;
                }
            }
        }
        listener.end(&actions, PATIENCE).await;
    }
}

/// A worker that has just started knows none.
async fn find_frames(action: &Action) {
    if action.frames().is_empty() {
        action.call.clock().within(PATIENCE, action.driver().wake(None)).await;
        action.driver().rest();
    }
}
