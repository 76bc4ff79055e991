//! Reading a list page by page, in a batch that repeats. A read waits until the page has turned, and gives each row once.

mod collector;
mod sheet;
#[cfg(test)]
mod tests;
mod turn;

use std::{cell::RefCell, time::Duration};

pub(crate) use collector::{Collector, Ending, Verdict};
use sheet::Sheet;
use tabreins_conversion::{ContentKind, Converted, FirstRows};
use tabreins_protocol::{
    ErrorCode,
    outcome::NetworkEntry,
    quote::{one_line, shortened},
};
use turn::TurnWatch;

use crate::{
    Result,
    gate::Read,
    page::CANCELLED,
    reading::{PageText, Reader, ToRead, incomplete},
};

const PAUSE: Duration = Duration::from_millis(120);
/// Kept back from the deadline, so that the error can say what was waited for.
const LAST_LOOK: Duration = Duration::from_millis(700);
const ADDRESS_CHARS: usize = 200;

impl Reader<'_> {
    /// This round's content, less what earlier rounds gave. `None` if the page has nothing to add.
    pub(crate) async fn collect(&self, collector: &RefCell<Collector>, order: ToRead<'_>) -> Result<Option<Converted>> {
        let clock = self.call.clock();
        let (started, allowed) = (clock.now(), self.call.remaining().saturating_sub(LAST_LOOK));
        let mut watch = TurnWatch::new(allowed);
        let (sheet, converted) = loop {
            self.finish_loading().await?;
            self.admit::<Read>(&self.top()?).await?;
            // Asked first: if nothing was under way, then the reading is of the finished page.
            let mut unfinished = self.unfinished().await;
            let reading = self.reading(order);
            // A ref does not come back with the next document.
            let by_ref = order.target.is_some_and(|target| target.first_ref().is_some());
            let reading = if by_ref { reading.await.map(Some) } else { self.unless_leaving(reading).await };
            let (sheet, converted) = match reading {
                Ok(Some(PageText { converted, listing, .. })) => {
                    (Sheet::new(&converted, listing, self.top()?.url), Some(converted))
                }
                Ok(None) => {
                    unfinished.requests = true;
                    (Sheet::default(), None)
                }
                Err(error) if matches!(error.code, ErrorCode::NotFound | ErrorCode::NotVisible) => {
                    let listing = self.look_for_reading().await.map(|look| look.tree().listing(&[]));
                    let is_coming = unfinished.any() || listing.as_ref().is_ok_and(|it| it.loading_signs > 0);
                    if collector.borrow().is_unused()
                        && !is_coming
                        && watch.is_calm_for(self.patience(&error).min(watch.patience / 2))
                    {
                        return Err(error);
                    }
                    (Sheet { listing: listing.unwrap_or_default(), address: self.top()?.url, ..Sheet::default() }, None)
                }
                Err(error) => return Err(error),
            };
            watch.note(clock.now() - started, &sheet, unfinished);
            watch.failed_request = self.failed_request(collector.borrow().after_request);
            let has_nothing_yet = converted.is_none() && collector.borrow().is_unused();
            if !has_nothing_yet && collector.borrow().has_turned(&sheet, &watch) {
                break (sheet, converted);
            }
            if self.call.remaining() <= LAST_LOOK {
                let why = watch.why_unready();
                return Err(ErrorCode::Timeout.with(format!("{why}, so it was not read. `timeout_ms` allows longer.")));
            }
            clock.sleep(PAUSE).await;
        };
        // Further rounds may bring a grid's other rows, but not its other columns.
        let mut grids = converted.iter().flat_map(|it| &it.partial_grids).filter(|_| order.for_file);
        if let Some(grid) = grids.find(|grid| grid.columns.is_some() || !sheet.is_table) {
            return Err(incomplete(grid));
        }
        let mut collector = collector.borrow_mut();
        collector.after_request = Some(self.tab.journal.read().logs.last_number());
        let is_table = sheet.is_table;
        collector.has_read_table |= converted.as_ref().is_some_and(|it| it.kind != ContentKind::Cards);
        let Some((text, mut converted)) = collector.take(sheet, &watch)?.zip(converted) else { return Ok(None) };
        if order.for_file {
            converted.text = text;
            // The collector has decided what the header is, and the file must not take a row for one.
            if is_table && collector.pages_read() > 1 && !converted.first_rows.as_ref().is_some_and(|it| it.are_header)
            {
                converted.first_rows = Some(FirstRows { text: String::new(), are_header: false });
            }
        }
        Ok(Some(converted))
    }

    /// A request for data that has failed since the last page was read.
    pub(crate) fn failed_request(&self, after: Option<u32>) -> Option<String> {
        let after = after?;
        let cause = |entry: &NetworkEntry| {
            let broke = entry.failure.clone().filter(|it| it != CANCELLED && !it.contains("BLOCKED_BY_CLIENT"));
            entry.status.filter(|status| *status >= 400).map(|status| format!("HTTP {status}")).or(broke)
        };
        let state = self.tab.journal.read();
        let since = state.logs.requests.iter().rev().take_while(|request| request.entry.id > after);
        let for_data = since.filter(|request| matches!(&*request.entry.kind, "fetch" | "xhr" | "document"));
        for_data.filter(|request| self.may_read(&request.source)).find_map(|request| {
            let address = request.entry.url.split(['?', '#']).next().unwrap_or_default();
            cause(&request.entry).map(|cause| format!("{} ({cause})", one_line(&shortened(address, ADDRESS_CHARS))))
        })
    }
}
