//! `evaluate`.

use serde_json::Value;
use tabreins_protocol::{
    ErrorCode, Part,
    outcome::Base64,
    quote::{one_line, shortened},
    tools::Evaluate,
};

use crate::{Result, action::Action, driver::ScriptResult};

/// About 8,000 tokens.
const SHOWN_CHARS: usize = 30_000;

pub async fn evaluate(action: &Action, args: &Evaluate) -> Result<()> {
    let (judged, node) = match &args.target {
        Some(target) => {
            let element = action.any_element(target).await?;
            (action.judge(&element).await?, Some(element.node))
        }
        None => (action.judge_frame(&action.top()?).await?, None),
    };
    action.call.awaiting("the script to finish");
    let mut complaint = String::new();
    // A reading that does not parse has not run, so trying the next one repeats nothing.
    for body in readings(&args.script) {
        match action.run_script(&judged, &body, node).await {
            Ok(ScriptResult::Returned(value)) => return deliver(action, value, args.save.as_deref()),
            Ok(ScriptResult::Unparsed(cause)) => complaint = cause,
            Ok(ScriptResult::Threw(cause)) => {
                return Err(ErrorCode::ScriptError.with(one_line(&shortened(&action.hider().log(&cause), 1_000))));
            }
            Err(error) if error.code == ErrorCode::StaleRef => {
                let message = "the page moved on before the script finished, so its value is lost.";
                return Err(ErrorCode::ScriptError.with(message).and(action.call.whether_input_was_sent()));
            }
            Err(error) => return Err(error),
        }
    }
    Err(ErrorCode::ScriptError.with(format!("{}. Nothing of the script ran.", one_line(&complaint))))
}

/// The script as the body of a function: as one expression, as statements that end in one, and as it stands.
fn readings(script: &str) -> Vec<String> {
    let bare = script.trim().trim_end_matches(';');
    let is_comment = |rest: &str| rest.lines().all(|line| line.trim().is_empty() || line.trim().starts_with("//"));
    let uncommented = bare.rsplit_once(';').filter(|(_, rest)| is_comment(rest)).map(|(code, _)| code);
    let expressions = [Some(bare), uncommented].into_iter().flatten().map(|code| format!("return ({code}\n)"));
    let in_code = |before: &str| !before.lines().last().is_some_and(|line| line.replace("://", "").contains("//"));
    let ending = uncommented.unwrap_or(bare).rsplit_once(';').filter(|(before, _)| in_code(before));
    let ending = ending.map(|(before, last)| format!("{before};\nreturn ({last}\n)"));
    expressions.chain(ending).chain([script.to_owned()]).collect()
}

fn deliver(action: &Action, value: Value, save: Option<&str>) -> Result<()> {
    // Before it is cut or written out, so that half a secret is not left, and a saved file is still JSON.
    let value = action.hider().json(value);
    match save.map(|path| Evaluate::file_content(path, &value).map(|content| (path, content))).transpose() {
        Ok(Some((path, content))) => {
            action.say(Part::FileToSave { path: path.to_owned(), data: Base64::encode(content) });
        }
        Ok(None) => show(action, value),
        Err(unfit) => {
            show(action, value);
            return Err(unfit.and("The script ran and gave this value. Only a string is saved as it is."));
        }
    }
    Ok(())
}

fn show(action: &Action, value: Value) {
    let json = value.to_string();
    if json.len() > SHOWN_CHARS {
        action.say(Part::Lines { text: one_line(&shortened(&json, SHOWN_CHARS)), cursor: None });
        action.say(Part::Note(format!(
            "Cut: the value has {} bytes. Return less, or write it to a file with `save`.",
            json.len()
        )));
    } else {
        action.say(Part::Value(value));
    }
}
