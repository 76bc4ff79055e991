//! Telling the agent what happened in its tab. Whatever came from a frame that it may not read is left out.

use std::time::Duration;

use tabreins_protocol::quote::{quoted, shortened};
use tabreins_protocol::{
    Part,
    outcome::{Download, DownloadState, Event, NetworkEntry, OpenDialog, Place, TabHeading},
};
use url::Url;

use super::{Page, journal::PendingDialog, logs::LoggedRequest};
use crate::{
    browser::StartedDownload,
    frame::Frame,
    gate::{Permitted, Read},
};

/// Of failed requests, and of console errors. `inspect` has the rest.
const LISTED_COMPLAINTS: usize = 3;
const SHOWN_ADDRESS_CHARS: usize = 200;
const PRINT_REQUESTED: &str = "The page asked to print. No print dialog was opened, and nothing was printed. \
                               `screenshot` with `format` pdf saves the page as it would print.";
/// For a download that the tab has announced to be found among the browser's.
const DOWNLOAD_NOTICE: Duration = Duration::from_secs(1);
const UNCLEAR_DOWNLOAD: &str =
    "A download started, but another of the same address started too, so it is unclear which is this tab's.";

impl Page {
    pub(crate) fn may_read(&self, frame: &Frame) -> bool {
        self.gate.check::<Read>(&self.call, frame).is_ok()
    }

    /// The browser is asked only if the last look does not tell.
    pub(crate) async fn title(&self, top: &Permitted<Read>) -> String {
        let (url, seen) =
            (&top.frame().url, self.title_seen.take().filter(|(frame, _)| frame.document == top.frame().document));
        let known = self.tab.untitled.borrow().clone().filter(|place| place.url == *url);
        match (seen.map(|(_, title)| title), known) {
            (Some(title), _) if !title.is_empty() => title,
            (Some(_), Some(place)) => place.title,
            (seen, _) => {
                let title = self.driver().title(top).await;
                self.tab.untitled.replace(seen.map(|_| Place { title: title.clone(), url: url.clone() }));
                title
            }
        }
    }

    /// With `only_new`, the title and address are left out when the agent has heard them.
    pub(crate) async fn heading(&self, only_new: bool) -> TabHeading {
        let mut place = None;
        if let Ok(top) = self.top().and_then(|top| self.readable(&top)) {
            place = Some(Place { title: self.title(&top).await, url: top.frame().url.clone() });
        }
        let heard = self.tab.place.replace(place.clone());
        TabHeading { id: self.tab.id, place: place.filter(|place| !only_new || Some(place) != heard.as_ref()) }
    }

    pub(crate) fn open_dialog(&self) -> Option<OpenDialog> {
        let PendingDialog { source, dialog, .. } = self.tab.journal.read().dialog.clone()?;
        let message = if self.may_read(&source) { dialog.message } else { "(from a site without permission)".into() };
        Some(OpenDialog { message, ..dialog })
    }

    /// Everything since the last report.
    pub(crate) async fn untold(&self) -> Vec<Part> {
        if std::mem::take(&mut self.tab.journal.edit().recent.is_download_announced) {
            self.wait_for(DOWNLOAD_NOTICE, |state| state.recent.has_download_update()).await;
        }
        let untold = std::mem::take(&mut self.tab.journal.edit().untold);
        let mut events: Vec<Event> = Vec::new();
        if let Some(top) = untold.moved.filter(|top| self.may_read(top) && !top.failed) {
            events.push(Event::Navigated { status: self.status_of(&top), url: top.url });
        }
        events.extend(untold.refusals.into_iter().take(LISTED_COMPLAINTS).map(Event::LoadRefused));
        events.extend(untold.popups.into_iter().map(|(tab, url)| {
            let seen = Url::parse(&url).is_ok_and(|url| self.gate.may_see(&url));
            Event::NewTab { tab, url: seen.then_some(url) }
        }));
        for started in &untold.downloads {
            events.extend(self.download_state(started).await.map(Event::Download));
        }
        let requests = untold.failed_requests.iter().filter(|request| self.may_read(&request.source));
        events.extend(requests.take(LISTED_COMPLAINTS).map(|it| Event::RequestFailed(self.shown_request(it))));
        let errors = untold.console_errors.iter().filter(|(source, _)| self.may_read(source));
        events.extend(errors.take(LISTED_COMPLAINTS).map(|(source, text)| {
            Event::ConsoleError(self.gate.hider_for([source]).log(without_stack(text)).into_owned())
        }));
        events.extend(self.open_dialog().map(Event::Dialog));
        let printing = untold.print_requested.then(|| Part::Note(PRINT_REQUESTED.to_owned()));
        let other_program = untold.other_program.filter(|(source, _)| self.may_read(source)).map(|(_, url)| {
            let url = quoted(&shortened(&self.hider().log(&url), SHOWN_ADDRESS_CHARS));
            Part::Note(format!("The page asked for {url}, which only another program opens. It was not opened."))
        });
        let unclear =
            untold.downloads.iter().any(|it| it.id.is_none()).then(|| Part::Note(UNCLEAR_DOWNLOAD.to_owned()));
        printing.into_iter().chain(other_program).chain(unclear).chain(events.into_iter().map(Part::Event)).collect()
    }

    pub(crate) fn shown_request(&self, request: &LoggedRequest) -> NetworkEntry {
        let mut entry = request.entry.clone();
        // Where a blocked site sends a request is that site's answer, and may name the person.
        if self.redirects_before(request).iter().any(|url| self.gate.refuses_load(url).is_some()) {
            let origin = Url::parse(&entry.url).map(|url| url.origin().ascii_serialization());
            entry.url = origin.unwrap_or_default() + "/…";
        }
        self.gate.hider_for([&request.source]).network_entry(&mut entry);
        entry
    }

    /// The addresses that sent a request on to where it went.
    pub(crate) fn redirects_before(&self, request: &LoggedRequest) -> Vec<Url> {
        let state = self.tab.journal.read();
        let earlier = state.logs.requests.iter().take_while(|hop| hop.entry.id < request.entry.id);
        let hops = earlier.filter(|hop| matches!(hop.entry.status, Some(300..400)) && hop.id == request.id);
        hops.filter_map(|hop| Url::parse(&hop.entry.url).ok()).collect()
    }

    fn status_of(&self, top: &Frame) -> Option<u32> {
        self.request_for(top)?.status
    }

    /// The request that brought the top frame's document, or failed to.
    pub(crate) fn request_for(&self, top: &Frame) -> Option<NetworkEntry> {
        let address = top.url.split('#').next();
        let state = self.tab.journal.read();
        let mut entries = state.logs.requests.iter().rev().map(|request| &request.entry);
        entries.find(|entry| entry.kind == "document" && Some(entry.url.as_str()) == address).cloned()
    }

    pub(crate) async fn download_state(&self, started: &StartedDownload) -> Option<Download> {
        let passes: Option<Vec<_>> = started.sources.iter().map(|it| self.gate.check(&self.call, it).ok()).collect();
        let (id, Some(pass)) = (started.id?, passes.and_then(|mut passes| passes.pop())) else {
            let (name, url) = ("(from a site without permission)".into(), String::new());
            return Some(Download { name, url, state: DownloadState::InProgress, path: None, bytes: 0 });
        };
        Some(self.driver().downloads().find(&pass, id).await?.download)
    }
}

fn without_stack(error: &str) -> &str {
    error.split("\n    at ").next().unwrap_or(error)
}
