//! The `download` argument of `click` and `navigate`: waiting for the file.

use std::time::Duration;

use tabreins_protocol::{
    ErrorCode, Part, ToolError,
    outcome::{Download, DownloadState},
    quote::quoted,
};
use url::Url;

use crate::{Result, gate::Act, page::Page};

/// How long a page may take to prepare a file after a click.
const PREPARATION: Duration = Duration::from_secs(5);

/// After `navigate`. A file that the browser showed instead of saving is fetched again as a download.
pub async fn save_loaded(page: &Page, path: &str) -> Result<()> {
    if page.tab.journal.read().recent.download.is_none() {
        let top = page.admit::<Act>(&page.top()?).await?;
        if let Some(status @ 400..) = page.request_for(top.frame()).and_then(|request| request.status) {
            let message = format!("the server answered HTTP {status}, so nothing was saved. Check the address.");
            return Err(ErrorCode::NavigationFailed.with(message));
        }
        page.driver().download_shown(&top).await?;
    }
    save(page, path).await
}

pub async fn save(page: &Page, path: &str) -> Result<()> {
    let patience = |error: &ToolError| match error.code {
        ErrorCode::NotFound if !page.patient.get() => PREPARATION,
        ErrorCode::NotFound | ErrorCode::Timeout => Duration::MAX,
        _ => Duration::ZERO,
    };
    page.call.awaiting("the download to finish");
    let finished = page.call.retry(patience, async |_| match caused_download(page).await? {
        Some(Download { state: DownloadState::Complete, path: Some(from), name, url, .. }) => {
            // A download follows redirects that no frame sees.
            let refusal =
                Url::parse(&url).ok().filter(|url| url.has_host()).and_then(|url| page.gate.refuses_load(&url));
            refusal.map_or(Ok(Part::DownloadToMove { path: path.to_owned(), from, name }), Err)
        }
        Some(Download { state: DownloadState::Interrupted, name, .. }) => {
            Err(ErrorCode::FileError.with(format!("the download of {} broke off. Try again.", quoted(&name))))
        }
        Some(_) => Err(page.call.timed_out()),
        None => {
            Err(ErrorCode::NotFound.with("no download started, so nothing was saved. See what the page shows instead."))
        }
    });
    page.say(finished.await?);
    let mut state = page.tab.journal.edit();
    let saved = state.recent.download.take();
    state.news.downloads.retain(|download| Some(download) != saved.as_ref());
    Ok(())
}

/// A link that opens a new tab starts its download there, where only its address tells of it.
async fn caused_download(page: &Page) -> Result<Option<Download>> {
    let (started, popup) = {
        let recent = &page.tab.journal.read().recent;
        (recent.download.clone(), recent.popups.last().cloned())
    };
    Ok(match (started, popup) {
        (Some(started), _) => page.download_state(&started).await,
        (None, Some(url)) => page.driver().download(&page.readable(&page.top()?)?, &url, page.call.clock().now()).await,
        (None, None) => None,
    })
}
