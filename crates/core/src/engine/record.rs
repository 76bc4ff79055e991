//! The `record` tool.

use tabreins_conversion::{ReadJob, ReadResult};
use tabreins_protocol::{
    ErrorCode, Outcome, Part, TabId,
    outcome::Base64,
    tools::{GifAction, Record, RecordAction, RecordFormat, RecordGif},
};

use super::execute::CallRun;
use crate::{Call, Result, converter::Module, sessions::Flow};

impl CallRun {
    pub async fn record(&mut self, call: &Call, tab: Option<TabId>, args: &Record) -> Result<Outcome> {
        if args.action == Some(RecordAction::Start) {
            return self.start_recording(call, tab, args).await;
        }
        match args.chosen_format()? {
            RecordFormat::Gif => self.finish_gif(call, args).await,
            format @ (RecordFormat::Flow | RecordFormat::Playwright) => {
                // A start without a format began a GIF as well.
                self.session.gif_frames.borrow_mut().is_running &= args.format.is_some();
                self.flow_file(call, format, args.save.as_deref()).await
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
            self.engine.edit_flow(&self.session, |flow| *flow = Flow::default());
        }
        if matches!(args.format, None | Some(RecordFormat::Gif)) {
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

    pub(super) async fn flow_file(&self, call: &Call, format: RecordFormat, save: Option<&str>) -> Result<Outcome> {
        let (hider, is_test) = (self.gate.hider(), format == RecordFormat::Playwright);
        // A typed value is hidden only on its own sites, and a flow may have been on any of them.
        let hider = hider.on(Vec::from_iter(hider.values().flat_map(|value| value.sites.clone())));
        let how_to_give =
            |name: &str| if is_test { format!("{}=VALUE", name.to_uppercase()) } else { format!("--var {name}=VALUE") };
        let (steps, mut notes) = {
            let flow = self.session.flow.borrow();
            (flow.replayed(&hider), flow.notes(how_to_give))
        };
        if steps.is_empty() {
            let empty = ErrorCode::InvalidArgument.with("no action has been recorded yet. Do the steps first.");
            return Err(notes.iter().fold(empty, |error, note| error.and(note)));
        }
        let text = if is_test {
            let job = ReadJob::PlaywrightTest { steps };
            let test: Option<ReadResult> = call.bound(self.engine.deps.converter.ask(Module::Reader, &job)).await?;
            let test =
                test.and_then(Result::ok).ok_or_else(|| ErrorCode::Internal.with("the test could not be written."))?;
            notes.extend(test.notes);
            test.text
        } else {
            self.session.flow.borrow().text(&hider, save.is_some())
        };
        let file = match save {
            Some(path) => Part::FileToSave { path: path.into(), data: Base64::encode(text) },
            None => Part::Lines { text, cursor: None },
        };
        Ok(Outcome {
            parts: std::iter::once(file).chain(notes.into_iter().map(Part::Note)).collect(),
            ..Outcome::default()
        })
    }
}
