//! The script's thread: its limits, its event loop, and how it ends.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use rquickjs::promise::PromiseState;
use rquickjs::{Context, Ctx, Persistent, Promise, Runtime, Value};
use serde_json::Map;
use tabreins_protocol::quote::{quoted, shortened};
use tabreins_protocol::{ErrorCode, ToolError, limits};
use tokio::sync::mpsc::UnboundedSender;

use crate::globals::{self, OpenCall, Shared, State};
use crate::{Answer, Failure, Message, source};

const STACK_BYTES: usize = 1 << 20;
const ERROR_CHARS: usize = 1_000;
const PAGE_NAMES: [&str; 8] = ["document", "window", "page", "fetch", "require", "process", "location", "localStorage"];

pub struct Job {
    pub source: String,
    pub vars: Map<String, serde_json::Value>,
    pub said: UnboundedSender<Message>,
    pub answered: mpsc::Receiver<Answer>,
    pub is_dropped: Arc<AtomicBool>,
}

/// The promises that were rejected and have no handler, each with its reason.
type Unhandled = Rc<RefCell<Vec<[Persistent<Value<'static>>; 2]>>>;

struct Run<'a, 'js> {
    ctx: Ctx<'js>,
    job: &'a Job,
    state: Shared<'js>,
    unhandled: Unhandled,
    must_end: Rc<dyn Fn() -> bool>,
    /// The errors that tools have thrown, each with its call's number.
    thrown: Vec<(Value<'js>, usize, ToolError)>,
}

impl Job {
    pub fn run(self) {
        let broken = |error: rquickjs::Error| Err(ErrorCode::Internal.with(format!("no engine: {error}.")).into());
        let ending = self.run_in_engine().unwrap_or_else(broken);
        let _ = self.said.send(Message::Ended(ending));
    }

    fn run_in_engine(&self) -> rquickjs::Result<Result<Option<serde_json::Value>, Failure>> {
        let (runtime, unhandled, is_over) = (Runtime::new()?, Unhandled::default(), Rc::new(Cell::new(false)));
        runtime.set_memory_limit(limits::SCRIPT_MEMORY_BYTES);
        runtime.set_max_stack_size(STACK_BYTES);
        let (is_dropped, over) = (self.is_dropped.clone(), is_over.clone());
        let must_end = move || over.get() || is_dropped.load(Ordering::Relaxed);
        runtime.set_interrupt_handler(Some(Box::new(must_end.clone())));
        let tracked = unhandled.clone();
        runtime.set_host_promise_rejection_tracker(Some(Box::new(move |ctx, promise, reason, is_handled| {
            let entry = [promise, reason].map(|value| Persistent::save(&ctx, value));
            let mut unhandled = tracked.borrow_mut();
            if is_handled { unhandled.retain(|[other, _]| *other != entry[0]) } else { unhandled.push(entry) }
        })));
        Ok(Context::full(&runtime)?.with(|ctx| {
            let (state, must_end) = (State::new(self.said.clone()), Rc::new(must_end));
            let mut run = Run { ctx, job: self, state, unhandled, must_end, thrown: Vec::new() };
            let ending = run.until_ended(Rc::new(move || is_over.set(true))).map_err(|error| run.failure(error));
            let fatal = run.state.borrow_mut().fatal.take();
            run.state.borrow_mut().clear();
            run.unhandled.take();
            fatal.map_or(ending.flatten(), Err)
        }))
    }
}

impl<'js> Run<'_, 'js> {
    /// Calls that the script did not await are waited for too, so that none fails unheard.
    fn until_ended(&mut self, end: Rc<dyn Fn()>) -> rquickjs::Result<Result<Option<serde_json::Value>, Failure>> {
        let ctx = self.ctx.clone();
        globals::install(&ctx, &self.state, serde_json::Value::from(self.job.vars.clone()).to_string(), end)?;
        let main: Promise = source::compile(&ctx, &self.job.source)?.call(())?;
        loop {
            if let Err(failure) = ctx.drain_jobs()
                && !(self.must_end)()
            {
                return Err(ctx.throw(failure.into_value(&ctx)?));
            }
            let is_pending = main.state() == PromiseState::Pending;
            let is_calling = !self.state.borrow().open_calls.is_empty();
            // A script may await one call first, and handle another's error afterwards.
            let unhandled = self.unhandled.borrow().first().cloned().filter(|_| !is_pending);
            let due = self.state.borrow().timers.keys().next().map(|(due, _)| *due);
            if (self.must_end)() {
                return Ok(Err(ErrorCode::Interrupted.with("the script was ended.").into()));
            } else if let Some(Err(error)) = main.result::<Value>() {
                return Err(error);
            } else if let Some([_, reason]) = unhandled {
                return Err(ctx.throw(reason.restore(&ctx)?));
            } else if is_pending && !is_calling && due.is_none() {
                return Ok(Err(ErrorCode::ScriptError
                    .with("the script awaits a promise that nothing settles.")
                    .into()));
            }
            // Without a value, the script may be `main()` with no `await`, which sleeps between its calls.
            let returned = main.result::<Value>().transpose()?;
            match returned.filter(|value| !is_calling && (due.is_none() || !value.is_undefined())) {
                Some(value) => return Ok(parsed(globals::json_of(&ctx, value)?)),
                None => self.take_next_event(due)?,
            }
        }
    }

    fn take_next_event(&mut self, due: Option<Instant>) -> rquickjs::Result<()> {
        let patience = due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
        let Ok((number, result)) = self.job.answered.recv_timeout(patience) else {
            let timer = self.state.borrow_mut().timers.pop_first().filter(|_| !(self.must_end)());
            return timer.map_or(Ok(()), |(_, work)| work.call(()));
        };
        let call = self.state.borrow_mut().open_calls.remove(&number);
        let Some(OpenCall { resolve, reject, error, .. }) = call else { return Ok(()) };
        match result {
            Ok(json) => resolve.call((self.ctx.json_parse(json)?,)),
            Err(failure) => {
                error.set("code", failure.code.to_string())?;
                error.set("message", failure.message.as_str())?;
                self.thrown.push((error.clone().into_value(), number, failure));
                reject.call((error,))
            }
        }
    }

    fn failure(&self, error: rquickjs::Error) -> Failure {
        let out_of_memory = || ErrorCode::TooLarge.with("the script passed 64 MB of memory. Keep less at once.");
        let thrown = match error {
            rquickjs::Error::Exception => self.ctx.catch(),
            rquickjs::Error::Allocation => return out_of_memory().into(),
            other => return ErrorCode::ScriptError.with(format!("{other}.")).into(),
        };
        let line = thrown.as_exception().and_then(|error| source::line_in(&error.stack()?));
        if let Some((_, call, error)) = self.thrown.iter().find(|(known, ..)| *known == thrown) {
            return Failure { error: error.clone(), line, call: Some(*call) };
        }
        // The engine throws `null` when it has no room left for an error.
        let text = globals::described(&self.ctx, thrown.clone());
        if thrown.is_null() || text.starts_with("InternalError: out of memory") {
            return Failure { error: out_of_memory(), line, call: None };
        }
        let error = ErrorCode::ScriptError.with(quoted(&shortened(&text, ERROR_CHARS)));
        let wants_page = PAGE_NAMES.iter().any(|name| text == format!("ReferenceError: {name} is not defined"));
        let advice = "A script has no page of its own, only the tools. `evaluate` runs JavaScript in the page.";
        Failure { error: if wants_page { error.and(advice) } else { error }, line, call: None }
    }
}

fn parsed(json: Option<String>) -> Result<Option<serde_json::Value>, Failure> {
    let unreadable =
        |error| ErrorCode::ScriptError.with(format!("the returned value is no plain JSON: {error}.")).into();
    json.map(|json| serde_json::from_str(&json)).transpose().map_err(unreadable)
}
