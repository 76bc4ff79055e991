//! The `batch` tool: many steps, and one report of changes.

use std::time::Duration;

use futures::FutureExt;
use tabreins_protocol::{
    Action, ErrorCode, Outcome, Part, Request, ToolError, limits,
    outcome::{Base64, TabHeading},
    tools::{Batch, Step},
    wire::Progress,
};

use super::execute::Run;
use crate::{
    Call,
    tools::{self, Report},
};

/// For the report of changes, once the steps have had their own time.
const REPORT_TIME: Duration = Duration::from_secs(5);

/// Which step, in which round of a batch that repeats. Both count from 1.
#[derive(Clone, Copy)]
struct Position {
    round: Option<u32>,
    number: usize,
    tool: &'static str,
}

impl Position {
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
}

impl Run {
    pub async fn batch(&mut self, call: &Call, request: &Request, batch: &Batch) -> Outcome {
        self.here = request.tab;
        let mut tally = Tally::default();
        let rounds = batch.repeat.unwrap_or(1);
        let total = rounds * batch.steps.len() as u32;
        let steps =
            (1..=rounds).flat_map(|round| (1..).zip(&batch.steps).map(move |(number, step)| (round, number, step)));
        for (done, (round, number, step)) in (0..).zip(steps) {
            let at = Position { round: (rounds > 1).then_some(round), number, tool: step.request.tool.name };
            call.report(Progress::Step { done, total: Some(total), message: at.name() });
            let Some(error) = self.batch_step(call, request, step, at, &mut tally).await else { continue };
            if rounds > 1 && ends_the_rounds(&error, done) {
                tally.outcome.parts.push(Part::Note(format!("The rounds ended at {}: {}", at.name(), error.message)));
            } else {
                tally.outcome.error = Some(error.code.with(format!("{} failed: {}", at.name(), error.message)));
            }
            self.report_changes(call, &mut tally).await;
            return tally.outcome;
        }
        if rounds > 1 {
            tally.outcome.parts.push(Part::Did(format!("Went round {rounds} times.")));
        }
        self.report_changes(call, &mut tally).await;
        tally.outcome
    }

    /// Answers with the error that stops the batch, if there is one.
    async fn batch_step(
        &mut self,
        call: &Call,
        batch: &Request,
        step: &Step,
        at: Position,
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
            self.work.as_ref().is_some_and(|work| work.seat.state.shared.get()) && self.here != batch.tab;
        if follows_shared && request.tab.is_none() && matches!(tools::address_to_load(&request.action), Ok(Some(_))) {
            self.report_changes(call, tally).await;
            self.here = None;
        }
        let implied = self.implied_tab(&request);
        if matches!(request.action, Action::Tabs(_))
            || request.tab.or(implied).is_some_and(|tab| Some(tab) != self.here)
        {
            self.report_changes(call, tally).await;
        }
        let call = call.step(request.timeout());
        let outcome = self.step(&call, &request, step.optional, Report::Later).await;
        tally.unreported |= request.action.may_change_page();
        match tally.add(at, outcome)? {
            error if step.optional && may_be_skipped(&error) => {
                tally.add(at, Part::Note(format!("Skipped, as it is optional. {error}")).into())
            }
            error => Some(error),
        }
    }

    /// A report that cannot be made leaves the steps' own results standing.
    async fn report_changes(&mut self, call: &Call, tally: &mut Tally) {
        let Some(tab) = self.here.filter(|_| std::mem::take(&mut tally.unreported)) else { return };
        let Ok(page) = self.page(&call.step(REPORT_TIME), tab).await else { return };
        let report = self.while_held(&page, tools::report(&page)).await.unwrap_or_else(Outcome::from);
        tally.note_heading(report.tab);
        tally.outcome.parts.extend(report.parts);
        if let Some(error) = report.error.filter(|_| tally.outcome.error.is_none()) {
            tally.outcome.parts.push(Part::Note(format!("The changes could not be reported. {error}")));
        }
    }
}

impl Tally {
    /// Takes a step's output, and answers with its error.
    fn add(&mut self, at: Position, Outcome { tab, mut parts, error }: Outcome) -> Option<ToolError> {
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
            | Part::TextToAppend { text: data, .. }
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

/// Nothing goes on after the person or the client has said no.
fn may_be_skipped(error: &ToolError) -> bool {
    use ErrorCode::*;
    !matches!(error.code, Stopped | Denied | NeedsApproval | Interrupted)
}
