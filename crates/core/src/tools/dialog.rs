//! `dialog`.

use tabreins_page::sensitive::{is_card_number, tells_of_a_secret};
use tabreins_protocol::{ErrorCode, tools::Dialog};

use crate::{Result, gate::Act, page::Page};

pub async fn dialog(page: &Page, args: &Dialog) -> Result<()> {
    let pending = page.tab.journal.read().dialog.clone();
    let (Some(pending), Some(shown)) = (pending, page.open_dialog()) else {
        return Err(
            ErrorCode::NotFound.with("no dialog is open in this tab. One drawn by the page itself takes `click`.")
        );
    };
    let accept = args.accept.or((args.text.is_some() || shown.kind == "alert").then_some(true));
    let accept =
        accept.ok_or_else(|| ErrorCode::InvalidArgument.with(format!("give `accept`, true or false, for {shown}.")))?;
    // Dismissing needs no leave from a frame's own site, or a refused frame could freeze the page for good.
    let pass = page.admit::<Act>(&if accept { pending.source.clone() } else { page.top()? }).await?;

    if let Some(answer) = args.text.as_ref().filter(|text| tells_of_a_secret(&shown.message) || is_card_number(text)) {
        page.before_answering(&pending.source, answer).await?;
    }

    // Leave to go carries on the navigation that asked for it.
    if !(accept && shown.kind == "beforeunload") {
        page.tab.journal.begin_action();
    }
    page.finishing_with(format!("{} {shown}.", if accept { "Accepted" } else { "Dismissed" }));
    page.call.sending_input();
    page.driver().answer_dialog(accept.then_some(&pass), args.text.as_ref().unwrap_or(&pending.default_text)).await?;
    page.finished();
    page.settle(Some(&pending.source)).await
}
