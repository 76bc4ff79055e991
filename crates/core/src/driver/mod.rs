//! The page driver: the narrow set of things that a browser must do inside one tab.

mod commands;
mod download_causes;
mod downloads;
mod event;
mod keystrokes;
mod site_data;
mod trace;
mod writes;

use std::{rc::Rc, time::Duration};

use async_trait::async_trait;
pub use commands::*;
pub use download_causes::{DownloadCauses, LoadStep, without_fragment};
pub use downloads::{DownloadRecord, Downloads, Held, Shown, Starting};
pub use event::{Headers, LoadPhase, PageEvent, RequestId};
use futures::future::LocalBoxFuture;
pub use site_data::{Cookie, MockAnswer, Mocker, PausedRequest};
use tabreins_protocol::{ErrorCode, TabId, ToolError, keys::Modifiers, outcome::Base64, quote::one_line};
pub use trace::Trace;
use url::Url;
pub use writes::{NewTabLimits, OpenWrite, READING_METHODS, WriteJudge, cannot_hold_writes};

use crate::{
    Result,
    frame::{Frame, FrameId, NodeId, Point, Spot},
    gate::{Act, Destination, Fence, Full, Permitted, Read},
    probe::ProbeCall,
};

pub type EventSink = Rc<dyn Fn(PageEvent)>;
/// Asked before each document request leaves, and before any other that the driver sees. An error stops it.
pub type LoadJudge = Rc<dyn Fn(&Url, Requested) -> Option<ToolError>>;
/// What the judge would refuse at this moment.
pub type FenceSource = Rc<dyn Fn() -> Fence>;

/// What a request is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requested {
    Tab,
    Frame,
    /// A picture, a script, a `fetch` or the like.
    Part,
}

#[async_trait(?Send)]
pub trait Drivers {
    /// Touches nothing until the driver is first woken.
    fn for_tab(&self, tab: TabId, events: EventSink) -> Rc<dyn InputDriver>;
    /// Those whose hold has outlived the worker that began it.
    async fn tabs_holding_writes(&self) -> Vec<TabId> {
        Vec::new()
    }
    /// Ends such a hold with the tab's present page, whose timers may still be the agent's doing.
    fn free_writes_later(&self, _tab: TabId) {}
}

/// What any call answers when its frame has moved on to another document.
pub fn document_gone() -> ToolError {
    ErrorCode::StaleRef.with("the page changed under this call. Take a new snapshot.")
}

fn no_cookies() -> ToolError {
    ErrorCode::Unsupported
        .with("only a debugger reaches a site's cookies. `kind: local` and `session` work without one.")
}

/// The browser would show its own sign-in box, which no page holds and no tool can fill.
pub fn asks_for_password(url: &str) -> ToolError {
    ErrorCode::NavigationFailed.with(format!(
        "{} asks for a user name and password. Ask the person to sign in there, or put `user:{{{{secret:NAME}}}}@` before the host, for a secret that they have stored. A password written out works too.",
        one_line(url)
    ))
}

/// Whatever reads or moves page content takes a pass from the gate.
#[async_trait(?Send)]
pub trait PageDriver {
    /// Comes before `wake`, for a driver that cannot ask the judge about each load.
    fn set_fence(&self, _source: FenceSource) {}
    /// Comes before `wake`. With one, the driver sees every request if it can, and not only those for documents.
    fn set_write_judge(&self, _judge: Option<Rc<dyn WriteJudge>>) {}
    /// Comes before `wake`. Only a driver that is not synthetic can answer requests.
    fn set_mocker(&self, _mocker: Option<Mocker>) {}
    /// Comes before `wake`, which applies it whenever it takes the tab up anew.
    fn keep_emulating(&self, _emulation: Emulation) {}
    /// Until `release`, refuses every write but those that are `open` and that the judge lets pass.
    async fn hold_writes(&self, _open: &[OpenWrite]) -> Result<()> {
        Ok(())
    }
    /// Holds for as long after `rest` as the page may still open a tab.
    async fn limit_new_tabs(&self, _limits: NewTabLimits) -> Result<()> {
        Ok(())
    }
    /// Finds out whether the browser has dropped the tab unannounced, so that `wake` takes it up anew.
    async fn check_hold(&self) {}
    /// Takes up the tab if need be, and keeps it painting in the background until `rest`.
    async fn wake(&self, judge: Option<LoadJudge>) -> Result<()>;
    fn rest(&self);
    /// The mouse button that is down, unless the document that it went down in has gone.
    fn held_button(&self) -> Option<HeldButton> {
        None
    }
    /// Lets that button come up without a click. This begins at once, whether or not it is awaited.
    fn let_go_of_button(&self) -> LocalBoxFuture<'static, ()> {
        Box::pin(async {})
    }
    /// Lets go of the tab and of its mouse, and undoes any emulation.
    async fn release(&self);
    /// Ends once the page has run one task, so never while it is stuck.
    async fn ping(&self);
    /// Ends once all that the browser has sent so far, about any tab, has been heard.
    async fn catch_up(&self) {}
    /// Brings in what a flood has held back from the logs. Never ends while the page is stuck.
    async fn collect_logs(&self);
    /// Leaves a stuck, crashed or undrivable page for a blank one. Answers with the address it had.
    async fn abandon_page(&self) -> Result<String>;
    fn on_mac(&self) -> bool;
    /// Whether pages can tell its input from a person's.
    fn is_synthetic(&self) -> bool {
        false
    }
    /// What the agent should know about how its calls were carried out, since this was last asked.
    fn take_remarks(&self) -> Vec<String> {
        Vec::new()
    }

    /// The frames that hold a document, the top one first.
    fn frames(&self) -> Vec<Frame>;
    async fn title(&self, top: &Permitted<Read>) -> String;
    async fn history(&self) -> Result<History>;
    /// Starts a navigation, whose course arrives as events.
    async fn navigate(&self, to: &Destination, route: LoadKind) -> Result<()>;
    fn stop_loading(&self);

    /// Answers with the probe's JSON text.
    async fn ask(&self, call: ProbeCall<'_, Read>) -> Result<String>;
    async fn child_frame(&self, pass: &Permitted<Read>, owner: NodeId) -> Result<Option<FrameId>>;
    async fn frame_owner(&self, parent: &Permitted<Read>, child: &FrameId) -> Result<NodeId>;
    /// Tells the probe which elements have pointer listeners.
    async fn mark_listeners(&self, pass: &Permitted<Read>) -> Result<()>;

    /// Runs one of the extension's own scripts in the probe's world.
    async fn load_script(&self, _pass: &Permitted<Read>, _file: &str) -> Result<()> {
        Err(ErrorCode::Unsupported.with("this driver loads no scripts."))
    }
    async fn start_trace(&self, _top: &Permitted<Read>) -> Result<Box<dyn Trace>> {
        Err(ErrorCode::Unsupported.with("only a debugger can record a trace."))
    }
    /// When the top document was first left to rest, in which it paints late or not at all.
    fn unpainted_since(&self) -> Option<Duration> {
        None
    }

    async fn capture(&self, top: &Permitted<Read>, capture: Capture) -> Result<Base64>;
    /// False if a picture can hold only what is on the screen, so that the tab must come to the front for it.
    fn captures_beyond_viewport(&self) -> bool {
        true
    }
    /// Makes the tab paint until `rest`, for a driver whose `wake` cannot.
    async fn keep_in_view(&self, _top: &Permitted<Read>) -> Result<()> {
        Ok(())
    }
    async fn emulate(&self, top: &Permitted<Read>, emulation: Emulation) -> Result<()>;
    async fn bodies(&self, pass: &Permitted<Full>, request: &RequestId) -> Result<Bodies>;
    /// Those that the frame's host is sent, on any path.
    async fn cookies(&self, _pass: &Permitted<Full>) -> Result<Vec<Cookie>> {
        Err(no_cookies())
    }
    fn downloads(&self) -> &dyn Downloads;
}

/// The rest of a driver, which only [`crate::action`] holds.
#[async_trait(?Send)]
pub trait InputDriver: PageDriver {
    async fn change(&self, call: ProbeCall<'_, Act>) -> Result<String>;
    async fn point(&self, pass: &Permitted<Act>, at: &Spot, held: Modifiers, steps: &[Pointer]) -> Result<()>;
    /// Moving and turning the wheel count as reading.
    async fn hover(&self, pass: &Permitted<Read>, at: &Spot, held: Modifiers, wheel: Option<Point>) -> Result<()>;
    async fn drag(&self, pass: &Permitted<Act>, at: &Spot, held: Modifiers, step: DragStep) -> Result<()>;
    async fn send_keys(&self, focused: &Permitted<Act>, keys: &[Keystroke]) -> Result<()>;
    /// Hands the input behind the latest file chooser to the probe.
    async fn hold_file_chooser(&self, pass: &Permitted<Act>) -> Result<()>;
    /// Without a pass, the dialog is dismissed.
    async fn answer_dialog(&self, accept: Option<&Permitted<Act>>, text: &str) -> Result<()>;
    /// One that has expired removes its namesake. Those of other hosts are left out.
    async fn set_cookies(&self, _pass: &Permitted<Full>, _cookies: &[Cookie]) -> Result<()> {
        Err(no_cookies())
    }
    /// Runs the body of an async function in the page's world.
    async fn evaluate(&self, pass: &Permitted<Full>, body: &str, element: Option<NodeId>) -> Result<ScriptRun>;
}
