//! A conversation as a Markdown file. It holds no setting, and so no key.

use crate::conversation::{Block, ChatEntry, Conversation, Notice};

/// File systems allow 255, and a browser adds a number to a name that is taken.
const NAME_BYTES: usize = 200;

/// The words that come from the panel's language.
pub struct Wording<'a> {
    pub person: &'a str,
    pub model: &'a str,
    pub notice: fn(&Notice) -> String,
}

pub fn markdown(conversation: &Conversation, wording: &Wording) -> String {
    let (mut paragraphs, mut speaker) = (vec![format!("# {}", conversation.head.title)], None);
    for entry in &conversation.entries {
        let is_person = matches!(entry, ChatEntry::Message { .. } | ChatEntry::Unsent { .. });
        if speaker.replace(is_person) != Some(is_person) {
            paragraphs.push(format!("## {}", if is_person { wording.person } else { wording.model }));
        }
        match entry {
            ChatEntry::Message { text, page, files, picks } => {
                paragraphs.push(text.clone());
                paragraphs.extend(files.iter().map(|file| fenced(&file.name)));
                paragraphs.extend(page.iter().chain(picks).map(|shared| fenced(&shared.snapshot.text)));
            }
            ChatEntry::Reply(blocks) | ChatEntry::EarlierAnswer(blocks) => {
                paragraphs.extend(blocks.iter().filter_map(paragraph));
            }
            ChatEntry::Fragment(text) | ChatEntry::Unsent { text, .. } => paragraphs.push(text.clone()),
            ChatEntry::Notice(notice) => paragraphs.push(fenced(&(wording.notice)(notice))),
        }
    }
    paragraphs.join("\n\n") + "\n"
}

/// The chat's title, in the characters that every system allows in a file's name.
pub fn file_name(title: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "-_,()'’&+".contains(character);
    let words: Vec<&str> = title.split(|character| !is_plain(character)).filter(|word| !word.is_empty()).collect();
    let name = words.join(" ");
    let name = name[..name.floor_char_boundary(NAME_BYTES)].trim_end();
    format!("{}.md", if name.is_empty() { "chat" } else { name })
}

fn paragraph(block: &Block) -> Option<String> {
    match block {
        Block::Text(text) => Some(text.clone()),
        Block::Thought(_) | Block::Reasoning { .. } => None,
        Block::Call(call) => {
            let output = call.output.as_ref().map_or("", |output| &output.text);
            Some(fenced(&format!("> {} {}\n{output}", call.name, call.arguments)))
        }
    }
}

/// The fence is longer than any run of backticks inside, so that a page's text cannot end it.
fn fenced(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}
