//! What each of the agents' tabs shows while it is in front, and the heartbeat that keeps it there.

pub mod scripts;

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    rc::Rc,
    time::Duration,
};

use serde::{Deserialize, Serialize};
use tabreins_core::{
    Clock,
    clock::unless,
    engine::Holder,
    store::{Lifetime, Record, Store},
};
use tabreins_protocol::{
    TabId,
    screens::{IndicatorSignal, Reply},
};
use tabreins_webext::{
    Listener, Result, i18n, run,
    runtime::{self, Sender},
    tabs,
};
use wasm_bindgen_futures::spawn_local;

use super::{PersonUi, needs_no_host, warn_if_failed};
use crate::clock::WorkerClock;

const HEARTBEAT: Duration = Duration::from_millis(1500);
/// An indicator removes itself this long after the last heartbeat.
const LIFE_MS: u32 = 4000;
/// Models think between calls, and Stop must stay within reach meanwhile.
const STILL_WORKING: Duration = Duration::from_secs(20);

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Indication {
    glow: bool,
    /// The page must hear the person's input from the moment that it says so.
    records: bool,
    text: String,
    /// What the agent asks of the person, if it has handed the tab over.
    request: String,
    buttons: Vec<Button>,
    life_ms: u32,
}

#[derive(Clone, PartialEq, Serialize)]
struct Button {
    label: String,
    signal: IndicatorSignal,
}

/// The sessions whose bar the person has dismissed.
#[derive(Default, Serialize, Deserialize)]
struct Dismissed(BTreeSet<String>);

impl Record for Dismissed {
    const KEY: &'static str = "dismissed-bars";
    const VERSION: u32 = 1;
    const LIFETIME: Lifetime = Lifetime::Run;
}

pub struct Indicators {
    ui: Rc<PersonUi>,
    store: Rc<dyn Store>,
    dismissed: RefCell<Dismissed>,
    working_until: RefCell<HashMap<TabId, Duration>>,
    shown: RefCell<HashMap<TabId, Indication>>,
}

impl Indicators {
    pub(super) async fn start(ui: Rc<PersonUi>, store: Rc<dyn Store>) -> [Listener; 3] {
        let dismissed = RefCell::new(store.load().await.ok().flatten().unwrap_or_default());
        let (working_until, shown) = Default::default();
        let indicators = Rc::new(Self { ui, store, dismissed, working_until, shown });
        let [beating, on_work, on_signal] = std::array::from_fn(|_| indicators.clone());
        indicators.ui.engine.on_work(move |tab, working| on_work.note_work(tab, working));
        spawn_local(async move { beating.beat().await });
        [
            scripts::follow(&indicators.ui),
            runtime::on_message(move |signal, sender, _| on_signal.clone().hear(signal, &sender)),
            // A new document has no indicator yet.
            tabs::on_updated(move |tab, change| {
                if change.status.is_some() && indicators.shown.borrow().contains_key(&TabId(tab)) {
                    indicators.send_all();
                }
            }),
        ]
    }

    fn note_work(&self, tab: TabId, working: bool) {
        let now = WorkerClock.now();
        let mut working_until = self.working_until.borrow_mut();
        working_until.retain(|_, until| *until > now);
        working_until.insert(tab, if working { Duration::MAX } else { now + STILL_WORKING });
        self.ui.redraw.ring();
    }

    /// No timer runs while nothing is shown.
    async fn beat(&self) {
        loop {
            self.send_all();
            let outdated = self.ui.redraw.until(|| (self.wanted() != *self.shown.borrow()).then_some(()));
            if self.shown.borrow().is_empty() {
                outdated.await;
            } else {
                let _ = unless(WorkerClock.sleep(HEARTBEAT), outdated).await;
            }
        }
    }

    fn send_all(&self) {
        let wanted = self.wanted();
        let removed = self.shown.replace(wanted.clone()).into_keys().filter(|tab| !wanted.contains_key(tab));
        let changes: Vec<_> = removed.map(|tab| (tab, None)).collect();
        for (tab, indication) in changes.into_iter().chain(wanted.into_iter().map(|(tab, it)| (tab, Some(it)))) {
            // Not awaited, for a stuck page never answers. Where the browser allows no script, the badge remains.
            spawn_local(async move { drop(send(tab, indication).await) });
        }
    }

    fn wanted(&self) -> HashMap<TabId, Indication> {
        self.ui.front_tabs.tabs().into_iter().filter_map(|tab| Some((tab, self.indication(tab)?))).collect()
    }

    fn indication(&self, tab: TabId) -> Option<Indication> {
        use IndicatorSignal::{Chat, Dismiss, Done, DoneTeaching, Reload, Stop};
        let PersonUi { gate, native_host, gateway, .. } = &*self.ui;
        let is_reachable = native_host.problem().is_none() || gateway.state_of(tab).is_some();
        let session = self.session_in(tab).filter(|session| is_reachable || needs_no_host(session))?;
        let is_working = self.working_until.borrow().get(&tab).is_some_and(|until| *until > WorkerClock.now());
        let (help, is_scripted) = (gate.request_in(tab), scripts::may_be_left_in(tab));
        let records = gate.is_recording(&session);
        let [chat, stop, reload] = [("doorChat", Chat), ("stop", Stop), ("indicatorReload", Reload)];
        let (glow, text_key, buttons) = if gate.is_stopped(&session) && is_scripted {
            (false, "indicatorScriptLeft", vec![reload, chat])
        } else if gate.is_stopped(&session) {
            let is_shared = self.ui.engine.is_shared(tab);
            (false, if is_shared { "indicatorStoppedShared" } else { "indicatorStopped" }, vec![chat])
        } else if records {
            (true, "indicatorRecording", vec![("answerDone", DoneTeaching), stop])
        } else if let Some((question, _)) = help {
            (false, "askHelp", vec![chat, ("answerDone", Done(question)), stop])
        } else if is_scripted {
            (false, "indicatorScriptLeft", vec![reload, chat, ("dismiss", Dismiss)])
        } else if is_working {
            (true, "indicatorWorking", vec![chat, stop])
        } else if self.dismissed.borrow().0.contains(&session) {
            return None;
        } else {
            (false, "indicatorHolding", vec![chat, ("dismiss", Dismiss)])
        };
        let text = i18n::message(text_key, &[&gate.name_of(&session)?]);
        let buttons = buttons.into_iter().map(|(key, signal)| Button { label: i18n::text(key), signal }).collect();
        let request = help.map(|(_, message)| message).unwrap_or_default();
        Some(Indication { glow, records, text, request, buttons, life_ms: LIFE_MS })
    }

    fn session_in(&self, tab: TabId) -> Option<String> {
        match self.ui.engine.holder(tab)? {
            Holder::Session(session) => Some(session.0),
            Holder::Offered => None,
        }
    }

    /// A signal concerns the session that holds the sender's tab, whatever else the sender might claim.
    fn hear(self: Rc<Self>, signal: IndicatorSignal, sender: &Sender) {
        let is_indicator = sender.id == Some(runtime::id()) && sender.frame_id == Some(0);
        let Some(tab) = sender.tab.as_ref().filter(|_| is_indicator).map(|tab| TabId(tab.id)) else { return };
        let Some(session) = self.session_in(tab) else { return };
        let PersonUi { gate, engine, .. } = &*self.ui;
        match signal {
            IndicatorSignal::Stop => gate.stop(Some(&session)),
            IndicatorSignal::Done(question) => {
                // It can answer nothing but this tab's request for help, and not while the agent could have pressed it.
                if gate.request_in(tab).is_some_and(|(asked, _)| asked == question) && !engine.is_acting_in(tab) {
                    let gate = gate.clone();
                    spawn_local(async move {
                        gate.answer(question, Reply::Yes).await.unwrap_or_else(|it| crate::warn(&it.to_string()));
                    });
                }
            }
            IndicatorSignal::DoneTeaching => gate.end_recording(&session),
            IndicatorSignal::PressedPage => engine.person_pressed(tab),
            IndicatorSignal::Reload if scripts::may_be_left_in(tab) => {
                spawn_local(async move { warn_if_failed("reload the tab", tabs::reload(tab.0).await) });
            }
            IndicatorSignal::Reload | IndicatorSignal::Chat => {}
            IndicatorSignal::Dismiss => {
                scripts::forget(tab);
                self.dismissed.borrow_mut().0.insert(session);
                self.ui.redraw.ring();
                spawn_local(async move {
                    let saving = self.store.save(&*self.dismissed.borrow());
                    saving.await.unwrap_or_else(|error| crate::warn(&error.to_string()));
                });
            }
        }
    }
}

async fn send(TabId(tab): TabId, indicate: Option<Indication>) -> Result<()> {
    #[derive(Serialize)]
    struct FromIndicator<'a> {
        kind: &'a str,
        indication: &'a Option<Indication>,
    }
    let deliver = || tabs::send_to_top_frame(tab, FromIndicator { kind: "indicate", indication: &indicate });
    if deliver().await.is_err() && indicate.is_some() {
        let injection = serde_json::json!({"target": {"tabId": tab}, "files": ["probe.js"], "injectImmediately": true});
        run("scripting.executeScript", (injection,)).await?;
        deliver().await?;
    }
    Ok(())
}
