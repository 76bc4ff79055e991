//! For `run --heal`: the target that names a recorded element on the page as it is now.

use serde_json::{Value, json};
use tabreins_page::{
    Tree,
    healing::{Recognised, fingerprint_from},
    matching::Visibility,
};
use tabreins_protocol::{ErrorCode, Part, ToolError, flow::Fingerprint, tools::Recognise};

use crate::{
    Result,
    sessions::hide_in,
    view::{LookSpec, Viewer},
};

/// Its value is null for a target that needs no healing.
pub async fn recognise(viewer: &Viewer, Recognise { target, seen, only_if_mistaken }: &Recognise) -> Result<()> {
    let look = viewer.look(LookSpec::WHOLE).await?.whole()?;
    let found = viewer.resolve(&look, target, Visibility::Required).await;
    let recorded = seen.iter().flatten().map(|seen| serde_json::from_value(seen.clone().into()));
    let damaged = |error| ErrorCode::FileError.with(format!("the flow's notes on {target} are damaged: {error}."));
    let mut all: Vec<Fingerprint> = recorded.collect::<Result<_, _>>().map_err(damaged)?;
    if all.is_empty() {
        all.push(fingerprint_from(target));
    }
    let tree = look.tree();
    let namesake = found.as_ref().ok().copied().filter(|it| all.iter().all(|seen| tree.is_only_namesake(*it, seen)));
    let is_gone = found.is_err_and(|error| matches!(error.code, ErrorCode::NotFound | ErrorCode::Ambiguous));
    if namesake.is_none() && (*only_if_mistaken || !is_gone) {
        viewer.say(Part::Value(Value::Null));
        return Ok(());
    }
    let (mut same, mut is_risky, mut others) = (Vec::new(), false, Vec::new());
    for seen in &all {
        match tree.recognise(seen) {
            Recognised::Same(index) => same.push(index),
            Recognised::Risky(index) => is_risky = (same.push(index), true).1,
            Recognised::Unsure(candidates) => others.extend(candidates),
        }
    }
    same.dedup();
    let healed = same.first().filter(|_| same.len() == 1 && !is_risky && namesake != Some(same[0]));
    let Some((index, healed)) = healed.and_then(|index| Some((*index, tree.stable_target(*index)?))) else {
        let why = if is_risky {
            "may pay, send or delete, so it is never healed"
        } else if namesake.is_some() {
            "now names another element of that name, and none is plainly the recorded one"
        } else {
            "is gone, and no element is plainly the same"
        };
        return Err(with_candidates(format!("{target} {why}."), tree, same.into_iter().chain(others)));
    };
    let mut seen = Fingerprint { markup: None, ..tree.fingerprint(index) };
    hide_in(&mut seen, &viewer.hider());
    viewer.say(Part::Value(json!({"target": healed, "seen": [seen]})));
    Ok(())
}

fn with_candidates(message: String, tree: &Tree, candidates: impl Iterator<Item = usize>) -> ToolError {
    let mut lines: Vec<String> = Vec::new();
    for line in candidates.filter_map(|index| tree.stable_target(index)).map(|target| format!("\n{target}")) {
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    let heading = if lines.is_empty() { "The page has no control of its kind." } else { "Candidates, as targets:" };
    ErrorCode::NotFound.with(format!("{message} {heading}{}", lines.concat()))
}
