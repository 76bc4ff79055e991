//! The `batch` tool: many steps, and one report of changes.

mod rounds;

use std::time::Duration;

use futures::FutureExt;
use rounds::Rounds;
use tabreins_protocol::{
    ErrorCode, Outcome, Part, Request, ToolArgs, ToolError, limits,
    outcome::{Base64, TabHeading},
    tools::{Batch, Step},
    wire::Progress,
};

use super::execute::CallRun;
use crate::{Call, Result, action::Report, clock::unless, paging::Ending, probe::Unfinished, tools};

/// For the report of changes, once the steps have had their own time.
const REPORT_TIME: Duration = Duration::from_secs(5);
/// Between rounds, for the requests and timers of the last action.
const FINISHING_TIME: Duration = Duration::from_secs(12);
const FINISHING_PAUSE: Duration = Duration::from_millis(50);
const STILL_LOADING: &str =
    "its target is gone or disabled while a request is still running, so this may not be the end. Add a `wait` step.";

/// Which step, in which round of a batch that repeats. Both count from 1.
#[derive(Clone, Copy)]
struct StepNumber {
    round: Option<u32>,
    number: usize,
    tool: &'static str,
}

impl StepNumber {
    fn name(self) -> String {
        let Self { round, number, tool } = self;
        format!("step {number} ({tool}){}", round.map(|round| format!(" of round {round}")).unwrap_or_default())
    }
}

/// The batch's result so far.
#[derive(Default)]
struct Tally {
    outcome: Outcome,
    text_bytes: usize,
    file_bytes: usize,
    /// A step has acted on the current tab since its last report.
    unreported: bool,
    several_tabs: bool,
    /// So the latest step must not be run again.
    step_sent_input: bool,
    /// Reports give only the page's messages.
    is_brief: bool,
}

impl CallRun {
    pub async fn batch(&mut self, call: &Call, request: &Request, batch: &Batch) -> Outcome {
        self.here = request.tab;
        let mut tally = Tally { is_brief: batch.brief, ..Tally::default() };
        let mut rounds = Rounds::of(batch);
        let ending = self.go_round(call, request, batch, &mut rounds, &mut tally).await;
        let closed = ending.and_then(|(ending, said)| {
            let (released, closed) = rounds.close(ending);
            released.into_iter().for_each(|(at, outcome)| drop(tally.add(at, outcome)));
            tally.outcome.parts.extend(said);
            closed
        });
        // After a failure the agent has to see where it stands.
        tally.is_brief &= closed.is_ok();
        tally.outcome.error = closed.err();
        tally.outcome.parts.extend(rounds.totals());
        self.report_changes(call, &mut tally).await;
        tally.outcome
    }

    /// Runs the steps. Answers with how they ended, and the sentence that says so.
    async fn go_round(
        &mut self,
        call: &Call,
        request: &Request,
        batch: &Batch,
        rounds: &mut Rounds,
        tally: &mut Tally,
    ) -> Result<(Ending, Option<Part>)> {
        let count = batch.repeat.unwrap_or(1);
        let total = count * batch.steps.len() as u32;
        let steps =
            (1..=count).flat_map(|round| (1..).zip(&batch.steps).map(move |(number, step)| (round, number, step)));
        let mut has_acted = false;
        for (done, (round, number, step)) in (0..).zip(steps) {
            let at = StepNumber { round: (count > 1).then_some(round), number, tool: step.request.tool.name };
            let traits = step.request.traits();
            call.report(Progress::Step { done, total: Some(total), message: at.name() });
            // A collector does its own waiting.
            let looks = !traits.changes_page;
            if count > 1
                && (looks || number == 1)
                && std::mem::take(&mut has_acted)
                && rounds.collector(number).is_none()
            {
                self.let_finish(call, |unfinished| unfinished.requests || looks && unfinished.timers).await;
            }
            has_acted |= traits.turns_page;
            let failed = |error: ToolError| error.code.with(format!("{} failed: {}", at.name(), error.message));
            let ended = |why: &str| Some(Part::Note(format!("The rounds ended at {}: {why}", at.name())));
            let is_end = |error: &ToolError| count > 1 && ends_the_rounds(error, done);
            let mut error = self.batch_step(call, request, step, at, rounds, tally).await;
            // Next may be out of use only until the page has finished with the last press.
            if error.as_ref().is_some_and(is_end) && !tally.step_sent_input {
                let left = self.let_finish(call, Unfinished::any).await;
                if left.is_some() || rounds.gather() {
                    error = self.batch_step(call, request, step, at, rounds, tally).await;
                }
                if left.is_some_and(|left| left.requests) && error.as_ref().is_some_and(is_end) {
                    return Err(failed(ErrorCode::Timeout.with(STILL_LOADING)));
                }
            }
            match (error, rounds.ended()) {
                // A ref that did not outlive one turn of the page says nothing about the list's end.
                (Some(error), _) if error.code == ErrorCode::StaleRef && rounds.gather() && round <= 2 => {
                    return Err(failed(error.and("In a batch that repeats, name the target by its role and name.")));
                }
                (Some(error), _) if is_end(&error) => return Ok((Ending::NoNext, ended(&error.message))),
                (Some(error), _) => return Err(failed(error)),
                (None, Some(why)) => return Ok((Ending::NothingNew, ended(&why))),
                (None, None) => {}
            }
        }
        let more = if rounds.gather() { " That is all that `repeat` allows, so the list may go on." } else { "" };
        Ok((Ending::Limit, (count > 1).then(|| Part::Did(format!("Went round {count} times.{more}")))))
    }

    /// Gives what the last action began some time to end. Answers with what is left of it, if there was any.
    async fn let_finish(&mut self, call: &Call, counts: impl Fn(Unfinished) -> bool) -> Option<Unfinished> {
        let action = self.action(&call.step(limits::CALL_TIME), self.here?).await.ok()?;
        let (end, mut left) = (call.clock().now() + FINISHING_TIME, None);
        let work = async {
            loop {
                action.finish_loading().await?;
                let unfinished = action.unfinished().await;
                left = (left.is_some() || counts(unfinished)).then_some(unfinished);
                if !counts(unfinished) || call.clock().now() >= end {
                    return Ok(());
                }
                call.clock().sleep(FINISHING_PAUSE).await;
            }
        };
        // A dialog freezes the page. That, like any other trouble, is for the next step to meet.
        let dialog = action.tab.journal.until(|state| state.dialog.as_ref().map(drop));
        let waiting = async { drop(unless(tools::while_awake(&action, work), dialog).await) };
        self.while_held(&action, waiting.map(|()| Outcome::default()).boxed_local()).await.ok()?;
        left
    }

    /// Answers with the error that stops the batch, if there is one.
    async fn batch_step(
        &mut self,
        call: &Call,
        batch: &Request,
        step: &Step,
        at: StepNumber,
        rounds: &mut Rounds,
        tally: &mut Tally,
    ) -> Option<ToolError> {
        if let Some(reason) = call.cancelled().now_or_never() {
            return Some(reason);
        }
        if tally.text_bytes > limits::BATCH_TEXT_BYTES || tally.file_bytes > limits::MESSAGE_BYTES {
            return Some(
                ErrorCode::TooLarge.with("it did not run, because the result is full. Go on from it in another call."),
            );
        }
        let request = Request { timeout_ms: step.request.timeout_ms.or(batch.timeout_ms), ..step.request.clone() };
        // A shared tab is replaced only when it is named, by the step or by the batch.
        let follows_shared =
            self.work.as_ref().is_some_and(|work| work.live_tab.state.shared.get()) && self.here != batch.tab;
        if follows_shared && request.tab.is_none() && matches!(tools::address_to_load(&request.args), Ok(Some(_))) {
            self.report_changes(call, tally).await;
            self.here = None;
        }
        let implied = self.implied_tab(&request);
        if matches!(request.args, ToolArgs::Tabs(_))
            || request.tab.or(implied).is_some_and(|tab| Some(tab) != self.here)
        {
            self.report_changes(call, tally).await;
        }
        let call = call.step(request.timeout());
        self.collector = rounds.collector(at.number);
        let outcome = self.step(&call, &request, step.optional, Report::Later).await;
        tally.unreported |= request.traits().changes_page;
        tally.step_sent_input = call.has_sent_input();
        let errors: Vec<_> = rounds.pass(at, outcome).into_iter().filter_map(|(at, it)| tally.add(at, it)).collect();
        match errors.into_iter().next()? {
            error if step.optional && error.code.may_be_skipped() => {
                tally.add(at, Part::Note(format!("Skipped, as it is optional. {error}")).into())
            }
            error => Some(error),
        }
    }

    /// A report that cannot be made leaves the steps' own results standing.
    async fn report_changes(&mut self, call: &Call, tally: &mut Tally) {
        let Some(tab) = self.here.filter(|_| std::mem::take(&mut tally.unreported)) else { return };
        let Ok(action) = self.action(&call.step(REPORT_TIME), tab).await else { return };
        let report =
            self.while_held(&action, tools::report(&action, tally.is_brief)).await.unwrap_or_else(Outcome::from);
        tally.note_heading(report.tab);
        tally.outcome.parts.extend(report.parts);
        if let Some(error) = report.error.filter(|_| tally.outcome.error.is_none()) {
            tally.outcome.parts.push(Part::Note(format!("The changes could not be reported. {error}")));
        }
    }
}

impl Tally {
    /// Takes a step's output, and answers with its error.
    fn add(&mut self, at: StepNumber, Outcome { tab, mut parts, error }: Outcome) -> Option<ToolError> {
        let moved = self.outcome.tab.clone().zip(tab.clone()).filter(|(before, now)| before.id != now.id);
        let moved = moved.map(|(before, now)| {
            // The result's own heading will name the last tab, so the first one's lines need theirs.
            if !std::mem::replace(&mut self.several_tabs, true) {
                self.outcome.parts.insert(0, Part::Note(before.to_string()));
            }
            Part::Note(now.to_string())
        });
        self.note_heading(tab);
        // In later rounds an action would only say the same again.
        parts.retain(|part| at.round.is_none_or(|round| round == 1) || !matches!(part, Part::Did(_)));
        if parts.iter().any(|part| !matches!(part, Part::Did(_))) {
            self.outcome.parts.push(Part::Step { number: at.number, round: at.round, tool: at.tool.into() });
        }
        for part in moved.into_iter().chain(parts) {
            if let Part::Image { data: Base64(data), .. }
            | Part::CanvasToRead(Base64(data))
            | Part::Records(data)
            | Part::TextToAppend { text: data, .. }
            | Part::PrivateFileToSave { data: Base64(data), .. }
            | Part::FileToSave { data: Base64(data), .. } = &part
            {
                self.file_bytes += data.len();
            }
            self.text_bytes += part.to_string().len();
            self.outcome.parts.push(part);
        }
        error
    }

    /// The result is headed by the tab that the batch ended in, with the latest title heard of.
    fn note_heading(&mut self, heading: Option<TabHeading>) {
        let Some(heading) = heading else { return };
        if heading.place.is_some() || self.outcome.tab.as_ref().is_none_or(|before| before.id != heading.id) {
            self.outcome.tab = Some(heading);
        }
    }
}

/// A target that the very first step cannot find was never there, which is a mistake and not an ending.
fn ends_the_rounds(error: &ToolError, steps_done: u32) -> bool {
    use ErrorCode::*;
    error.code == Disabled || steps_done > 0 && matches!(error.code, NotFound | NotVisible | StaleRef)
}
