//! A conversation as it is stored and shown. No provider's format reaches into it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabreins_protocol::{
    ErrorCode, Outcome, Part, ToolError,
    outcome::Base64,
    quote::{quoted, shortened},
};

use crate::failure::Failure;

const TITLE_CHARS: usize = 80;

/// What the list of conversations shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChatSummary {
    pub id: String,
    pub title: String,
    /// Milliseconds since 1970.
    pub updated_ms: u64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    pub head: ChatSummary,
    pub entries: Vec<ChatEntry>,
    pub usage: Usage,
    /// Earlier entries no longer go to the model.
    pub(crate) first_sent: usize,
    /// It has had to do with a private window, and is no longer stored.
    #[serde(skip)]
    pub is_private: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// Includes `cached`.
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChatEntry {
    Message {
        text: String,
        page: Option<SharedPage>,
    },
    Reply(Vec<Block>),
    /// What the model had written when it was cut off. Like a notice, it is only shown.
    Fragment(String),
    Notice(Notice),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedPage {
    pub title: String,
    pub snapshot: ToolOutput,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Block {
    Text(String),
    /// One of Anthropic's blocks of reasoning, signed together with all that came before it.
    Thought(Value),
    /// What any other provider wants back with this reply, unchanged. Only `source`, a model at an address, gets it.
    Reasoning {
        source: String,
        state: Value,
    },
    Call(ChatToolCall),
}

/// It holds its own output, so that no cut can part the two.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChatToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which need not be JSON.
    pub arguments: String,
    pub output: Option<ToolOutput>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolOutput {
    pub text: String,
    pub failed: bool,
    /// The call was not run, because an earlier one of its reply failed.
    pub skipped: bool,
    pub pictures: Vec<Picture>,
    /// For the person alone: the page after the call.
    #[serde(rename = "still")]
    pub thumbnail: Option<Picture>,
    /// For the person alone, to save.
    pub files: Vec<ChatFile>,
    /// To make room, the model gets only its start.
    pub withheld: bool,
    /// The model takes no pictures, and gets the text alone.
    pub pictures_withheld: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub mime: String,
    pub data: Base64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChatFile {
    pub name: String,
    pub data: Base64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    Failed(Failure),
    NotShared(String),
    Stopped,
    StepLimit(u32),
    /// The reply reached the model's limit of length.
    TooLong,
    /// The model refused, or said nothing.
    NoAnswer,
    Trimmed,
    NoPictures,
}

impl Conversation {
    pub fn new(id: String) -> Self {
        Self { head: ChatSummary { id, ..ChatSummary::default() }, ..Self::default() }
    }

    pub fn say(&mut self, text: String) {
        if self.head.title.is_empty() {
            self.head.title = shortened(&text.split_whitespace().collect::<Vec<_>>().join(" "), TITLE_CHARS);
        }
        self.entries.push(ChatEntry::Message { text, page: None });
    }

    /// Takes back the last answer or failure, so that the model can try again. Calls stay, because they happened.
    pub fn rewind(&mut self) {
        while matches!(self.entries.last(), Some(ChatEntry::Notice(_) | ChatEntry::Fragment(_))) {
            self.entries.pop();
        }
        let is_call = |block: &Block| matches!(block, Block::Call(_));
        self.entries.pop_if(|last| matches!(last, ChatEntry::Reply(blocks) if !blocks.iter().any(is_call)));
        self.first_sent = self.first_sent.min(self.entries.len());
    }

    /// Ends a turn, however it went. A call that was cut short is never run again.
    pub fn conclude(&mut self, fragment: String, notice: Option<Notice>) {
        let cut = || ErrorCode::Interrupted.with("this call may or may not have run. Look before you repeat it.");
        self.calls().for_each(|call| _ = call.output.get_or_insert_with(|| cut().into()));
        self.entries.extend((!fragment.trim().is_empty()).then_some(ChatEntry::Fragment(fragment)));
        self.entries.extend(notice.map(ChatEntry::Notice));
    }

    pub(crate) fn calls(&mut self) -> impl Iterator<Item = &mut ChatToolCall> {
        self.entries.iter_mut().flat_map(ChatEntry::calls)
    }
}

impl ChatEntry {
    pub(crate) fn calls(&mut self) -> impl Iterator<Item = &mut ChatToolCall> {
        let blocks = if let ChatEntry::Reply(blocks) = self { Some(blocks) } else { None };
        blocks.into_iter().flatten().filter_map(|block| if let Block::Call(call) = block { Some(call) } else { None })
    }
}

impl ChatToolCall {
    /// Models write nothing at all for a tool that needs no argument.
    pub fn parsed_arguments(&self) -> Result<Value, ToolError> {
        let written = if self.arguments.trim().is_empty() { "{}" } else { &self.arguments };
        let refusal = |cause| ErrorCode::InvalidArgument.with(format!("the arguments are no JSON object ({cause})."));
        serde_json::from_str(written).map(Value::Object).map_err(refusal)
    }
}

impl Picture {
    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.mime, self.data.0)
    }
}

impl ToolOutput {
    /// For a call that came with an earlier one to `tool`, which failed.
    pub(crate) fn skipped_after(tool: &str) -> Self {
        let text = format!(
            "This call was not run, because the {} call before it in this reply did not succeed. Read that result, \
             and send this call again only if it still makes sense.",
            quoted(tool)
        );
        Self { text, failed: true, skipped: true, ..Self::default() }
    }
}

impl From<ToolError> for ToolOutput {
    fn from(error: ToolError) -> Self {
        Outcome::from(error).into()
    }
}

impl From<Outcome> for ToolOutput {
    /// The panel has no folder of its own, so what a tool would write is offered to the person.
    fn from(mut outcome: Outcome) -> Self {
        let (mut pictures, mut files) = (Vec::new(), Vec::new());
        for part in &mut outcome.parts {
            match part {
                Part::Image { mime, data, .. } => pictures.push(Picture { mime: mime.clone(), data: data.clone() }),
                Part::FileToSave { path, data } => {
                    let name = path.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
                    let note = Part::Note(format!("The chat now offers {} for the user to save.", quoted(&name)));
                    files.push(ChatFile { name, data: data.clone() });
                    *part = note;
                }
                Part::DownloadToMove { name, .. } => {
                    *part = Part::Note(format!("{} is in the browser's downloads.", quoted(name)));
                }
                _ => {}
            }
        }
        Self { text: outcome.text(), failed: outcome.error.is_some(), pictures, files, ..Self::default() }
    }
}
