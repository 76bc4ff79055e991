//! Recording a session's actions as a GIF, and single pictures for the chat.

use std::time::Duration;

use regex_lite::Regex;
use tabreins_conversion::gif::{self, Gif, GifFrame, Overlays};
use tabreins_protocol::{
    ErrorCode, Outcome, Part, Request, TabId, ToolArgs,
    outcome::Base64,
    quote::{one_line, shortened},
    tools::{Fill, GifAction, RecordGif},
};

use super::execute::CallRun;
use crate::{
    Call, Result,
    action::Action,
    converter::Module,
    pictures::{self, Indicator},
    sessions::{Choice, GifFrames, TabRequest},
    tools,
};

/// A page that gives no picture in this time is left out.
const PICTURE_TIME: Duration = Duration::from_secs(3);
const LABEL_CHARS: usize = 90;

impl CallRun {
    pub async fn gif(&mut self, call: &Call, tab: Option<TabId>, args: &RecordGif) -> Result<Outcome> {
        let did = match args.action {
            GifAction::Export => return self.export(call, args).await,
            GifAction::Start => {
                self.start_gif(call, tab).await;
                "Recording a GIF from here on."
            }
            GifAction::Pause => {
                self.session.gif_frames.borrow_mut().is_running = false;
                "Stopped recording. The frames are kept."
            }
            GifAction::Clear => {
                self.session.gif_frames.take();
                "Discarded the recording."
            }
        };
        Ok(Part::Did(did.into()).into())
    }

    /// The first frame is the tab that the session is in, if there is one.
    pub async fn start_gif(&mut self, call: &Call, tab: Option<TabId>) {
        self.session.gif_frames.replace(GifFrames::running());
        let asked = TabRequest { tab: tab.or(self.here), loads_address: false };
        let Ok(Choice::Held(tab)) = self.engine.ledger.borrow().choose(&self.session.id, asked) else { return };
        self.here = Some(tab);
        if let Some(Base64(jpeg)) = self.thumbnail(call, Indicator::Hidden).await {
            self.session.gif_frames.borrow_mut().add(GifFrame { jpeg, label: String::new(), mark: None });
        }
    }

    /// Adds the frames that a step took before its presses, and one of what came of it.
    pub async fn add_gif_step(&mut self, action: &Action, request: &Request, outcome: &Outcome) {
        let mut frames = action.take_gif_frames();
        let after = self.thumbnail(&action.call, Indicator::Hidden).await;
        frames.extend(after.map(|Base64(jpeg)| GifFrame { jpeg, label: String::new(), mark: None }));
        let label = shortened(&label(request, outcome), LABEL_CHARS);
        frames
            .into_iter()
            .for_each(|frame| self.session.gif_frames.borrow_mut().add(GifFrame { label: label.clone(), ..frame }));
    }

    /// A small JPEG of the tab that the call is in.
    pub async fn thumbnail(&mut self, call: &Call, indicator: Indicator) -> Option<Base64> {
        let action = self.action(&call.step(PICTURE_TIME), self.here?).await.ok()?;
        if action.open_dialog().is_some() {
            return None;
        }
        tools::while_awake(&action, pictures::thumbnail(&action, indicator)).await.ok().map(|thumbnail| thumbnail.jpeg)
    }

    pub async fn export(&self, call: &Call, args: &RecordGif) -> Result<Outcome> {
        let (frames, note) = {
            let gif_frames = self.session.gif_frames.borrow();
            (gif_frames.frames().to_vec(), gif_frames.note())
        };
        if frames.is_empty() {
            return Err(ErrorCode::InvalidArgument.with(
                "there are no frames. Start a recording, then act in a page. A restart of the extension discards them.",
            ));
        }
        let did = Part::Did(format!("Made a GIF of {} frames.", frames.len()));
        let overlays = Overlays {
            clicks: !args.no_clicks,
            drags: !args.no_drags,
            labels: !args.no_labels,
            progress: !args.no_progress,
            watermark: args.watermark.as_ref().map(|text| shortened(&one_line(text), LABEL_CHARS)),
        };
        call.awaiting("the GIF to be encoded");
        let gif = gif::GifInput { frames, overlays };
        let encoded = call.bound(self.engine.deps.converter.ask(Module::Animation, &gif)).await?;
        let Gif { width, height, base64 } =
            encoded.ok_or_else(|| ErrorCode::Internal.with("the GIF could not be encoded. The frames are kept."))?;
        let file = match &args.save {
            Some(path) => Part::FileToSave { path: path.clone(), data: Base64(base64) },
            None => Part::Image { mime: "image/gif".into(), width, height, data: Base64(base64) },
        };
        Ok(Outcome { parts: [did, file].into_iter().chain(note.map(Part::Note)).collect(), ..Outcome::default() })
    }
}

/// What the step said that it did, without the refs, which mean nothing to a viewer.
fn label(request: &Request, outcome: &Outcome) -> String {
    let said = outcome.parts.iter().find_map(|part| if let Part::Did(did) = part { Some(did.clone()) } else { None });
    let title = outcome.tab.as_ref().and_then(|tab| tab.place.as_ref()).map(|place| one_line(&place.title));
    let form = match &request.args {
        ToolArgs::Fill(Fill { fields, .. }) if fields.len() > 1 => Some(format!("Filled {} fields", fields.len())),
        _ => None,
    };
    let label = form.or(said).or(title).unwrap_or_else(|| request.tool.name.into());
    Regex::new(r" \[ref_\d+\]|\.$").map_or(label.clone(), |clutter| clutter.replace_all(&label, "").into_owned())
}
