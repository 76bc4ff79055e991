//! The loop: ask the model, run its calls, and ask again.

use std::{cell::RefCell, time::Duration};

use async_trait::async_trait;
use serde_json::Value;

use crate::{
    conversation::{ChatEntry, ChatToolCall, Conversation, Notice, ToolOutput},
    failure::Failure,
    providers::{Draft, StopReason},
    settings::Provider,
    toolbox::ToolSpec,
    web::Web,
};

const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_secs(1);
/// A longer wait is the person's to choose.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);

/// The panel, as the agent meets it.
#[async_trait(?Send)]
pub trait Panel {
    async fn call(&self, tool: &str, arguments: Value) -> ToolOutput;
    /// Stores and shows the conversation.
    async fn changed(&self);
    /// All the text of the reply that is under way.
    fn writing(&self, text: String);
    /// The model will be asked again after this pause.
    fn waiting(&self, failure: &Failure, pause: Duration);
}

pub struct Agent<'a> {
    pub web: &'a dyn Web,
    pub host: &'a dyn Panel,
    pub provider: &'a Provider,
    pub tools: &'a [ToolSpec],
    pub most_steps: u32,
    pub conversation: &'a RefCell<Conversation>,
}

impl Agent<'_> {
    /// Works until the model is done, or else says what ended it. Dropping the future stops it.
    pub async fn work(&self) -> Option<Notice> {
        for _ in 0..self.most_steps {
            let draft = match self.reply().await {
                Ok(draft) => draft,
                Err(failure) => return Some(Notice::Failed(failure)),
            };
            let ending = draft.ending;
            let said_something = self.enter(draft);
            self.host.writing(String::new());
            // Stored before any call runs, so that a panel that closes now leaves a trace of them.
            self.host.changed().await;
            match ending {
                Some(StopReason::TooLong) => return Some(Notice::TooLong),
                _ if ending == Some(StopReason::Refused) || !said_something => return Some(Notice::NoAnswer),
                _ if self.run_calls().await => {}
                _ => return None,
            }
        }
        Some(Notice::StepLimit(self.most_steps))
    }

    async fn reply(&self) -> Result<Draft, Failure> {
        let mut retries = 0;
        loop {
            let question = self.provider.question(&self.conversation.borrow(), self.tools);
            let failure = match self.provider.ask(self.web, question, &|text| self.host.writing(text)).await {
                Ok(draft) => return Ok(draft),
                Err(failure) => failure,
            };
            let has_adapted = self.conversation.borrow_mut().adapt_to(&failure);
            if has_adapted {
                self.host.changed().await;
                continue;
            }
            let pause = failure.retry_after.unwrap_or(FIRST_PAUSE * 2u32.pow(retries));
            if !failure.kind.passes() || retries == RETRIES || pause > LONGEST_PAUSE {
                return Err(failure);
            }
            retries += 1;
            self.host.waiting(&failure, pause);
            self.web.sleep(pause).await;
        }
    }

    fn enter(&self, draft: Draft) -> bool {
        let Conversation { entries, usage, .. } = &mut *self.conversation.borrow_mut();
        usage.input += draft.usage.input;
        usage.cached += draft.usage.cached;
        usage.output += draft.usage.output;
        let blocks = draft.into_blocks(entries.len());
        let said_something = !blocks.is_empty();
        entries.extend(said_something.then_some(ChatEntry::Reply(blocks)));
        said_something
    }

    /// Calls that came together run in order and end at the first failure, for a click means the page that the call
    /// before it should have left.
    async fn run_calls(&self) -> bool {
        let mut any = false;
        while let Some((tool, arguments)) = self.with_next_call(|call| (call.name.clone(), call.parsed_arguments())) {
            let output = match arguments {
                Ok(arguments) => self.host.call(&tool, arguments).await,
                Err(error) => error.into(),
            };
            let failed = output.failed;
            self.with_next_call(|call| call.output = Some(output));
            while failed && self.with_next_call(|call| call.output = Some(ToolOutput::skipped_after(&tool))).is_some() {
            }
            self.host.changed().await;
            any = true;
        }
        any
    }

    fn with_next_call<T>(&self, work: impl FnOnce(&mut ChatToolCall) -> T) -> Option<T> {
        let mut conversation = self.conversation.borrow_mut();
        conversation.entries.last_mut()?.calls().find(|call| call.output.is_none()).map(work)
    }
}
