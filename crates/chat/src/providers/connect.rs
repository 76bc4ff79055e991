//! Connecting: finding a provider's models, and hearing one of them answer.

use std::cmp::Reverse;

use futures::{
    StreamExt,
    channel::mpsc,
    future::{Either, select},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Service, service::Format};
use crate::{
    conversation::Conversation,
    failure::{Failure, FailureKind},
    settings::Provider,
    toolbox::ToolSpec,
    web::{self, Web},
};

/// How many listed models are tried when the person has named none.
const TRIES: usize = 5;
/// Most providers say nothing of what a model is for, except in its name.
const NOT_FOR_CHAT: &str = "embed rerank minilm bge- whisper transcribe tts audio realtime dall-e image sora veo- \
moderation guard ocr davinci babbage";
/// These cost far more than their like, so they are never the first choice.
const COSTLY: [&str; 3] = ["pro", "search", "research"];

#[derive(Deserialize)]
struct ModelList {
    data: Option<Vec<Model>>,
    /// Ollama's.
    models: Option<Vec<Model>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Model {
    id: Option<String>,
    name: Option<String>,
    created: Value,
    /// Mistral's.
    capabilities: Value,
    /// OpenRouter's.
    supported_parameters: Option<Vec<String>>,
}

impl Model {
    fn name_if_for_chat(self) -> Option<String> {
        let name = self.id.or(self.name)?;
        let lower = name.to_lowercase();
        let is_unfit = NOT_FOR_CHAT.split(' ').any(|word| lower.contains(word))
            || self.capabilities["function_calling"] == false
            || self.supported_parameters.is_some_and(|all| !all.iter().any(|it| it == "tools"));
        (!is_unfit).then_some(name)
    }
}

impl Provider {
    /// Gives the provider with its models, once one has answered: the one that is named, or else `preferred`, or else
    /// the newest that takes tools. `asking` hears the name of each that is tried.
    pub async fn connect(mut self, web: &dyn Web, preferred: &str, asking: &dyn Fn(&str)) -> Result<Self, Failure> {
        let is_named = !self.model.is_empty();
        self.models = match self.list_models(web).await {
            // A server that lists no models will do if the person has named one.
            Err(failure) if is_named && matches!(failure.kind, FailureKind::Refused | FailureKind::Garbled) => {
                Vec::new()
            }
            listed => listed?,
        };
        let mut candidates = if is_named { vec![self.model.clone()] } else { self.models.clone() };
        candidates.sort_by_key(|model| (model != preferred, model.split('-').any(|word| COSTLY.contains(&word))));
        let mut first_failure = None;
        for model in candidates.into_iter().take(TRIES) {
            asking(&model);
            self.model = model;
            match self.hear_a_word(web).await {
                Ok(()) => return Ok(self.having_answered()),
                Err(failure) if failure.kind.may_be_the_models() => first_failure = first_failure.or(Some(failure)),
                Err(failure) => return Err(failure),
            }
        }
        Err(first_failure.unwrap_or(FailureKind::NoModels.with("")))
    }

    fn having_answered(mut self) -> Self {
        if !self.models.contains(&self.model) {
            self.models.insert(0, self.model.clone());
        }
        Self { answered: self.model.clone(), ..self }
    }

    /// Newest first, where the provider says.
    async fn list_models(&self, web: &dyn Web) -> Result<Vec<String>, Failure> {
        let route = match self.speaks().format() {
            Format::Messages => "models?limit=1000",
            Format::Ollama => "api/tags",
            Format::Responses | Format::Completions => "models",
        };
        let listing: ModelList = web::parsed(&self.send(web, self.request(route, None)).await?.text().await?)?;
        let mut models = listing.data.or(listing.models).unwrap_or_default();
        models.sort_by_key(|model| Reverse(model.created.as_u64()));
        let prefix = if self.speaks() == Service::Gemini { "models/" } else { "" };
        let names = models.into_iter().filter_map(Model::name_if_for_chat);
        Ok(names.map(|name| name.strip_prefix(prefix).unwrap_or(&name).to_owned()).collect())
    }

    /// One small tool shows whether the model takes tools, and is quick to read even on a slow computer.
    async fn hear_a_word(&self, web: &dyn Web) -> Result<(), Failure> {
        let mut conversation = Conversation::default();
        conversation.say("This is a test of the connection. Answer with one word.".into());
        let schema = json!({"type": "object", "properties": {"url": {"type": "string"}}});
        let tool = ToolSpec { name: "navigate".into(), description: "Opens a page.".into(), schema };
        let (heard, mut words) = mpsc::unbounded();
        let writing = |text: String| _ = (!text.trim().is_empty()).then(|| heard.unbounded_send(()));
        let asking = Box::pin(self.ask(web, self.question(&conversation, &[tool]), &writing));
        match select(asking, words.next()).await {
            Either::Left((whole, _)) => whole.map(drop),
            Either::Right(_) => Ok(()),
        }
    }
}
