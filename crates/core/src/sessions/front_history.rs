//! What the person had in front, so that it can be put back when a popup takes its place.

use std::{collections::HashMap, time::Duration};

use tabreins_protocol::TabId;

use crate::browser::WindowId;

const REMEMBERED: usize = 8;
/// A popup's own coming to the front is reported within this time of its opening.
const POPUP_ENTRANCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct FrontHistory {
    /// The latest comes last, here and in `windows`.
    tabs: HashMap<WindowId, Vec<TabId>>,
    windows: Vec<WindowId>,
    focused_at: Duration,
    popups: Vec<(TabId, Duration)>,
}

impl FrontHistory {
    pub fn activated(&mut self, window: WindowId, tab: TabId) {
        bring_forward(self.tabs.entry(window).or_default(), tab);
    }

    pub fn focused(&mut self, window: WindowId, now: Duration) {
        if self.windows.last() != Some(&window) {
            self.focused_at = now;
        }
        bring_forward(&mut self.windows, window);
    }

    pub fn closed(&mut self, tab: TabId) {
        self.tabs.retain(|_, tabs| {
            tabs.retain(|open| *open != tab);
            !tabs.is_empty()
        });
    }

    pub fn popped_up(&mut self, tab: TabId, now: Duration) {
        self.popups.retain(|(_, at)| now.saturating_sub(*at) < POPUP_ENTRANCE);
        self.popups.push((tab, now));
    }

    pub fn is_entering(&self, tab: TabId, now: Duration) -> bool {
        self.popups.iter().any(|(popup, at)| *popup == tab && now.saturating_sub(*at) < POPUP_ENTRANCE)
    }

    pub fn is_in_front(&self, tab: TabId) -> bool {
        self.tabs.values().any(|tabs| tabs.last() == Some(&tab))
    }

    /// Whether `tab` was in front in its window before `popup` opened.
    pub fn was_in_front(&self, tab: TabId, popup: TabId) -> bool {
        self.tabs.values().any(|tabs| tabs.iter().rev().find(|other| **other != popup) == Some(&tab))
    }

    /// What was in front in `window` before any popup that has just opened.
    pub fn tab_behind_popups(&self, window: WindowId, now: Duration) -> Option<TabId> {
        self.tabs.get(&window)?.iter().rev().copied().find(|tab| !self.is_entering(*tab, now))
    }

    /// The window that the person was in before a popup opened in `window`, unless that is where they were.
    pub fn window_behind(&self, window: WindowId, now: Duration) -> Option<WindowId> {
        let settled = self.windows.last() == Some(&window) && now.saturating_sub(self.focused_at) >= POPUP_ENTRANCE;
        self.windows.iter().rev().copied().find(|other| *other != window && !settled)
    }
}

fn bring_forward<T: PartialEq>(order: &mut Vec<T>, item: T) {
    order.retain(|other| *other != item);
    order.push(item);
    if order.len() > REMEMBERED {
        order.remove(0);
    }
}
