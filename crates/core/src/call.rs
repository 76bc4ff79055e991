//! One object carries a call's deadline, cancellation and progress, and holds the one retry loop.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Duration,
};

use tabreins_protocol::{
    ErrorCode, TabId, ToolError,
    outcome::Base64,
    wire::{Attachment, Progress},
};

use crate::{Clock, Result, clock::unless, signal::Signal};

const RETRY_PAUSES_MS: [u64; 6] = [0, 10, 20, 40, 70, 100];
const LONGEST_LAST_ATTEMPT: Duration = Duration::from_millis(300);
/// A wait ends this long before the deadline, so that its own error is heard rather than a bare `timeout`.
const LAST_WORD: Duration = Duration::from_millis(40);

/// Shared by the steps of a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallId(u64);

#[derive(Clone)]
pub struct Call {
    whole: Rc<CallState>,
    step: Rc<StepState>,
}

struct CallState {
    id: CallId,
    clock: Rc<dyn Clock>,
    progress: Box<dyn Fn(Progress)>,
    attachments: Vec<Attachment>,
    /// The last piece of an attachment that came, with its file and start.
    piece: RefCell<Option<(usize, u64, Base64)>>,
    piece_came: Signal,
    cancellation: RefCell<Option<ToolError>>,
    cancelled: Signal,
    private: Cell<bool>,
    input_sent: Cell<bool>,
}

struct StepState {
    allowed: Duration,
    deadline: Cell<Duration>,
    input_sent: Cell<bool>,
    awaited: RefCell<String>,
    tab: Cell<Option<TabId>>,
    address: RefCell<Option<String>>,
    plan: RefCell<Vec<String>>,
}

impl StepState {
    fn starting(clock: &dyn Clock, allowed: Duration) -> Rc<Self> {
        let deadline = Cell::new(clock.now() + allowed);
        Rc::new(Self {
            allowed,
            deadline,
            input_sent: Cell::default(),
            awaited: RefCell::default(),
            tab: Cell::default(),
            address: RefCell::default(),
            plan: RefCell::default(),
        })
    }
}

impl Call {
    pub fn new(
        clock: Rc<dyn Clock>,
        allowed: Duration,
        attachments: Vec<Attachment>,
        progress: impl Fn(Progress) + 'static,
    ) -> Self {
        thread_local!(static LAST_ID: Cell<u64> = const { Cell::new(0) });
        LAST_ID.set(LAST_ID.get() + 1);
        let step = StepState::starting(&*clock, allowed);
        let whole = CallState {
            id: CallId(LAST_ID.get()),
            clock,
            progress: Box::new(progress),
            attachments,
            piece: RefCell::default(),
            piece_came: Signal::default(),
            cancellation: RefCell::default(),
            cancelled: Signal::default(),
            private: Cell::default(),
            input_sent: Cell::default(),
        };
        Self { whole: Rc::new(whole), step }
    }

    /// The same call on a fresh deadline, for a step of a batch.
    pub fn step(&self, allowed: Duration) -> Self {
        Self { whole: self.whole.clone(), step: StepState::starting(self.clock(), allowed) }
    }

    pub fn id(&self) -> CallId {
        self.whole.id
    }

    /// The tab that this step works in, once it has one.
    pub fn tab(&self) -> Option<TabId> {
        self.step.tab.get()
    }

    pub fn works_in(&self, tab: TabId) {
        self.step.tab.set(Some(tab));
    }

    /// The address that this step is asking leave to load.
    pub fn address(&self) -> Option<String> {
        self.step.address.borrow().clone()
    }

    pub fn set_address(&self, address: Option<&str>) {
        self.step.address.replace(address.map(String::from));
    }

    /// What the agent says that it will do on the sites that this step asks for.
    pub fn plan(&self) -> Vec<String> {
        self.step.plan.borrow().clone()
    }

    pub fn set_plan(&self, steps: Vec<String>) {
        self.step.plan.replace(steps);
    }

    pub fn note_privacy(&self, in_private_window: bool) {
        self.whole.private.set(self.is_private() || in_private_window);
    }

    /// Whether any step worked in a private window, of which nothing may be stored.
    pub fn is_private(&self) -> bool {
        self.whole.private.get()
    }

    pub fn clock(&self) -> &(dyn Clock + 'static) {
        &*self.whole.clock
    }

    /// The file that the agent named so, with its place among those of the call.
    pub fn attachment(&self, path: &str) -> Option<(usize, &Attachment)> {
        self.whole.attachments.iter().enumerate().find(|(_, file)| file.path == path)
    }

    /// Asks the agent's process for a piece of a large attachment. One may be asked for at a time.
    pub async fn piece_of(&self, file: usize, start: u64) -> Base64 {
        // A client that has fallen behind misses progress.
        const ASK_AGAIN: Duration = Duration::from_secs(2);
        // An attempt that was given up may have asked for another.
        let wanted = || self.whole.piece.take().filter(|piece| (piece.0, piece.1) == (file, start));
        loop {
            self.report(Progress::PieceWanted { file, start });
            if let Some((.., data)) = self.clock().within(ASK_AGAIN, self.whole.piece_came.until(wanted)).await {
                return data;
            }
        }
    }

    pub fn receive_piece(&self, file: usize, start: u64, data: Base64) {
        self.whole.piece.replace(Some((file, start, data)));
        self.whole.piece_came.ring();
    }

    pub fn report(&self, progress: Progress) {
        (self.whole.progress)(progress);
    }

    /// How long a wait may still last and leave time to answer.
    pub fn remaining(&self) -> Duration {
        self.step.deadline.get().saturating_sub(self.clock().now() + LAST_WORD)
    }

    /// Gives back time that went on waiting for the person.
    pub fn extend(&self, time: Duration) {
        self.step.deadline.set(self.step.deadline.get() + time);
    }

    /// Ends the call with this error. The first reason stands.
    pub fn cancel(&self, reason: ToolError) {
        self.whole.cancellation.borrow_mut().get_or_insert(reason);
        self.whole.cancelled.ring();
    }

    pub async fn cancelled(&self) -> ToolError {
        let reason = self.whole.cancelled.until(|| self.whole.cancellation.borrow().clone()).await;
        if reason.code == ErrorCode::Interrupted { reason.and(self.whether_input_was_sent()) } else { reason }
    }

    /// Whether this step has sent input, and whether any has.
    pub fn input_so_far(&self) -> (bool, bool) {
        (self.step.input_sent.get(), self.whole.input_sent.get())
    }

    /// For when what was sent since [`Self::input_so_far`] did not get past the browser.
    pub fn take_back_input(&self, (by_step, by_any): (bool, bool)) {
        self.step.input_sent.set(by_step);
        self.whole.input_sent.set(by_any);
    }

    /// To be called just before anything that a page could act on.
    pub fn sending_input(&self) {
        self.step.input_sent.set(true);
        if !self.whole.input_sent.replace(true) {
            self.report(Progress::InputSent);
        }
    }

    pub fn has_sent_input(&self) -> bool {
        self.step.input_sent.get()
    }

    pub fn whether_input_was_sent(&self) -> &'static str {
        match self.input_so_far() {
            (true, _) => "Input was already sent: look at the page before you repeat it.",
            (false, true) => "Earlier steps sent input; this one sent none.",
            (false, false) => "No input was sent.",
        }
    }

    /// Names what the call is waiting for, in case it times out.
    pub fn awaiting(&self, what: impl Into<String>) {
        self.step.awaited.replace(what.into());
    }

    pub fn timed_out(&self) -> ToolError {
        let awaited = self.step.awaited.borrow();
        let awaited = if awaited.is_empty() { "the page to answer" } else { &awaited };
        let message = format!("waited {} ms for {awaited}. `timeout_ms` allows longer.", self.step.allowed.as_millis());
        ErrorCode::Timeout.with(message).and(self.whether_input_was_sent())
    }

    /// Runs `work` until the deadline or a cancellation, which drop it.
    pub async fn bound<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let deadline = async {
            while let Some(left) = self.step.deadline.get().checked_sub(self.clock().now()).filter(|t| !t.is_zero()) {
                self.clock().sleep(left).await;
            }
        };
        let timely = async { unless(deadline, work).await.unwrap_or_else(|()| Err(self.timed_out())) };
        // The cancellation is looked at first, so that a stopped call takes no further step.
        unless(timely, self.cancelled()).await.map_or_else(|finished| finished, Err)
    }

    /// Tries again for as long as `patience` has for the latest error, counted from the first attempt.
    pub async fn retry<T>(
        &self,
        patience: impl Fn(&ToolError) -> Duration,
        mut attempt: impl AsyncFnMut(usize) -> Result<T>,
    ) -> Result<T> {
        let (started, mut count) = (self.clock().now(), 0);
        loop {
            let began = self.clock().now();
            let error = match Box::pin(attempt(count)).await {
                Ok(done) => return Ok(done),
                Err(error) => error,
            };
            let pause = Duration::from_millis(RETRY_PAUSES_MS[count.min(RETRY_PAUSES_MS.len() - 1)]);
            // An attempt that the deadline cuts short would answer `timeout` in place of the cause.
            let next_attempt = (3 * self.clock().now().saturating_sub(began)).min(LONGEST_LAST_ATTEMPT);
            let is_late = self.remaining() <= pause + next_attempt;
            if is_late || self.clock().now().saturating_sub(started) >= patience(&error) {
                return Err(error);
            }
            self.clock().sleep(pause).await;
            count += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::{executor::block_on, future::pending};

    use super::*;
    use crate::clock::JumpingClock;

    fn call() -> Call {
        Call::new(Rc::new(JumpingClock::default()), Duration::from_secs(10), Vec::new(), |_| ())
    }

    #[test]
    fn a_timeout_says_whether_input_was_sent() {
        let call = call();
        call.sending_input();
        let error = block_on(call.bound(pending::<Result<()>>())).unwrap_err();
        assert_eq!(error.code, ErrorCode::Timeout);
        assert!(error.message.contains("Input was already sent"));
    }

    #[test]
    fn a_cancelled_call_takes_no_further_step() {
        let (call, ran) = (call(), Cell::new(false));
        call.cancel(ErrorCode::Stopped.with("Stop."));
        let result = block_on(call.step(Duration::from_secs(1)).bound(async { Ok(ran.replace(true)) }));
        assert_eq!((result.unwrap_err().code, ran.get()), (ErrorCode::Stopped, false));
    }

    #[test]
    fn no_attempt_starts_that_the_deadline_would_cut_short() {
        let call = call();
        let slowly = async |_| {
            call.clock().sleep(Duration::from_millis(130)).await;
            Err::<(), _>(ErrorCode::NotFound.with("Not yet."))
        };
        block_on(call.retry(|_| Duration::MAX, slowly)).unwrap_err();
        assert!(call.remaining() > Duration::from_millis(130));
    }

    #[test]
    fn retrying_ends_with_the_last_error_before_the_deadline() {
        let call = call();
        let covered = async |_| Err::<(), _>(ErrorCode::Covered.with("Still."));
        assert_eq!(block_on(call.retry(|_| Duration::MAX, covered)).unwrap_err().code, ErrorCode::Covered);
        assert!(call.clock().now() < Duration::from_secs(10));
    }
}
