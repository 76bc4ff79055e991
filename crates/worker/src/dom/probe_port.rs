//! The port to the probe in one document. It is opened by the document's id, so a call lands there or fails.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::{Rc, Weak},
    time::Duration,
};

use futures::{
    FutureExt,
    channel::oneshot,
    future::{LocalBoxFuture, Shared, pending},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tabreins_core::{
    Result,
    clock::unless,
    driver::document_gone,
    frame::Frame,
    probe::{
        Operation,
        drivers::{FlushLog, ReadOrigin, ReadTitle},
    },
};
use tabreins_protocol::{ErrorCode, ToolError, quote::one_line};
use tabreins_webext::{Error, Inbox, Port, run, tabs};
use wasm_bindgen_futures::spawn_local;

use super::{DomTab, lifecycle::closed_to_scripts, page_world};
use crate::{
    operation,
    tab::{crashed, loaded, origin_of, tab_closed},
};

const TITLE_PATIENCE: Duration = Duration::from_secs(1);
/// Firefox says this of a page that it keeps from extensions, but also while a tab moves to another site's process.
const NO_PERMISSION: &str = "Missing host permission";
const CHANGEOVER: Duration = Duration::from_secs(2);

pub type OpeningPort = Shared<LocalBoxFuture<'static, Result<Rc<ProbePort>>>>;

pub struct ProbePort {
    port: Port,
    last_call: Cell<u32>,
    /// Absent once the port has closed.
    callers: RefCell<Option<HashMap<u32, oneshot::Sender<String>>>>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum ToProbe<'a> {
    Call { id: u32, method: &'a str, args: &'a str },
    Working(bool),
    Tick(bool),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum FromProbe {
    Answer {
        id: u32,
        text: String,
    },
    Messages(Vec<String>),
    /// Asks for a tick in so many milliseconds, in place of any asked for before.
    Alarm(f64),
}

impl ProbePort {
    async fn ask<O: Operation>(&self, operation: O) -> Result<O::Answer> {
        operation::ask(operation, async |name, args| self.send(name, args).await).await
    }

    async fn send(&self, method: &str, args: &str) -> Result<String> {
        let (id, (answer, answered)) = (self.last_call.get().wrapping_add(1), oneshot::channel());
        self.last_call.set(id);
        self.callers.borrow_mut().as_mut().ok_or_else(document_gone)?.insert(id, answer);
        self.port.post(&ToProbe::Call { id, method, args }).map_err(|_| document_gone())?;
        answered.await.map_err(|_| document_gone())
    }

    pub async fn flush_log(&self) {
        self.ask(FlushLog {}).await.unwrap_or_default();
    }

    pub fn set_working(&self, working: bool) {
        // A port that has closed says so by itself.
        self.port.post(&ToProbe::Working(working)).unwrap_or_default();
    }
}

impl DomTab {
    pub(super) async fn ask_probe(&self, judged: &Frame, method: &str, args: &str) -> Result<String> {
        self.check(judged)?;
        let asking = async {
            let probe_port = self.port_to(judged).await?;
            self.check(judged)?;
            probe_port.send(method, args).await
        };
        // A document that the browser puts into its cache answers nothing until it comes back.
        unless(self.changed.until(|| self.check(judged).err()), asking).await.flatten()
    }

    pub(super) async fn ask<O: Operation>(&self, judged: &Frame, operation: O) -> Result<O::Answer> {
        operation::ask(operation, async |name, args| self.ask_probe(judged, name, args).await).await
    }

    pub(super) async fn run_beside_probe(&self, judged: &Frame, file: &str) -> Result<()> {
        self.check(judged)?;
        inject(judged, &[file], "ISOLATED").await.map_err(|error| explain(&error, judged))
    }

    /// Absent where no probe is listening, or its page is stuck.
    pub(super) async fn title_in_page(&self, top: &Frame) -> Option<String> {
        let probe_port = self.live.borrow().probe_ports.get(&top.document)?.peek()?.clone().ok()?;
        self.clock().within(TITLE_PATIENCE, probe_port.ask(ReadTitle {})).await?.ok()
    }

    /// Begins to listen in a document, so that what it logs and does is heard before any call goes there.
    pub(super) fn connect_to(&self, frame: &Frame) {
        if !self.only_reads() && !frame.failed {
            spawn_local(self.port_to(frame).map(drop));
        }
    }

    pub(super) fn open_ports(&self) -> Vec<Rc<ProbePort>> {
        self.live.borrow().probe_ports.values().filter_map(|opening| opening.peek()?.clone().ok()).collect()
    }

    fn port_to(&self, frame: &Frame) -> OpeningPort {
        let mut live = self.live.borrow_mut();
        let known =
            live.probe_ports.get(&frame.document).filter(|opening| opening.peek().is_none_or(Result::is_ok)).cloned();
        known.unwrap_or_else(|| {
            let opening = open(self.me.clone(), frame.clone(), !self.only_reads()).boxed_local().shared();
            live.probe_ports.insert(frame.document.clone(), opening.clone());
            opening
        })
    }
}

/// It begins at once, whether or not it is awaited.
fn inject(frame: &Frame, files: &[&str], world: &str) -> impl Future<Output = Result<(), Error>> + use<> {
    let target = json!({"tabId": frame.tab, "documentIds": [frame.document]});
    let injection = json!({"target": target, "files": files, "world": world, "injectImmediately": true});
    run("scripting.executeScript", (injection,))
}

async fn open(me: Weak<DomTab>, frame: Frame, enters_page_world: bool) -> Result<Rc<ProbePort>> {
    let inject = |files: &[&str], world: &str| inject(&frame, files, world);
    // The probe does without these where they fail, as in a frame that may run no scripts.
    drop(enters_page_world.then(|| inject(&page_world::FILES, "MAIN")));
    let mut injected = inject(&["probe.js"], "ISOLATED").await;
    let tab = me.upgrade().ok_or_else(document_gone)?;
    if frame.url.starts_with("http") && injected.as_ref().is_err_and(|error| error.message.contains(NO_PERMISSION)) {
        tab.clock().within(CHANGEOVER, loaded(frame.tab, tab.clock())).await;
        injected = inject(&["probe.js"], "ISOLATED").await;
    }
    if let Err(error) = injected {
        tab.refresh_frames().await?;
        tab.check(&frame)?;
        return Err(explain(&error, &frame));
    }
    let (port, inbox) = tabs::connect(frame.tab.0, &frame.document.0, "driver").map_err(|_| document_gone())?;
    let probe_port =
        Rc::new(ProbePort { port, last_call: Cell::default(), callers: RefCell::new(Some(HashMap::new())) });
    spawn_local(listen(me.clone(), frame.clone(), Rc::downgrade(&probe_port), inbox));
    probe_port.set_working(tab.live.borrow().working);
    drop(tab);
    if origin_of(&frame.url).is_none() {
        let origin = probe_port.ask(ReadOrigin {}).await?;
        let tab = me.upgrade().ok_or_else(document_gone)?;
        tab.live.borrow_mut().frames.learn_origin(&frame.document, &origin);
    }
    Ok(probe_port)
}

async fn listen(me: Weak<DomTab>, frame: Frame, probe_port: Weak<ProbePort>, mut inbox: Inbox) {
    let mut alarm: LocalBoxFuture<'static, ()> = pending().boxed_local();
    loop {
        let heard = unless(&mut alarm, inbox.next::<FromProbe>()).await;
        let Some((tab, probe_port)) = me.upgrade().zip(probe_port.upgrade()) else { return };
        match heard {
            Err(()) => {
                alarm = pending().boxed_local();
                probe_port.port.post(&ToProbe::Tick(true)).unwrap_or_default();
            }
            Ok(Some(Ok(FromProbe::Alarm(ms)))) => alarm = tab.clock().sleep(Duration::from_millis(ms as u64)),
            Ok(Some(Ok(FromProbe::Answer { id, text }))) => {
                let caller = probe_port.callers.borrow_mut().as_mut().and_then(|callers| callers.remove(&id));
                caller.into_iter().zip([text]).for_each(|(caller, text)| drop(caller.send(text)));
            }
            Ok(Some(Ok(FromProbe::Messages(message)))) => message.iter().for_each(|item| tab.hear(&frame, item)),
            Ok(Some(Err(_))) => {}
            Ok(None) => {
                tab.live.borrow_mut().probe_ports.remove(&frame.document);
                // Callers hear of the end only once the frames say what took the document's place.
                let refreshed = tab.refresh_frames().await;
                probe_port.callers.take();
                return refreshed.unwrap_or_else(|error| tab.lose(error));
            }
        }
    }
}

fn explain(error: &Error, frame: &Frame) -> ToolError {
    let said = one_line(&error.message);
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| said.contains(phrase));
    if mentions(&["No tab with", "Invalid tab ID"]) {
        tab_closed()
    } else if frame.origin == "null" && frame.url.starts_with("about:blank") {
        ErrorCode::RestrictedPage.with("this tab is empty. Navigate to a site first.")
    } else if frame.parent.is_none() && frame.url.starts_with("http") && mentions(&["contents of the page"]) {
        // Chromium names the address that it withholds, and a page whose process has died has none.
        crashed()
    } else if mentions(&["error page"]) {
        ErrorCode::NavigationFailed.with("the page did not load. Reload it, or go elsewhere.")
    } else if mentions(&["No document", "Invalid documentId", "was removed", "No frame", "destroyed", "unloaded"]) {
        document_gone()
    } else {
        closed_to_scripts(&said)
    }
}
