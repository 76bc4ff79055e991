//! A conversation as a Markdown file. It holds no setting, and so no key.

use crate::conversation::{Block, ChatEntry, Conversation, Notice};

/// The words that come from the panel's language.
pub struct Wording<'a> {
    pub person: &'a str,
    pub model: &'a str,
    pub notice: fn(&Notice) -> String,
}

pub fn markdown(conversation: &Conversation, wording: &Wording) -> String {
    let (mut paragraphs, mut speaker) = (vec![format!("# {}", conversation.head.title)], None);
    for entry in &conversation.entries {
        let is_person = matches!(entry, ChatEntry::Message { .. });
        if speaker.replace(is_person) != Some(is_person) {
            paragraphs.push(format!("## {}", if is_person { wording.person } else { wording.model }));
        }
        match entry {
            ChatEntry::Message { text, page } => {
                paragraphs.push(text.clone());
                paragraphs.extend(page.iter().map(|page| fenced(&page.snapshot.text)));
            }
            ChatEntry::Reply(blocks) => paragraphs.extend(blocks.iter().filter_map(paragraph)),
            ChatEntry::Fragment(text) => paragraphs.push(text.clone()),
            ChatEntry::Notice(notice) => paragraphs.push(fenced(&(wording.notice)(notice))),
        }
    }
    paragraphs.join("\n\n") + "\n"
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
