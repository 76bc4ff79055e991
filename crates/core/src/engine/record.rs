//! The `record` tool.

use tabreins_protocol::{
    ErrorCode, Outcome, Part, TabId,
    outcome::Base64,
    tools::{GifAction, Record, RecordAction, RecordFormat, RecordGif},
};

use super::execute::CallRun;
use crate::{Call, Result, sessions::Flow};

impl CallRun {
    pub async fn record(&mut self, call: &Call, tab: Option<TabId>, args: &Record) -> Result<Outcome> {
        if args.action == Some(RecordAction::Start) {
            return self.start_recording(call, tab, args).await;
        }
        match args.chosen_format()? {
            RecordFormat::Gif => self.finish_gif(call, args).await,
            RecordFormat::Flow | RecordFormat::Playwright => {
                // A start without a format began a GIF as well.
                self.session.gif_frames.borrow_mut().is_running &= args.format.is_some();
                self.flow_file(args)
            }
        }
    }

    /// Without a format it starts both, so that `stop` can choose.
    async fn start_recording(&mut self, call: &Call, tab: Option<TabId>, args: &Record) -> Result<Outcome> {
        if args.save.is_some() {
            return Err(
                ErrorCode::InvalidArgument.with("give `save` with `action: stop`, when there is something to save.")
            );
        }
        if args.format != Some(RecordFormat::Gif) {
            self.session.flow.replace(Flow::default());
        }
        if args.format != Some(RecordFormat::Flow) {
            self.start_gif(call, tab).await;
        }
        let what = match args.format {
            Some(RecordFormat::Flow | RecordFormat::Playwright) => "a flow",
            Some(RecordFormat::Gif) => "a GIF",
            None => "a flow and a GIF",
        };
        Ok(Part::Did(format!("Recording {what} from here on.")).into())
    }

    /// The frames stay until the next start, so that a file that could not be written can be asked for again.
    async fn finish_gif(&self, call: &Call, Record { save, watermark, .. }: &Record) -> Result<Outcome> {
        if save.is_none() {
            return Err(ErrorCode::InvalidArgument.with("a GIF goes to a file: give `save`. The recording goes on."));
        }
        self.session.gif_frames.borrow_mut().is_running = false;
        let (save, watermark, (no_clicks, no_drags, no_labels, no_progress)) =
            (save.clone(), watermark.clone(), Default::default());
        self.export(
            call,
            &RecordGif { action: GifAction::Export, save, watermark, no_clicks, no_drags, no_labels, no_progress },
        )
        .await
    }

    fn flow_file(&self, args: &Record) -> Result<Outcome> {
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
