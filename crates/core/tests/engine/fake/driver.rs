//! A driver that logs its commands and plays the probe's recorded answers. Every address shows the same page, which
//! `tests/record-probe.mjs` at the root of the repository holds and records.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
    sync::LazyLock,
};

use async_trait::async_trait;
use futures::future::poll_fn;
use serde_json::Value;
use tabreins_core::{
    Result,
    driver::{
        Bodies, Capture, Downloads, DragStep, Drivers, Emulation, EventSink, History, InputDriver, Keystroke,
        LoadJudge, LoadKind, LoadPhase, PageDriver, PageEvent, Pointer, RequestId, ScriptRun,
    },
    frame::{DocumentId, Frame, FrameId, NodeId, Point, Spot},
    gate::{Access, Act, Destination, Full, Permitted, Read},
    probe::ProbeCall,
    signal::Signal,
};
use tabreins_protocol::{
    ErrorCode, TabId, ToolError,
    keys::Modifiers,
    outcome::{Base64, OpenDialog},
};
use url::Url;

use super::{FakeBrowser, not_faked};

/// By the state of the page, and then by the question.
static ANSWERS: LazyLock<Value> = LazyLock::new(|| serde_json::from_str(include_str!("answers.json")).unwrap());
const UNTOUCHED: &str = "untouched";

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// The probe's function of this name, which only reads.
    Ask(String),
    /// One that may change the page.
    Change(String),
    Press,
    Hover,
    /// The keys that went down.
    Keys(String),
    AnswerDialog,
    Load,
    StopLoading,
    Attach,
    Release,
}

impl Command {
    pub fn ask(name: &str) -> Self {
        Self::Ask(name.into())
    }

    pub fn keys(keys: &str) -> Self {
        Self::Keys(keys.into())
    }

    /// The guard before a press only keeps input from the page.
    fn is_input(&self) -> bool {
        match self {
            Self::Change(name) => name != "guardPress",
            other => matches!(other, Self::Press | Self::Hover | Self::Keys(_) | Self::AnswerDialog),
        }
    }
}

/// The pages outlive a worker, as they do in a browser.
pub struct FakeDrivers {
    browser: Rc<FakeBrowser>,
    pages: RefCell<HashMap<TabId, Rc<FakePage>>>,
}

impl FakeDrivers {
    pub fn new(browser: Rc<FakeBrowser>) -> Self {
        Self { browser, pages: RefCell::default() }
    }

    pub fn page(&self, tab: TabId) -> Rc<FakePage> {
        self.pages.borrow_mut().entry(tab).or_insert_with(|| Rc::new(FakePage::new(tab, self.browser.clone()))).clone()
    }
}

impl Drivers for FakeDrivers {
    fn for_tab(&self, tab: TabId, events: EventSink) -> Rc<dyn InputDriver> {
        let page = self.page(tab);
        page.events.replace(events);
        page.is_attached.set(false);
        page
    }
}

pub struct FakePage {
    pub tab: TabId,
    /// So many of the next presses land beside the button.
    pub misses: Cell<usize>,
    browser: Rc<FakeBrowser>,
    events: RefCell<EventSink>,
    log: RefCell<Vec<Command>>,
    state: Cell<&'static str>,
    documents: Cell<u32>,
    is_attached: Cell<bool>,
    has_dialog: Cell<bool>,
    held: RefCell<Option<Command>>,
    changed: Signal,
}

impl FakePage {
    fn new(tab: TabId, browser: Rc<FakeBrowser>) -> Self {
        let (events, state) = (RefCell::new(Rc::new(drop) as EventSink), Cell::new(UNTOUCHED));
        let (misses, log, documents, is_attached, has_dialog, held, changed) = Default::default();
        Self { tab, misses, browser, events, log, state, documents, is_attached, has_dialog, held, changed }
    }

    pub fn log(&self) -> Vec<Command> {
        self.log.borrow().clone()
    }

    pub fn clear_log(&self) {
        self.log.take();
    }

    pub fn input(&self) -> Vec<Command> {
        self.log().into_iter().filter(Command::is_input).collect()
    }

    /// Such a command still reaches the page, but its answer waits for [`Self::answer_held`].
    pub fn hold(&self, command: Command) {
        self.held.replace(Some(command));
        self.changed.ring();
    }

    pub fn answer_held(&self) {
        self.held.take();
        self.changed.ring();
    }

    /// The page answers nothing more until the dialog is answered.
    pub fn open_dialog(&self, message: &str) {
        self.has_dialog.set(true);
        let dialog = OpenDialog { kind: "confirm".into(), message: message.into() };
        self.emit(PageEvent::DialogOpened { source: self.top(), dialog, default_text: String::new() });
    }

    /// Commands that are on their way fail.
    pub fn lose_debugger(&self) {
        self.is_attached.set(false);
        self.emit(PageEvent::Lost(detached()));
        self.answer_held();
    }

    pub fn begin_load(&self) {
        self.load_reaches(LoadPhase::Started);
    }

    pub fn end_load(&self, url: &str) {
        self.browser.edit(self.tab, |tab| tab.url = url.into()).unwrap();
        self.documents.set(self.documents.get() + 1);
        self.state.set(UNTOUCHED);
        self.emit(PageEvent::Moved(self.top()));
        [LoadPhase::Committed, LoadPhase::Parsed, LoadPhase::Stopped].into_iter().for_each(|it| self.load_reaches(it));
    }

    fn load_reaches(&self, phase: LoadPhase) {
        self.emit(PageEvent::Load { frame: self.top().id, top: true, phase });
    }

    fn emit(&self, event: PageEvent) {
        self.events.borrow()(event);
    }

    fn top(&self) -> Frame {
        let url = self.browser.info(self.tab).map_or("about:blank".into(), |tab| tab.url);
        Frame {
            tab: self.tab,
            id: FrameId(self.tab.to_string()),
            parent: None,
            document: DocumentId(format!("{}.{}", self.tab, self.documents.get())),
            origin: Url::parse(&url).unwrap().origin().ascii_serialization(),
            url,
            failed: false,
        }
    }

    async fn send(&self, command: Command) -> Result<()> {
        self.is_attached.get().then_some(()).ok_or_else(detached)?;
        self.log.borrow_mut().push(command.clone());
        let_others_run().await;
        let answer = || match () {
            () if !self.is_attached.get() => Some(Err(detached())),
            () if self.has_dialog.get() || self.held.borrow().as_ref() == Some(&command) => None,
            () => Some(Ok(())),
        };
        self.changed.until(answer).await
    }

    async fn play<L: Access>(&self, call: ProbeCall<'_, L>, command: fn(String) -> Command) -> Result<String> {
        let (_, name, args) = call.parts();
        self.send(command(name.clone())).await?;
        let args: Value = serde_json::from_str(args).unwrap();
        let node = args["node"].as_u64().map(|node| format!(" {node}")).unwrap_or_default();
        let question = format!("{name}{node}{}", if args["viewport"] == true { " viewport" } else { "" });
        let answer = [self.state.get(), UNTOUCHED].into_iter().find_map(|state| ANSWERS[state].get(&question));
        Ok(answer.unwrap_or_else(|| panic!("`{question}` is not recorded. Run tests/record-probe.mjs.")).to_string())
    }
}

fn detached() -> ToolError {
    ErrorCode::Interrupted.with("the browser detached the debugger.")
}

/// No browser answers at once.
async fn let_others_run() {
    let mut has_waited = false;
    poll_fn(|context| {
        if std::mem::replace(&mut has_waited, true) {
            return std::task::Poll::Ready(());
        }
        context.waker().wake_by_ref();
        std::task::Poll::Pending
    })
    .await
}

#[async_trait(?Send)]
impl PageDriver for FakePage {
    async fn wake(&self, _: Option<LoadJudge>) -> Result<()> {
        if !self.is_attached.replace(true) {
            self.log.borrow_mut().push(Command::Attach);
        }
        Ok(())
    }

    fn rest(&self) {}

    async fn release(&self) {
        self.is_attached.set(false);
        self.log.borrow_mut().push(Command::Release);
    }

    async fn ping(&self) {}

    async fn collect_logs(&self) {}

    async fn abandon_page(&self) -> Result<String> {
        Err(not_faked("stuck pages"))
    }

    fn on_mac(&self) -> bool {
        false
    }

    fn frames(&self) -> Vec<Frame> {
        Vec::from_iter(self.is_attached.get().then(|| self.top()))
    }

    async fn title(&self, _: &Permitted<Read>) -> String {
        ANSWERS[UNTOUCHED]["see"]["ok"]["title"].as_str().unwrap().into()
    }

    async fn history(&self) -> Result<History> {
        Err(not_faked("history"))
    }

    async fn navigate(&self, to: &Destination, _: LoadKind) -> Result<()> {
        self.begin_load();
        self.send(Command::Load).await?;
        self.end_load(to.url().as_str());
        Ok(())
    }

    fn stop_loading(&self) {
        self.log.borrow_mut().push(Command::StopLoading);
    }

    async fn ask(&self, call: ProbeCall<'_, Read>) -> Result<String> {
        self.play(call, Command::Ask).await
    }

    async fn child_frame(&self, _: &Permitted<Read>, _: NodeId) -> Result<Option<FrameId>> {
        Ok(None)
    }

    async fn frame_owner(&self, _: &Permitted<Read>, _: &FrameId) -> Result<NodeId> {
        Err(not_faked("frames"))
    }

    async fn mark_listeners(&self, _: &Permitted<Read>) -> Result<()> {
        Ok(())
    }

    async fn capture(&self, _: &Permitted<Read>, _: Capture) -> Result<Base64> {
        Err(not_faked("pictures"))
    }

    async fn emulate(&self, _: &Permitted<Read>, _: Emulation) -> Result<()> {
        Err(not_faked("emulation"))
    }

    async fn bodies(&self, _: &Permitted<Full>, _: &RequestId) -> Result<Bodies> {
        Err(not_faked("requests"))
    }

    fn downloads(&self) -> &dyn Downloads {
        panic!("{}", not_faked("downloads"))
    }
}

#[async_trait(?Send)]
impl InputDriver for FakePage {
    async fn change(&self, call: ProbeCall<'_, Act>) -> Result<String> {
        self.play(call, Command::Change).await
    }

    async fn point(&self, _: &Permitted<Act>, _: &Spot, _: Modifiers, _: &[Pointer]) -> Result<()> {
        let misses = self.misses.replace(self.misses.get().saturating_sub(1));
        self.state.set(if misses > 0 { "missed" } else { "clicked" });
        self.send(Command::Press).await
    }

    async fn hover(&self, _: &Permitted<Read>, _: &Spot, _: Modifiers, _: Option<Point>) -> Result<()> {
        self.send(Command::Hover).await
    }

    async fn drag(&self, _: &Permitted<Act>, _: &Spot, _: Modifiers, _: DragStep) -> Result<()> {
        Err(not_faked("dragging"))
    }

    async fn send_keys(&self, _: &Permitted<Act>, strokes: &[Keystroke]) -> Result<()> {
        let typed = strokes.iter().filter_map(|it| if let Keystroke::Down { key, .. } = it { key.text } else { None });
        self.state.set("typed");
        self.send(Command::Keys(typed.collect())).await
    }

    async fn hold_file_chooser(&self, _: &Permitted<Act>) -> Result<()> {
        Err(not_faked("files"))
    }

    async fn answer_dialog(&self, _: Option<&Permitted<Act>>, _: &str) -> Result<()> {
        self.has_dialog.set(false);
        self.emit(PageEvent::DialogClosed);
        self.answer_held();
        self.send(Command::AnswerDialog).await
    }

    async fn evaluate(&self, _: &Permitted<Full>, _: &str, _: Option<NodeId>) -> Result<ScriptRun> {
        Err(not_faked("scripts"))
    }
}
