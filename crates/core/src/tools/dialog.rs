//! `dialog`.

use tabreins_page::sensitive::{is_card_number, tells_of_a_secret};
use tabreins_protocol::{ErrorCode, tools::Dialog};

use crate::{Result, action::Action};

pub async fn dialog(action: &Action, args: &Dialog) -> Result<()> {
    let pending = action.tab.journal.read().dialog.clone();
    let (Some(pending), Some(shown)) = (pending, action.open_dialog()) else {
        return Err(
            ErrorCode::NotFound.with("no dialog is open in this tab. One drawn by the page itself takes `click`.")
        );
    };
    let accept = args.accept.or((args.text.is_some() || shown.kind == "alert").then_some(true));
    let accept =
        accept.ok_or_else(|| ErrorCode::InvalidArgument.with(format!("give `accept`, true or false, for {shown}.")))?;
    // Dismissing needs no leave from a frame's own site, or a refused frame could freeze the page for good.
    let judged = action.judge_frame(&if accept { pending.source.clone() } else { action.top()? }).await?;
    if let Some(answer) = args.text.as_ref().filter(|text| tells_of_a_secret(&shown.message) || is_card_number(text)) {
        action.before_answering(&pending.source, answer).await?;
    }
    // Leave to go carries on the navigation that asked for it.
    if !(accept && shown.kind == "beforeunload") {
        action.tab.journal.begin_action();
    }
    let did = format!("{} {shown}.", if accept { "Accepted" } else { "Dismissed" });
    let text = args.text.as_deref().unwrap_or(&pending.default_text);
    action.answer_dialog(judged.last(did), &pending.source, accept.then_some(text)).await
}
