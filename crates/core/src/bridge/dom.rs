//! `aiAssistant.dom`: all that a script can do in its tab. The gate judges each call, since the tab may have moved on.

use serde::Deserialize;
use serde_json::{Value, json};
use tabreins_hiding::HIDDEN;
use tabreins_protocol::{
    ErrorCode, Request,
    quote::{quoted, shortened},
};

use crate::{
    Result,
    action::{Action, Report},
    converter::Converter,
    frame::NodeId,
    gate::{Full, Permitted, Read},
    probe::{DescribeElements, Described, FirstMatches},
    tools,
};

const MOST_ELEMENTS: usize = 1_000;
const DESCRIBED_CHARS: usize = 1_000;
const TEXT_CHARS: usize = 100_000;

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "camelCase")]
pub enum DomCall {
    Query { selector: String },
    QueryAll { selector: String },
    Exists { selector: String },
    GetText { selector: String },
    GetAttr { selector: String, name: String },
    GetValue { selector: String },
    Click { selector: String },
    Type { selector: String, text: Value },
    SetValue { selector: String, value: Value },
    ScrollIntoView { selector: String },
    WaitFor { selector: String, timeout: Option<f64> },
}

impl DomCall {
    pub fn parse(call: Value) -> Result<Self> {
        serde_json::from_value(call).map_err(|cause| {
            ErrorCode::InvalidArgument.with(format!("a wrong argument: {}.", shortened(&cause.to_string(), 200)))
        })
    }
}

/// A call that reads gives null if nothing matches, and one that acts fails. Both take the first match.
pub async fn perform(action: &Action, converter: &dyn Converter, call: DomCall) -> Result<Value> {
    let first = async |selector, chars| read(action, selector, 1, chars).await.map(|mut found| found.pop());
    Ok(match call {
        DomCall::Query { selector } => json!(first(selector, DESCRIBED_CHARS).await?),
        DomCall::QueryAll { selector } => json!(read(action, selector, MOST_ELEMENTS, DESCRIBED_CHARS).await?),
        DomCall::Exists { selector } | DomCall::WaitFor { selector, .. } => json!(exists(action, &selector).await?),
        DomCall::GetText { selector } => json!(first(selector, TEXT_CHARS).await?.map(|it| it.text)),
        DomCall::GetValue { selector } => json!(first(selector, TEXT_CHARS).await?.and_then(|it| it.value)),
        DomCall::GetAttr { selector, name } => {
            let attributes = first(selector, TEXT_CHARS).await?.map(|it| it.attributes).unwrap_or_default();
            json!(attributes.into_iter().find(|(key, _)| key.eq_ignore_ascii_case(&name)).map(|(_, value)| value))
        }
        DomCall::Click { selector } => {
            act(action, converter, &selector, "click", |target| json!({"target": target})).await?
        }
        DomCall::Type { selector, text } => {
            act(action, converter, &selector, "keyboard", |target| json!({"target": target, "text": text})).await?
        }
        DomCall::SetValue { selector, value } => {
            act(action, converter, &selector, "fill", |target| json!({"fields": [{"target": target, "value": value}]}))
                .await?
        }
        DomCall::ScrollIntoView { selector } => {
            act(action, converter, &selector, "mouse", |target| json!({"action": "scroll", "target": target})).await?
        }
    })
}

pub async fn exists(action: &Action, selector: &str) -> Result<bool> {
    Ok(!tools::while_awake(action, matches(action, selector, 1)).await?.1.is_empty())
}

async fn matches(action: &Action, selector: &str, most: usize) -> Result<(Permitted<Read>, Vec<NodeId>)> {
    let top = action.gate.check::<Full>(&action.call, &action.top()?)?.reading();
    let found = action.ask(&top, FirstMatches { selector: selector.into(), most }).await?;
    let invalid =
        || ErrorCode::InvalidArgument.with(format!("{} is not a CSS selector.", quoted(&shortened(selector, 200))));
    Ok((top, found.ok_or_else(invalid)?))
}

async fn read(action: &Action, selector: String, most: usize, chars: usize) -> Result<Vec<Described>> {
    let work = async {
        let (top, nodes) = matches(action, &selector, most).await?;
        // Twice the length, so that a secret is recognised before the cut goes through it.
        let mut elements = action.ask(&top, DescribeElements { nodes, chars: chars * 2 }).await?;
        let fields = elements.iter().filter(|element| element.value.is_some()).map(|field| field.node);
        let sensitive = action.sensitive_among(fields.collect()).await?;
        let hider = action.gate.hider_for([top.frame()]);
        let links = hider.links_of(&top.frame().url);
        for Described { node, id, class_name, text, value, attributes, .. } in &mut elements {
            if sensitive.contains(node) {
                // Frameworks copy what is typed into attributes.
                let copies = attributes.iter_mut().filter(|(name, _)| name.contains("value")).map(|(_, copy)| copy);
                let filled = copies.chain(value.as_mut()).chain([&mut *text]).filter(|held| !held.is_empty());
                filled.for_each(|held| *held = HIDDEN.into());
            }
            for text in [id, class_name, text].into_iter().chain(value).chain(attributes.values_mut()) {
                *text = links.hidden(text).chars().take(chars).collect();
            }
        }
        Ok(elements)
    };
    tools::while_awake(action, work).await
}

/// Acts through the agents' own tool, so that a covered or disabled control is refused and a value is read back.
async fn act(
    action: &Action,
    converter: &dyn Converter,
    selector: &str,
    tool: &str,
    arguments: impl FnOnce(String) -> Value,
) -> Result<Value> {
    let find = async {
        let (top, nodes) = matches(action, selector, 1).await?;
        let missing = || ErrorCode::NotFound.with(format!("nothing matches {}.", quoted(&shortened(selector, 200))));
        action.element_at(top.frame(), *nodes.first().ok_or_else(missing)?).await
    };
    let target = tools::while_awake(action, find).await?.reference.to_string();
    match tools::run(&action.next(), &Request::parse(tool, arguments(target))?, Report::Later, converter, None)
        .await
        .error
    {
        Some(error) => Err(error),
        None => Ok(true.into()),
    }
}
