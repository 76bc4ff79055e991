//! The `download` argument of `click` and `navigate`: finding the action's file, asking for its site, and waiting.

use std::time::Duration;

use tabreins_protocol::{
    ErrorCode, Part, TabId, ToolArgs, ToolError,
    outcome::DownloadState,
    quote::quoted,
    tools::{Click, Navigate},
};

use crate::{
    Result,
    action::Action,
    browser::{DownloadId, StartedDownload},
    driver::{DownloadRecord, Downloads, Held, Shown},
    frame::Frame,
    gate::{Act, Permitted},
};

/// How long a page may take to prepare a file after a click.
const PREPARATION: Duration = Duration::from_secs(5);

/// These end the sentence of a timeout, after "waited for".
const FINISHING: &str = "the download to finish";
const ASKING_WHERE: &str = "the person to say where to save the file, which the browser asks while \"Ask where to save \
                            each file\" is on. Ask them to answer it, and to turn that off in the browser's settings";
const AS_DANGEROUS: &str = "the person to keep the file, which the browser holds as possibly dangerous. That is their \
                            decision, in the browser's list of downloads";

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

pub async fn save(action: &Action, path: &str, wanted: Wanted) -> Result<()> {
    action.outdate_last_look();
    let patience = |_: &ToolError| if action.patient.get() { Duration::MAX } else { PREPARATION };
    let look = async |_| caused_file(action, wanted).await.ok_or_else(|| nothing_started(action));
    let part = match action.call.retry(patience, look).await?? {
        File::Started(started) => {
            action.tab.journal.edit().untold.downloads.retain(|other| *other != started);
            let id = started.id.ok_or_else(cannot_be_told)?;
            let unless_admitted = Discard(action.driver().downloads(), Some(id));
            let pass = unless_admitted.unless(admit_all(action, &started.sources)).await?;
            finished(action, &pass, id, path, Wanted::Anything).await?
        }
        File::Shown(tab, shown) => save_shown(action, tab, &shown, path, wanted).await?,
    };
    action.say(part);
    Ok(())
}

/// For a reload with `download`: a PDF viewer lets no driver in, and a blob is no address to load. Answers whether
/// the tab shows one of these.
pub async fn save_without_loading(action: &Action, path: &str) -> Result<bool> {
    let Some(shown) = action.driver().downloads().shown_in(action.tab.id).await.filter(may_be_pdf) else {
        return Ok(false);
    };
    action.say(save_shown(action, action.tab.id, &shown, path, Wanted::Anything).await?);
    Ok(true)
}

/// A PDF viewer shuts the driver out as it opens, which ends the call's work but need not keep the file from it.
pub async fn save_though_shut_out(action: &Action, args: &ToolArgs, error: ToolError) -> Result<()> {
    let (path, wanted) = match args {
        ToolArgs::Click(Click { download: Some(path), .. }) => (path, Wanted::Pdf),
        ToolArgs::Navigate(Navigate { download: Some(path), .. }) => (path, Wanted::Anything),
        _ => return Err(error),
    };
    let has_moved =
        action.tab.journal.read().recent.has_moved && (action.has_sent_all() || action.call.has_sent_input());
    if !has_moved || !matches!(error.code, ErrorCode::Interrupted | ErrorCode::RestrictedPage) {
        return Err(error);
    }
    let is_file = |part: &Part| matches!(part, Part::DownloadToMove { .. });
    if action.said.borrow().iter().any(is_file) {
        return Ok(());
    }
    action.all_sent();
    action.call.bound(save(action, path, wanted)).await
}

fn is_blob(shown: &Shown) -> bool {
    shown.addresses.last().is_some_and(|url| url.starts_with("blob:"))
}

/// A blob's type is known only once it is fetched.
fn may_be_pdf(shown: &Shown) -> bool {
    shown.is_pdf || is_blob(shown)
}

async fn caused_file(action: &Action, wanted: Wanted) -> Option<Result<File>> {
    let mut tabs = {
        let recent = &action.tab.journal.read().recent;
        if let Some(known) = recent.download.clone().map(Ok).or(recent.download_refusal.clone().map(Err)) {
            return Some(known.map(File::Started));
        }
        recent.has_moved.then_some(action.tab.id).into_iter().chain(recent.popups.clone()).collect::<Vec<_>>()
    };
    tabs.retain(|tab| wanted == Wanted::Pdf || *tab == action.tab.id);
    for tab in tabs {
        let shown = action.driver().downloads().shown_in(tab).await;
        if let Some(shown) = shown.filter(|shown| wanted == Wanted::Anything || may_be_pdf(shown)) {
            return Some(Ok(File::Shown(tab, shown)));
        }
    }
    None
}

fn nothing_started(action: &Action) -> ToolError {
    action.tab.journal.read().recent.side_refusal.clone().unwrap_or_else(|| {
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
async fn admit_all(action: &Action, sources: &[Frame]) -> Result<Permitted<Act>> {
    let mut last = Err(nothing_started(action));
    for source in sources {
        last = Ok(action.gate.admit(&action.call, source).await?);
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
async fn save_shown(action: &Action, tab: TabId, shown: &Shown, path: &str, wanted: Wanted) -> Result<Part> {
    let sources: Vec<_> = shown.addresses.iter().map(|url| Frame::of_file(tab, url)).collect();
    let pass = admit_all(action, &sources).await?;
    let request = action.request_for(pass.frame()).filter(|_| tab == action.tab.id);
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
    let downloads = action.driver().downloads();
    // A call that loses its tab here comes back, and must not fetch the file once more.
    let begun = action.tab.journal.edit().recent.fetching.clone().filter(|_| action.has_sent_all());
    let starting = begun.unwrap_or_else(|| downloads.start(&pass));
    action.tab.journal.edit().recent.fetching = Some(starting.clone());
    action.call.awaiting(format!("the server to answer, or for {ASKING_WHERE}"));
    match starting.await {
        Ok(id) => finished(action, &pass, id, path, wanted).await,
        Err(_) if is_blob(shown) => Err(ErrorCode::Unsupported.with(
            "this browser gives an extension no file that a page has made. The person can save it from its tab.",
        )),
        Err(refusal) => Err(refusal),
    }
}

async fn finished(action: &Action, pass: &Permitted<Act>, id: DownloadId, path: &str, wanted: Wanted) -> Result<Part> {
    let downloads = action.driver().downloads();
    action.call.awaiting(FINISHING);
    let patience = |error: &ToolError| if error.code == ErrorCode::Timeout { Duration::MAX } else { Duration::ZERO };
    let ended = action.call.retry(patience, async |_| match downloads.find(&pass.reading(), id).await {
        Some(record) if record.download.state == DownloadState::InProgress => {
            action.call.awaiting(match record.held {
                Some(Held::AskingWhere) => ASKING_WHERE,
                Some(Held::AsDangerous) => AS_DANGEROUS,
                _ => FINISHING,
            });
            Err(action.call.timed_out())
        }
        Some(record) => Ok(record),
        None => Err(ErrorCode::FileError.with("the download was taken off the browser's list. Try again.")),
    });
    let DownloadRecord { download, mime, held } = ended.await?;
    action.tab.journal.edit().untold.downloads.retain(|other| other.id != Some(id));
    let Some(from) = download.path.filter(|_| download.state == DownloadState::Complete) else {
        let ending = match held {
            Some(Held::Cancelled) => "was cancelled in the browser. Ask the person before you try again.",
            Some(Held::Blocked) => "was blocked by the browser, a policy or a virus scanner. Do not try again.",
            _ => "broke off. Try again.",
        };
        let name = if download.name.is_empty() { "the file".into() } else { quoted(&download.name) };
        return Err(ErrorCode::FileError.with(format!("the download of {name} {ending}")));
    };
    let checked = async {
        // An address that is fetched again may lead elsewhere, or give a sign-in page.
        if download.url.starts_with("http") {
            action.gate.admit::<Act>(&action.call, &Frame::of_file(action.tab.id, &download.url)).await?;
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
