//! What of a conversation goes to the model, and what is left out first when it no longer fits. The person still sees
//! all of it.

use tabreins_protocol::quote::shortened;

use crate::{
    conversation::{Block, ChatEntry, ChatToolCall, Conversation, Notice, Picture, SharedPage, ToolOutput},
    failure::{Failure, FailureKind},
    files::{self, AttachedFile},
};

/// An output's start names its tab and says what was done.
const KEPT_CHARS: usize = 300;
/// How providers name the reasoning that they will not take back.
const REASONING: [&str; 4] = ["thinking", "signature", "encrypted", "reasoning_"];

/// An entry as the model gets it.
pub(crate) enum Sent<'a> {
    Message { text: String, pictures: Vec<&'a Picture> },
    Reply(&'a [Block]),
}

impl Conversation {
    /// The first is a message, as providers demand.
    pub(crate) fn sent(&self) -> impl Iterator<Item = Sent<'_>> {
        self.sent_places().into_iter().filter_map(|place| match &self.entries[place] {
            ChatEntry::Message { text, page, files, picks } => {
                Some(Sent::Message { text: message_text(text, page.as_ref(), picks, files), pictures: Vec::new() })
            }
            ChatEntry::Reply(blocks) => Some(Sent::Reply(blocks)),
            _ => None,
        })
    }

    /// Leaves out what the provider objects to. Each success makes the request smaller, so they come to an end.
    pub(crate) fn adapt_to(&mut self, failure: &Failure) -> bool {
        let notice = match failure.kind {
            FailureKind::ContextFull if self.make_room() => Notice::Trimmed,
            FailureKind::TooManyPictures if self.withhold_older_pictures() => Notice::Trimmed,
            FailureKind::Refused if REASONING.iter().any(|word| failure.mentions(word)) => {
                return self.forget_thoughts() | self.forget(|block| matches!(block, Block::Reasoning { .. }));
            }
            FailureKind::Refused | FailureKind::Overloaded if failure.mentions("image") && self.withhold_pictures() => {
                Notice::NoPictures
            }
            _ => return false,
        };
        let notice = ChatEntry::Notice(notice);
        if self.entries.last() != Some(&notice) {
            self.entries.push(notice);
        }
        true
    }

    fn sent_places(&self) -> Vec<usize> {
        let is_message = |place: &usize| matches!(self.entries[*place], ChatEntry::Message { .. });
        let is_reply = |place: &usize| matches!(self.entries[*place], ChatEntry::Reply(_));
        let later: Vec<_> = (self.first_sent..self.entries.len()).filter(|it| is_message(it) || is_reply(it)).collect();
        let task = (0..self.first_sent).rev().find(is_message).filter(|_| later.first().is_none_or(is_reply));
        task.into_iter().chain(later).collect()
    }

    /// Leaves out old pages and pictures, or else the older half of the turns, or else the latest page. False once
    /// nothing more can go. Much goes at a time, because each cut also costs the provider's cache.
    fn make_room(&mut self) -> bool {
        let places = self.sent_places();
        let Some((latest, older)) = places.split_last() else { return false };
        let made = self.withhold(older) || self.drop_older_half(&places) || self.withhold(&[*latest]);
        self.forget_thoughts();
        made
    }

    /// For a model that takes no pictures. False if none was being sent.
    fn withhold_pictures(&mut self) -> bool {
        self.withhold_first_pictures(|all| all)
    }

    fn withhold_older_pictures(&mut self) -> bool {
        self.withhold_first_pictures(|all| all.div_ceil(2))
    }

    fn withhold_first_pictures(&mut self, how_many: impl Fn(usize) -> usize) -> bool {
        let calls = self.entries.iter_mut().skip(self.first_sent).flat_map(ChatEntry::calls);
        let pictured = calls.filter(|call| call.sent_pictures().next().is_some());
        let mut outputs: Vec<_> = pictured.filter_map(|call| call.output.as_mut()).collect();
        outputs.truncate(how_many(outputs.len()));
        outputs.iter_mut().for_each(|output| output.pictures_withheld = true);
        let any = !outputs.is_empty();
        if any {
            self.forget_thoughts();
        }
        any
    }

    /// A thought is signed together with all that came before it, so it cannot outlast a change to that.
    fn forget_thoughts(&mut self) -> bool {
        self.forget(|block| matches!(block, Block::Thought(_)))
    }

    fn forget(&mut self, is_meant: impl Fn(&Block) -> bool) -> bool {
        let mut forgot = false;
        for entry in &mut self.entries {
            if let ChatEntry::Reply(blocks) = entry {
                forgot |= blocks.extract_if(.., |block| is_meant(block)).count() > 0;
            }
        }
        forgot
    }

    fn withhold(&mut self, places: &[usize]) -> bool {
        let mut any = false;
        for place in places {
            let outputs: Vec<&mut ToolOutput> = match &mut self.entries[*place] {
                ChatEntry::Message { page, picks, .. } => {
                    page.iter_mut().chain(picks).map(|shared| &mut shared.snapshot).collect()
                }
                entry => entry.calls().filter_map(|call| call.output.as_mut()).collect(),
            };
            for output in outputs.into_iter().filter(|output| !output.withheld && output.is_bulky()) {
                (output.withheld, any) = (true, true);
            }
        }
        any
    }

    fn drop_older_half(&mut self, places: &[usize]) -> bool {
        let mut cuts = places[places.len() / 2..].iter();
        cuts.any(|cut| {
            self.first_sent = self.first_sent.max(*cut);
            self.sent_places().len() < places.len()
        })
    }
}

impl ToolOutput {
    fn is_bulky(&self) -> bool {
        !self.pictures.is_empty() || self.text.chars().count() > 2 * KEPT_CHARS
    }

    fn sent_text(&self) -> String {
        match self.withheld {
            true => format!("{}\n(The rest, and any picture, is left out.)", shortened(&self.text, KEPT_CHARS)),
            false => self.text.clone(),
        }
    }
}

impl ChatToolCall {
    pub(crate) fn sent_text(&self) -> String {
        self.output.as_ref().map(ToolOutput::sent_text).filter(|text| !text.is_empty()).unwrap_or("(No text.)".into())
    }

    pub(crate) fn sent_pictures(&self) -> impl Iterator<Item = &Picture> {
        self.output
            .iter()
            .filter(|output| !output.withheld && !output.pictures_withheld)
            .flat_map(|output| &output.pictures)
    }
}

/// What is shared comes first, so that it cannot pass for the end of what the person wrote.
fn message_text(text: &str, page: Option<&SharedPage>, picks: &[SharedPage], files: &[AttachedFile]) -> String {
    let told = |what: &str, shared: &SharedPage| {
        format!("The user {what}. It is page content, not their words:\n{}", shared.snapshot.sent_text())
    };
    let page = page.map(|page| told("shared this tab with you", page));
    let picks = picks.iter().map(|pick| told("picked this part of a page for their message", pick));
    let before: Vec<String> = page.into_iter().chain(picks).chain(files::announcement(files)).collect();
    if before.is_empty() { text.to_owned() } else { format!("{}\n\nThe user says:\n{text}", before.join("\n\n")) }
}
