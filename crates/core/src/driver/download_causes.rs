//! Which tab's request a download came of.
//!
//! The browser gives a download an address and a time, but no tab. It makes one just after the answer to a request,
//! and requests have tabs. So a download is a request's only if no other, in any tab, could have led to it.

use std::{collections::VecDeque, time::Duration};

use tabreins_protocol::TabId;

use super::Shown;
use crate::{
    browser::{DownloadId, StartedDownload},
    frame::Frame,
};

const KEPT_LOADS: usize = 500;
/// How long after its end a request may still become a download, in a very busy browser.
const LATEST_START: Duration = Duration::from_secs(10);
/// The browser's parts round their times differently.
const ROUNDING: Duration = Duration::from_millis(3);

/// One frame's request or navigation, as an event of the browser names it.
#[derive(Clone, Default)]
pub struct LoadStep {
    /// `None` for a navigation, which a service worker may answer with no request to be seen.
    pub request: Option<String>,
    pub tab: i32,
    pub frame: i64,
    pub url: String,
    pub at: Duration,
}

struct Load {
    began: LoadStep,
    facts: Shown,
    /// From when a download can come of it.
    answered_at: Option<Duration>,
    ended_at: Option<Duration>,
    is_shown: bool,
    /// How many downloads may be this load's or another's.
    doubts: usize,
}

impl Load {
    fn is_in_frame_of(&self, step: &LoadStep) -> bool {
        (self.began.tab, self.began.frame) == (step.tab, step.frame)
    }

    fn is_at(&self, url: &str) -> bool {
        self.facts.addresses.last().is_some_and(|last| last == without_fragment(url))
    }

    fn is_over(&self, now: Duration) -> bool {
        !self.is_shown && self.ended_at.is_some_and(|end| end + LATEST_START < now)
    }
}

pub fn without_fragment(url: &str) -> &str {
    url.split('#').next().unwrap_or_default()
}

#[derive(Default)]
pub struct DownloadCauses(VecDeque<Load>);

impl DownloadCauses {
    fn add(&mut self, step: LoadStep) -> &mut Load {
        self.0.retain(|load| !load.is_over(step.at));
        if self.0.len() == KEPT_LOADS {
            self.0.pop_front();
        }
        let facts = Shown { addresses: vec![without_fragment(&step.url).into()], ..Shown::default() };
        let answered_at = step.request.is_none().then_some(step.at);
        self.0.push_back(Load { began: step, facts, answered_at, ended_at: None, is_shown: false, doubts: 0 });
        let last = self.0.len() - 1;
        &mut self.0[last]
    }

    /// Chromium tells of a new tab's navigation late, after its request.
    pub fn navigating(&mut self, step: LoadStep) {
        self.ended(&step);
        let is_its_request = |load: &Load| {
            let is_same_start = without_fragment(&load.began.url) == without_fragment(&step.url);
            load.is_in_frame_of(&step) && is_same_start && load.began.at + ROUNDING >= step.at
        };
        if !self.0.iter().any(is_its_request) {
            self.add(step);
        }
    }

    /// Also for each redirect. A request says more than its navigation, and takes its place.
    pub fn requested(&mut self, step: LoadStep) {
        let is_open_navigation = |load: &Load| load.began.request.is_none() && load.ended_at.is_none();
        self.0.retain(|load| !(is_open_navigation(load) && load.is_in_frame_of(&step) && load.is_at(&step.url)));
        match self.0.iter_mut().find(|load| load.began.request == step.request) {
            Some(load) => load.facts.addresses.push(without_fragment(&step.url).into()),
            None => drop(self.add(step)),
        }
    }

    /// With a page or a file, and not with a redirect.
    pub fn answered(&mut self, step: LoadStep, is_pdf: bool, was_posted: bool) {
        let at = step.at;
        let load = match self.0.iter().position(|load| load.began.request == step.request) {
            Some(known) => &mut self.0[known],
            // It began before anybody listened, so before any action.
            None => self.add(LoadStep { at: Duration::ZERO, ..step }),
        };
        (load.answered_at, load.facts.is_pdf, load.facts.was_posted) = (Some(at), is_pdf, was_posted);
    }

    pub fn ended(&mut self, step: &LoadStep) {
        let is_meant =
            |load: &Load| load.began.request == step.request && (step.request.is_some() || load.is_in_frame_of(step));
        self.0.retain(|load| load.answered_at.is_some() || !is_meant(load));
        for load in self.0.iter_mut().filter(|load| is_meant(load)) {
            load.ended_at.get_or_insert(step.at);
        }
    }

    /// What has become a document is no download.
    pub fn committed(&mut self, step: &LoadStep) {
        let is_open_navigation = |load: &Load| load.began.request.is_none() && load.ended_at.is_none();
        self.0.retain(|load| !(load.is_in_frame_of(step) && (load.is_shown || is_open_navigation(load))));
        let is_meant = |load: &Load| load.is_in_frame_of(step) && load.answered_at.is_some() && load.is_at(&step.url);
        match self.0.iter().rposition(is_meant) {
            Some(top) if step.frame == 0 => self.0[top].is_shown = true,
            Some(inner) => drop(self.0.remove(inner)),
            None => {}
        }
    }

    pub fn shown_in(&self, tab: TabId, url: &str) -> Shown {
        let known = self.0.iter().find(|load| load.is_shown && load.began.tab == tab.0 && load.is_at(url));
        let unknown = || Shown { addresses: vec![without_fragment(url).into()], ..Shown::default() };
        known.map_or_else(unknown, |load| load.facts.clone())
    }

    /// Each tab that may have caused a download, which went from the `first` address to the `last`.
    /// It is given the download's id only if it is the only one.
    pub fn settle(&mut self, id: DownloadId, [first, last]: [&str; 2], at: Duration) -> Vec<(TabId, StartedDownload)> {
        let could_be = |load: &Load| {
            let is_in_time = load.answered_at.is_some_and(|answered| answered <= at + ROUNDING) && !load.is_over(at);
            is_in_time && !load.is_shown && load.is_at(if load.began.request.is_some() { last } else { first })
        };
        let count = self.0.iter().filter(|load| could_be(load)).count();
        let mut causes = Vec::new();
        for load in self.0.iter_mut().filter(|load| could_be(load)) {
            load.doubts += 1;
            let tab = TabId(load.began.tab);
            let between = load.facts.addresses.iter().map(String::as_str);
            let mut addresses: Vec<_> = [first].into_iter().chain(between).chain([last]).collect();
            addresses.dedup();
            let sources = addresses.into_iter().map(|url| Frame::of_file(tab, url)).collect();
            causes.push((tab, StartedDownload { id: (count == 1).then_some(id), sources, asked_at: load.began.at }));
        }
        // As many downloads as loads: each has had its own, whichever that was.
        if self.0.iter().filter(|load| could_be(load)).all(|load| load.doubts >= count) {
            self.0.retain(|load| !could_be(load));
        }
        causes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "https://shop.test/export";

    fn step(tab: i32, url: &str, ms: u64) -> LoadStep {
        LoadStep { request: Some(tab.to_string()), tab, frame: 0, url: url.into(), at: Duration::from_millis(ms) }
    }

    fn both_asking() -> DownloadCauses {
        let mut causes = DownloadCauses::default();
        [1, 2].into_iter().for_each(|tab| causes.requested(step(tab, FILE, 0)));
        causes
    }

    /// The tabs that hear of a download, and whether each may have it.
    fn told(causes: &mut DownloadCauses, ms: u64) -> Vec<(i32, bool)> {
        let told = causes.settle(DownloadId(7), [FILE, FILE], Duration::from_millis(ms));
        told.into_iter().map(|(tab, started)| (tab.0, started.id.is_some())).collect()
    }

    #[test]
    fn a_download_goes_to_the_request_that_was_answered() {
        let mut causes = both_asking();
        causes.answered(step(2, FILE, 100), false, false);
        causes.navigating(LoadStep { request: None, ..step(2, FILE, 0) });
        assert_eq!(told(&mut causes, 105), [(2, true)]);
        causes.answered(step(1, FILE, 120), false, false);
        assert_eq!(told(&mut causes, 125), [(1, true)]);
        assert_eq!(told(&mut causes, 130), []);
    }

    #[test]
    fn answers_that_come_together_give_nobody_a_file_and_spoil_no_later_one() {
        let mut causes = both_asking();
        [1, 2].into_iter().for_each(|tab| causes.answered(step(tab, FILE, 100), false, false));
        assert_eq!(told(&mut causes, 105), [(1, false), (2, false)]);
        assert_eq!(told(&mut causes, 106), [(1, false), (2, false)]);
        causes.answered(step(3, FILE, 200), false, false);
        assert_eq!(told(&mut causes, 205), [(3, true)]);
    }

    #[test]
    fn a_navigation_without_a_request_casts_doubt_and_a_shown_page_does_not() {
        let mut causes = both_asking();
        [1, 2].into_iter().for_each(|tab| causes.answered(step(tab, FILE, 100), false, false));
        causes.committed(&step(2, FILE, 101));
        causes.navigating(LoadStep { request: None, ..step(3, FILE, 50) });
        assert_eq!(told(&mut causes, 105), [(1, false), (3, false)]);
    }
}
