//! The `download` argument of `click` and `navigate`: finding the action's file, asking for its site, and waiting.

use std::time::Duration;

use tabreins_protocol::{
    Action, ErrorCode, Part, TabId, ToolError,
    outcome::DownloadState,
    quote::quoted,
    tools::{Click, Navigate},
};

use crate::{
    Result,
    driver::{DownloadId, DownloadRecord, Downloads, Frame, Shown, StartedDownload},
    gate::{Act, Permitted},
    page::Page,
};

/// How long a page may take to prepare a file after a click.
const PREPARATION: Duration = Duration::from_secs(5);

/// Which of the things that a browser shows, instead of saving them, are the file that was asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Pdf,
    Anything,
}

enum File {
    Started(StartedDownload),
    Shown(TabId, Shown),
}

pub async fn save(page: &Page, path: &str, wanted: Wanted) -> Result<()> {
    let patience = |_: &ToolError| if page.patient.get() { Duration::MAX } else { PREPARATION };
    let look = async |_| caused_file(page, wanted).await.ok_or_else(|| nothing_started(page));
    let part = match page.call.retry(patience, look).await?? {
        File::Started(started) => {
            page.tab.journal.edit().news.downloads.retain(|other| *other != started);
            let id = started.id.ok_or_else(cannot_be_told)?;
            let unless_admitted = Discard(page.driver().downloads(), Some(id));
            let pass = unless_admitted.unless(admit_all(page, &started.sources)).await?;
            finished(page, &pass, id, path, Wanted::Anything).await?
        }
        File::Shown(tab, shown) => save_shown(page, tab, &shown, path, wanted).await?,
    };
    page.say(part);
    Ok(())
}

/// For a reload with `download`: a PDF viewer lets no driver in, and a blob is no address to load. Answers whether
/// the tab shows one of these.
pub async fn save_without_loading(page: &Page, path: &str) -> Result<bool> {
    let Some(shown) = page.driver().downloads().shown_in(page.tab.id).await.filter(may_be_pdf) else {
        return Ok(false);
    };
    page.say(save_shown(page, page.tab.id, &shown, path, Wanted::Anything).await?);
    Ok(true)
}

/// A PDF viewer shuts the driver out as it opens, which ends the call's work but need not keep the file from it.
pub async fn save_though_shut_out(page: &Page, action: &Action, error: ToolError) -> Result<()> {
    let (path, wanted) = match action {
        Action::Click(Click { download: Some(path), .. }) => (path, Wanted::Pdf),
        Action::Navigate(Navigate { download: Some(path), .. }) => (path, Wanted::Anything),
        _ => return Err(error),
    };
    let has_moved = page.tab.journal.read().recent.has_moved && (page.all_sent.get() || page.call.has_sent_input());
    if !has_moved || !matches!(error.code, ErrorCode::Interrupted | ErrorCode::RestrictedPage) {
        return Err(error);
    }
    let is_file = |part: &Part| matches!(part, Part::DownloadToMove { .. });
    if page.said.borrow().iter().any(is_file) {
        return Ok(());
    }
    page.finished();
    page.call.bound(save(page, path, wanted)).await
}

fn is_blob(shown: &Shown) -> bool {
    shown.addresses.last().is_some_and(|url| url.starts_with("blob:"))
}

/// A blob's type is known only once it is fetched.
fn may_be_pdf(shown: &Shown) -> bool {
    shown.is_pdf || is_blob(shown)
}

async fn caused_file(page: &Page, wanted: Wanted) -> Option<Result<File>> {
    let mut tabs = {
        let recent = &page.tab.journal.read().recent;
        if let Some(known) = recent.download.clone().map(Ok).or(recent.download_refusal.clone().map(Err)) {
            return Some(known.map(File::Started));
        }
        recent.has_moved.then_some(page.tab.id).into_iter().chain(recent.popups.clone()).collect::<Vec<_>>()
    };
    tabs.retain(|tab| wanted == Wanted::Pdf || *tab == page.tab.id);
    for tab in tabs {
        let shown = page.driver().downloads().shown_in(tab).await;
        if let Some(shown) = shown.filter(|shown| wanted == Wanted::Anything || may_be_pdf(shown)) {
            return Some(Ok(File::Shown(tab, shown)));
        }
    }
    None
}

fn nothing_started(page: &Page) -> ToolError {
    page.tab.journal.read().recent.side_refusal.clone().unwrap_or_else(|| {
        ErrorCode::NotFound.with("no download started, so nothing was saved. See what the page shows instead.")
    })
}

fn cannot_be_told() -> ToolError {
    ErrorCode::FileError.with(
        "the same address was downloaded twice at one moment, and the browser does not say which file is whose. \
         Nothing was saved, and both stay in the browser's downloads. Try again.",
    )
}

/// Gives the pass for the last, where the file itself came from.
async fn admit_all(page: &Page, sources: &[Frame]) -> Result<Permitted<Act>> {
    let mut last = Err(nothing_started(page));
    for source in sources {
        last = Ok(page.gate.admit(&page.call, source).await?);
    }
    last
}

/// Removes a download when dropped, so that a call that is cancelled during the person's question leaves no file.
struct Discard<'a>(&'a dyn Downloads, Option<DownloadId>);

impl Discard<'_> {
    async fn unless<T>(mut self, check: impl Future<Output = Result<T>>) -> Result<T> {
        let verdict = check.await;
        if let Some(id) = self.1.take().filter(|_| verdict.is_err()) {
            self.0.discard(id).await;
        }
        verdict
    }
}

impl Drop for Discard<'_> {
    fn drop(&mut self) {
        drop(self.1.map(|id| self.0.discard(id)));
    }
}

/// The browser keeps its copy of what it shows to itself, so the address is fetched again.
async fn save_shown(page: &Page, tab: TabId, shown: &Shown, path: &str, wanted: Wanted) -> Result<Part> {
    let sources: Vec<_> = shown.addresses.iter().map(|url| Frame::of_file(tab, url)).collect();
    let pass = admit_all(page, &sources).await?;
    let request = page.request_for(pass.frame()).filter(|_| tab == page.tab.id);
    if let Some(status @ 400..) = request.and_then(|request| request.status) {
        let message = format!("the server answered HTTP {status}, so nothing was saved. Check the address.");
        return Err(ErrorCode::NavigationFailed.with(message));
    }
    if shown.was_posted {
        return Err(ErrorCode::Unsupported.with(
            "the browser shows this file as the answer to a form, and gives it to no extension. Nothing was saved. \
             The person can save it from that tab.",
        ));
    }
    let wanted = if shown.is_pdf { Wanted::Pdf } else { wanted };
    let downloads = page.driver().downloads();
    // A call that loses its tab here comes back, and must not fetch the file once more.
    let begun = page.tab.journal.edit().recent.fetching.clone().filter(|_| page.all_sent.get());
    let starting = begun.unwrap_or_else(|| downloads.start(&pass));
    page.tab.journal.edit().recent.fetching = Some(starting.clone());
    match starting.await {
        Ok(id) => finished(page, &pass, id, path, wanted).await,
        Err(_) if is_blob(shown) => Err(ErrorCode::Unsupported.with(
            "this browser gives an extension no file that a page has made. The person can save it from its tab.",
        )),
        Err(refusal) => Err(refusal),
    }
}

async fn finished(page: &Page, pass: &Permitted<Act>, id: DownloadId, path: &str, wanted: Wanted) -> Result<Part> {
    let downloads = page.driver().downloads();
    page.call.awaiting("the download to finish");
    let patience = |error: &ToolError| if error.code == ErrorCode::Timeout { Duration::MAX } else { Duration::ZERO };
    let ended = page.call.retry(patience, async |_| match downloads.find(&pass.reading(), id).await {
        Some(record) if record.download.state == DownloadState::InProgress => Err(page.call.timed_out()),
        Some(record) => Ok(record),
        None => Err(ErrorCode::FileError.with("the download was taken off the browser's list. Try again.")),
    });
    let DownloadRecord { download, mime } = ended.await?;
    page.tab.journal.edit().news.downloads.retain(|other| other.id != Some(id));
    let Some(from) = download.path.filter(|_| download.state == DownloadState::Complete) else {
        return Err(
            ErrorCode::FileError.with(format!("the download of {} broke off. Try again.", quoted(&download.name)))
        );
    };
    let checked = async {
        // An address that is fetched again may lead elsewhere, or give a sign-in page.
        if download.url.starts_with("http") {
            page.gate.admit::<Act>(&page.call, &Frame::of_file(page.tab.id, &download.url)).await?;
        }
        if wanted == Wanted::Pdf && !mime.is_empty() && !mime.contains("pdf") {
            return Err(ErrorCode::Unsupported.with(format!(
                "the address that the browser shows gave {} and no PDF when it was fetched, so nothing was saved.",
                quoted(&mime)
            )));
        }
        Ok(())
    };
    Discard(downloads, Some(id)).unless(checked).await?;
    Ok(Part::DownloadToMove { path: path.to_owned(), from, name: download.name })
}
