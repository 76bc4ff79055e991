//! Being in a tab for the length of a call: waking it, and noticing when it stops answering.

use std::{rc::Rc, time::Duration};

use futures::{
    FutureExt,
    future::{pending, try_join},
};
use tabreins_protocol::{
    ErrorCode, Request, ToolArgs, ToolError,
    tools::{Needs, Traits},
};

use super::Action;
use crate::{
    Result,
    clock::unless,
    driver::{LoadJudge, LoadPhase, Mocker, WriteJudge},
    gate::{Fence, SessionGate},
    page::{Page, TabState, journal::Sent},
    pictures,
};

/// For a page that has already let one call time out, or is being left anyway.
const QUICK_ANSWER: Duration = Duration::from_secs(1);
const FIRST_DOUBT: Duration = Duration::from_secs(2);
const SILENCE: Duration = Duration::from_secs(6);

/// While it lives, the tab is awake and its loads are judged.
pub(crate) struct AwakeTab(Rc<TabState>);

impl AwakeTab {
    pub async fn enter(page: &Page, request: Option<&Request>) -> Result<Self> {
        let awake = Self(page.tab.clone());
        page.tab.in_call.set(true);
        let traits = request.map(Request::traits).unwrap_or_default();
        if traits.hands_over {
            page.tab.leave_to_person();
            drop(page.driver().let_go_of_button());
        } else if request.is_some() {
            page.gate.forget_help_in(page.tab.id);
            if traits.acts {
                page.tab.begin_acting();
            }
        }
        // The first look for a target, like a script, fails by itself if the browser has dropped the tab.
        let is_script = request.is_some_and(|request| matches!(request.args, ToolArgs::Evaluate(_)));
        let looks_first = is_script || traits.needs == Needs::ReadablePage && !traits.targets.is_empty();
        let frozen_by_dialog = page.tab.journal.read().dialog.is_some();
        match () {
            // `navigate` wakes the tab itself, since it is the way out of a page that cannot be woken.
            () if traits.needs == Needs::Tab => {}
            () if page.tab.suspect.get() && !frozen_by_dialog => {
                answers(page).await?.then_some(()).ok_or_else(|| stuck(page))?
            }
            () if looks_first && !frozen_by_dialog && page.top().is_ok_and(|top| page.readable(&top).is_ok()) => {
                wake(page).await?
            }
            () => check_and_wake(page).await?,
        }
        Ok(awake)
    }
}

impl Drop for AwakeTab {
    fn drop(&mut self) {
        self.0.in_call.set(false);
        self.0.end_acting();
        self.0.journal.end_action();
        self.0.driver.rest();
    }
}

async fn check_and_wake(page: &Page) -> Result<()> {
    page.driver().check_hold().await;
    wake(page).await
}

pub(crate) async fn wake(page: &Page) -> Result<()> {
    let (tab, gate) = (Rc::downgrade(&page.tab), page.gate.clone());
    // The person's own browsing is not the gate's to judge.
    let gate_in_charge = move || {
        let tab = tab.upgrade()?;
        let persons = tab.is_left_to_person(&gate) || (tab.shared.get() && !tab.in_call.get());
        (!persons).then(|| (gate.clone(), tab))
    };
    let for_fence = gate_in_charge.clone();
    let fence = |(gate, tab): (Rc<SessionGate>, Rc<TabState>)| Fence {
        confines_page: is_confined(&gate, &tab),
        ..gate.fence()
    };
    page.driver().set_fence(Rc::new(move || for_fence().map(fence).unwrap_or_default()));
    let judge: LoadJudge = Rc::new(move |url, requested| {
        let (gate, tab) = gate_in_charge()?;
        tab.refuses(&gate, url, requested)
    });
    let sees_all = page.gate.holds_writes() || page.tab.writes.has_begun() || is_confined(&page.gate, &page.tab);
    if sees_all {
        page.tab.writes.answer_to(page.gate.clone(), page.call.is_private());
    }
    page.driver().set_write_judge(sees_all.then(|| Rc::new(Rc::downgrade(&page.tab)) as Rc<dyn WriteJudge>));
    let (tab, gate) = (Rc::downgrade(&page.tab), page.gate.clone());
    let mocker: Mocker = Rc::new(move |request| tab.upgrade()?.mock_answer(&gate, request));
    page.driver().set_mocker((!page.tab.mocks.borrow().is_empty()).then_some(mocker));
    page.driver().keep_emulating(page.tab.emulation.borrow().clone());
    page.driver().wake(page.gate.has_refusals().then_some(judge)).await?;
    page.tab.hold_writes().await?;
    let is_synthetic = page.driver().is_synthetic();
    if page.tab.was_synthetic.replace(Some(is_synthetic)) == Some(!is_synthetic) {
        page.tab.changed_drivers.set(true);
    }
    Ok(())
}

/// A script of the agent's can send what it has read on a sensitive site with any request.
fn is_confined(gate: &SessionGate, tab: &TabState) -> bool {
    tab.journal.read().sent == Sent::Script && gate.is_marked()
}

/// Wakes the tab, and tells whether its page answers promptly.
pub(crate) async fn answers(page: &Page) -> Result<bool> {
    // Attaching for the first time takes a busy browser longer than a ping.
    let patience = if page.frames().is_empty() && !page.tab.suspect.get() { SILENCE } else { QUICK_ANSWER };
    let answer = async {
        if page.frames().is_empty() {
            check_and_wake(page).await?;
        }
        try_join(check_and_wake(page), page.driver().ping().map(Ok)).await
    };
    Ok(in_time(page, patience, answer).await.transpose()?.is_some())
}

/// Waits in slices, so that time in which the worker itself was busy with a large page is not held against this one.
async fn in_time<T>(page: &Page, patience: Duration, answer: impl Future<Output = T>) -> Option<T> {
    const SLICES: u32 = 4;
    let mut answer = Box::pin(answer);
    for _ in 0..SLICES {
        if let Some(answered) = page.call.clock().within(patience / SLICES, &mut answer).await {
            return Some(answered);
        }
    }
    // The answer may be waiting behind what another tab has sent.
    if let Err(answered) = unless(&mut answer, page.driver().catch_up()).await {
        return Some(answered);
    }
    page.call.clock().within(QUICK_ANSWER / SLICES, answer).await
}

/// A call that lost the debugger goes on if the tab can be taken up again, and no input would be repeated.
/// Answers whether all of its input has been sent, so that only the report remains.
pub(crate) async fn carry_on(action: &Action, request: &Request, error: &ToolError) -> Option<bool> {
    let is_done = action.has_sent_all() && !request.traits().is_download;
    let is_safe = is_done || !action.call.has_sent_input() && !action.has_sent_all();
    let is_shut_out = error.code == ErrorCode::RestrictedPage;
    if !(is_shut_out || error.code == ErrorCode::Interrupted) || !is_safe || action.driver().is_synthetic() {
        return None;
    }
    // The tab may be lost again while it is taken up.
    let patience = |error: &ToolError| if error.code == ErrorCode::Interrupted { QUICK_ANSWER } else { Duration::ZERO };
    action.call.bound(action.call.retry(patience, async |_| check_and_wake(action).await)).await.ok()?;
    if is_shut_out && !action.driver().is_synthetic() {
        return None;
    }
    // The end of a load that the debugger was following may have gone unheard.
    let recent = &mut action.tab.journal.edit().recent;
    recent.frame_loads.clear();
    recent.top_load = recent.top_load.map(|_| LoadPhase::Parsed);
    Some(is_done)
}

fn stuck(page: &Page) -> ToolError {
    ErrorCode::Timeout
        .with("the page does not answer: a script is looping, or a load hangs. `navigate` to `reload` it, or close the tab.")
        .and(page.call.whether_input_was_sent())
}

/// Runs a call's work within its deadline, and ends it early if the tab is lost or stuck.
pub(crate) async fn watch<T>(
    page: &Page,
    request: Option<&Request>,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    page.tab.journal.edit().lost = None;
    // Whoever gave a deadline, or is waiting for a load, expects a long silence.
    let expects_silence = |traits: Traits| traits.needs == Needs::Tab || traits.keeps_page_busy;
    let doubtful = request.is_none_or(|it| it.timeout_ms.is_none() && !expects_silence(it.traits()));
    let lost = page.tab.journal.until(|state| state.lost.clone());
    let trouble = async { unless(lost, falls_silent(page, doubtful)).await.unwrap_or_else(|lost| lost) };
    let explained = |error: ToolError| match error.code {
        ErrorCode::Interrupted | ErrorCode::TabCrashed => error.and(page.call.whether_input_was_sent()),
        _ => error,
    };
    let result = page.call.bound(async { unless(trouble, work).await.flatten().map_err(explained) }).await;
    // Here, so that a capture that is cancelled or out of time puts the page back too.
    pictures::restore_page(page).await;
    page.tab.suspect.set(result.as_ref().is_err_and(|error| error.code == ErrorCode::Timeout));
    result
}

async fn falls_silent(page: &Page, doubtful: bool) -> ToolError {
    if !doubtful {
        return pending().await;
    }
    loop {
        page.call.clock().sleep(FIRST_DOUBT).await;
        let answered = in_time(page, SILENCE, page.driver().ping()).await.is_some();
        let state = page.tab.journal.read();
        if !answered && state.dialog.is_none() && state.recent.top_load != Some(LoadPhase::Started) {
            return stuck(page);
        }
    }
}
