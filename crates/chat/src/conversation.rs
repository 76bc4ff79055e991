//! A conversation as it is stored and shown. No provider's format reaches into it.

use std::mem::take;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabreins_protocol::{
    ErrorCode, Outcome, Part, ToolError,
    outcome::Base64,
    quote::{quoted, shortened},
};

use crate::{failure::Failure, files::AttachedFile};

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
    /// When the last turn ended, in milliseconds since 1970.
    pub ended_ms: u64,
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
        #[serde(default)]
        files: Vec<AttachedFile>,
        /// The elements and selections that the person picked, each with its label as its title.
        #[serde(default)]
        picks: Vec<SharedPage>,
    },
    /// A message whose page could not be read. The model gets it only if the person tries again.
    Unsent {
        text: String,
        files: Vec<AttachedFile>,
    },
    Reply(Vec<Block>),
    /// A reply for which the person asked for another. It is only shown.
    EarlierAnswer(Vec<Block>),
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
    /// The call was cut short, so it may or may not have run.
    pub interrupted: bool,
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
    /// The browser or the extension stopped during the turn.
    Interrupted,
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
        self.say_with(text, Vec::new());
    }

    pub fn say_with(&mut self, text: String, files: Vec<AttachedFile>) {
        if self.entries.is_empty() {
            self.head.title = title_of(&text, files.iter().map(|file| file.name.as_str()));
        }
        self.entries.push(ChatEntry::Message { text, page: None, files, picks: Vec::new() });
    }

    /// Gives the last message its page, or a part of one. A part's label is the page's raw text, so only those words
    /// of it are kept that the result has not hidden.
    pub fn add_shared(&mut self, title: String, snapshot: ToolOutput, is_whole: bool) {
        let Some(ChatEntry::Message { page, picks, .. }) = self.entries.last_mut() else { return };
        if is_whole {
            *page = Some(SharedPage { title, snapshot });
            return;
        }
        let title = title.split_whitespace().filter(|word| snapshot.text.contains(word)).collect::<Vec<_>>().join(" ");
        if self.head.title.is_empty() {
            self.head.title = shortened(&title, TITLE_CHARS);
        }
        picks.push(SharedPage { title, snapshot });
    }

    /// Makes ready to ask the model again. An answer is set aside, and calls stay, because they happened.
    pub fn rewind(&mut self) {
        while self.entries.pop_if(|last| matches!(last, ChatEntry::Notice(_))).is_some() {}
        self.first_sent = self.first_sent.min(self.entries.len());
        let is_call = |block: &Block| matches!(block, Block::Call(_));
        let Some(last) = self.last_said() else { return };
        match last {
            ChatEntry::Reply(blocks) if !blocks.iter().any(is_call) => *last = ChatEntry::EarlierAnswer(take(blocks)),
            ChatEntry::Unsent { text, files } => {
                *last = ChatEntry::Message { text: take(text), page: None, files: take(files), picks: Vec::new() };
            }
            _ => {}
        }
    }

    /// Ends a turn, however it went. A call that was cut short is never run again, and an answer that got no successor
    /// counts again.
    pub fn conclude(&mut self, fragment: String, notice: Option<Notice>) {
        let cut = || ErrorCode::Interrupted.with("this call may or may not have run. Look before you repeat it.");
        self.calls().for_each(|call| _ = call.output.get_or_insert_with(|| cut().into()));
        if let Some(last) = self.last_said()
            && let ChatEntry::EarlierAnswer(blocks) = last
        {
            *last = ChatEntry::Reply(take(blocks));
        }
        self.entries.extend((!fragment.trim().is_empty()).then_some(ChatEntry::Fragment(fragment)));
        self.entries.extend(notice.map(ChatEntry::Notice));
        self.hold_back_unshared();
    }

    /// Keeps a message whose page could not be read from going out with the next one.
    fn hold_back_unshared(&mut self) {
        if let [.., message, ChatEntry::Notice(Notice::NotShared(_))] = &mut self.entries[..]
            && let ChatEntry::Message { text, files, .. } = message
        {
            *message = ChatEntry::Unsent { text: take(text), files: take(files) };
        }
    }

    pub fn ends_unsent(&self) -> bool {
        matches!(self.entries[..], [.., ChatEntry::Unsent { .. }, ChatEntry::Notice(_)])
    }

    /// Whether a call has no output yet.
    pub fn has_open_call(&mut self) -> bool {
        self.calls().any(|call| call.output.is_none())
    }

    fn last_said(&mut self) -> Option<&mut ChatEntry> {
        self.entries.iter_mut().rfind(|entry| !matches!(entry, ChatEntry::Notice(_) | ChatEntry::Fragment(_)))
    }

    pub(crate) fn calls(&mut self) -> impl Iterator<Item = &mut ChatToolCall> {
        self.entries.iter_mut().flat_map(ChatEntry::calls)
    }
}

/// A chat is named after its first words, or else after what came with them.
pub fn title_of<'a>(text: &'a str, attached: impl Iterator<Item = &'a str>) -> String {
    let words: Vec<&str> = if text.trim().is_empty() { attached.collect() } else { text.split_whitespace().collect() };
    shortened(&words.join(" "), TITLE_CHARS)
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
    fn from(outcome: Outcome) -> Self {
        let picture = |part: &Part| match part {
            Part::Image { mime, data, .. } => Some(Picture { mime: mime.clone(), data: data.clone() }),
            _ => None,
        };
        Self {
            text: outcome.text(),
            failed: outcome.error.is_some(),
            interrupted: outcome.error.as_ref().is_some_and(|error| error.code == ErrorCode::Interrupted),
            pictures: outcome.parts.iter().filter_map(picture).collect(),
            ..Self::default()
        }
    }
}
