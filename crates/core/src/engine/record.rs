//! The `record` tool.

use tabreins_protocol::{
    ErrorCode, Outcome, Part,
    outcome::Base64,
    tools::{Record, RecordAction},
};

use super::execute::Run;
use crate::{Result, sessions::Flow};

impl Run {
    pub fn record(&self, args: &Record) -> Result<Outcome> {
        if args.action == Some(RecordAction::Start) {
            if args.save.is_some() {
                return Err(
                    ErrorCode::InvalidArgument.with("give `save` with `action: stop`, when there is a flow to save.")
                );
            }
            self.session.flow.replace(Flow::default());
            return Ok(Part::Did("Recording a flow from here on.".into()).into());
        }
        let flow = self.session.flow.borrow();
        if flow.step_count() == 0 {
            let empty = ErrorCode::InvalidArgument.with("no action has been recorded yet. Do the steps first.");
            return Err(flow.notes().iter().fold(empty, |error, note| error.and(note)));
        }
        let file = match &args.save {
            Some(path) => Part::FileToSave { path: path.clone(), data: Base64::encode(flow.text()) },
            None => Part::Lines { text: flow.text(), cursor: None },
        };
        let notes = flow.notes().into_iter().map(Part::Note);
        Ok(Outcome { parts: std::iter::once(file).chain(notes).collect(), ..Outcome::default() })
    }
}
