//! Running an app's script in the sandbox, and serving the calls by which it reaches the tab.

use std::time::Duration;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};
use tabreins_protocol::{
    ErrorCode,
    guards::Way,
    limits,
    quote::{quoted, shortened},
};

use super::{
    Answer, App, BridgeError, Code,
    dom::{self, DomCall},
    message::Script,
};
use crate::{Call, Result, action::Action, converter::Converter, gate::Full};

const USUAL_WAIT: Duration = Duration::from_secs(5);
/// How often the page is looked at while a script waits for an element.
const LOOKING_PAUSE: Duration = Duration::from_millis(50);

/// A place to run code that has no access to anything.
#[async_trait(?Send)]
pub trait Sandbox {
    async fn open(&self) -> Result<Box<dyn SandboxRun>>;
}

/// One script's line to the worker, in JSON text. Dropping it ends the script.
#[async_trait(?Send)]
pub trait SandboxRun {
    fn send(&self, message: &str);
    /// Loses no message if it is dropped.
    async fn receive(&mut self) -> Result<String>;
}

/// The script can forge any of these, so none is trusted further than the script is.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Said {
    Call { id: u32, call: Value },
    Returned(Value),
    Threw(String),
    NoSuchAction(Vec<String>),
}

struct Wait {
    id: u32,
    selector: String,
    until: Duration,
}

impl App {
    pub(super) async fn execute(&self, call: &Call, script: Script) -> Answer {
        let Some(sandbox) = &self.bridge.deps.sandbox else {
            return Err(ErrorCode::Unsupported.with("this build of the extension runs no scripts.").into());
        };
        let tab = self.tab(call, script.tab_id).await?;
        self.visit(call, &tab, async |action| {
            action.gate.check::<Full>(call, &action.top()?)?;
            let carrying = action.gate.approve_input(call, &action.top()?, Way::Script, &script.code).await;
            carrying.map_err(|refusal| BridgeError::new(Code::RestrictedPage, refusal))?;
            let mut run = call.bound(sandbox.open()).await?;
            let function = script.action.as_ref().filter(|name| !name.is_empty());
            run.send(&json!({"code": script.code, "action": function}).to_string());
            answer_script(action, &*self.bridge.deps.converter, &mut *run).await
        })
        .await
    }
}

/// Calls are served in order, but one that waits for an element lets those after it pass.
async fn answer_script(action: &Action, converter: &dyn Converter, run: &mut dyn SandboxRun) -> Answer {
    let (call, mut waits) = (&action.call, Vec::new());
    loop {
        let pause = if waits.is_empty() { limits::LONGEST_CALL } else { LOOKING_PAUSE };
        let heard = call.bound(async { call.clock().within(pause, run.receive()).await.transpose() }).await?;
        match heard.as_deref().map(understood).transpose()? {
            Some(Said::Returned(result)) => return Ok(json!({"result": result})),
            Some(Said::Threw(cause)) => return Err(ErrorCode::ScriptError.with(shortened(&cause, 2_000)).into()),
            Some(Said::NoSuchAction(known)) => {
                let known: Vec<_> = known.iter().take(20).map(|name| quoted(&shortened(name, 60))).collect();
                let message = format!("`window.__scriptHandlers` has no such action. It has: [{}].", known.join(", "));
                return Err(BridgeError::new(Code::ActionNotFound, ErrorCode::NotFound.with(message)));
            }
            Some(Said::Call { id, call: asked }) => match DomCall::parse(asked) {
                Ok(DomCall::WaitFor { selector, timeout }) => {
                    let patience = timeout.map_or(USUAL_WAIT, |ms| Duration::from_millis(ms as u32 as u64));
                    waits.push(Wait { id, selector, until: call.clock().now() + patience });
                }
                Ok(asked) => answer(run, id, Box::pin(dom::perform(action, converter, asked)).await),
                Err(error) => answer(run, id, Err(error)),
            },
            None => {}
        }
        for wait in std::mem::take(&mut waits) {
            match look_for(action, &wait).await {
                Some(ended) => answer(run, wait.id, ended),
                None => waits.push(wait),
            }
        }
    }
}

/// `None` while the wait goes on, as it does through a navigation.
async fn look_for(action: &Action, Wait { selector, until, .. }: &Wait) -> Option<Result<Value>> {
    match dom::exists(action, selector).await {
        Ok(true) => Some(Ok(true.into())),
        Err(error) if error.code != ErrorCode::StaleRef => Some(Err(error)),
        _ if action.call.clock().now() < *until => None,
        _ => Some(Err(ErrorCode::NotFound.with(format!("gave up waiting for {}.", quoted(&shortened(selector, 200)))))),
    }
}

fn understood(message: &str) -> Result<Said> {
    if message.len() > limits::MESSAGE_BYTES {
        return Err(ErrorCode::TooLarge.with("a script's result may be 10 MB at most. Return less."));
    }
    serde_json::from_str(message)
        .map_err(|cause| ErrorCode::ScriptError.with(format!("the script's result cannot be read: {cause}.")))
}

fn answer(run: &dyn SandboxRun, id: u32, result: Result<Value>) {
    let message = match result {
        Ok(value) => json!({"id": id, "value": value}),
        Err(error) => json!({"id": id, "error": {"code": error.code, "message": BridgeError::from(error).message}}),
    };
    run.send(&message.to_string());
}
