//! What a call is like. Each tool says so once, beside its declaration, and everything else asks here.

use std::time::Duration;

use crate::{Target, limits};

#[derive(Clone, Debug, Default)]
pub struct Traits<'a> {
    /// It may leave the page otherwise than it found it.
    pub changes_page: bool,
    /// It may make a list show other rows.
    pub turns_page: bool,
    /// It may leave input in the tab that nobody has submitted.
    pub types: bool,
    /// It is not run if it was waiting behind a call that the person denied.
    pub acts: bool,
    /// A flow repeats it.
    pub is_recorded: bool,
    pub needs: Needs,
    pub in_dialog: InDialog,
    pub shows: Shows,
    /// Its result names the tab's title and address even if the agent has heard them.
    pub names_place: bool,
    /// It leaves the tab to the person.
    pub hands_over: bool,
    /// Its work may keep the page from answering for long, which then does not count as stuck.
    pub keeps_page_busy: bool,
    /// How long it may take, unless it says otherwise.
    pub time: Duration,
    /// A time that it was asked to spend, on top of that.
    pub pause: Duration,
    pub targets: Vec<&'a Target>,
    pub cursor: Option<&'a str>,
    /// The files that the agent's process must send along.
    pub uploads: &'a [String],
    /// Where its result is written.
    pub save: Option<&'a str>,
    /// That file is a download, which brings a name of its own.
    pub is_download: bool,
    pub appends: bool,
}

/// What must be so before the tool runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Needs {
    /// A tab whose page answers and may be read.
    #[default]
    ReadablePage,
    /// A tab whose page answers, on whichever site.
    LivePage,
    /// A tab, even one that is stuck, crashed or discarded.
    Tab,
    Session,
}

/// What becomes of the call while a dialog freezes its page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InDialog {
    #[default]
    Refused,
    Answers,
    Works,
}

/// What follows the tool's own output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shows {
    #[default]
    Nothing,
    Changes,
    FirstSnapshot,
}

impl<'a> Traits<'a> {
    /// Of a tool that leaves no trace.
    pub(super) fn looking() -> Self {
        Self { time: limits::CALL_TIME, ..Self::default() }
    }

    /// Of one that gives what the page shows.
    pub(super) fn reading() -> Self {
        Self { names_place: true, ..Self::looking() }
    }

    pub(super) fn changing() -> Self {
        Self { changes_page: true, acts: true, is_recorded: true, ..Self::looking() }
    }

    /// Of one that sends input as a person would.
    pub(super) fn input() -> Self {
        Self { turns_page: true, shows: Shows::Changes, time: limits::ACTION_TIME, ..Self::changing() }
    }

    pub(super) fn on_session() -> Self {
        Self { needs: Needs::Session, ..Self::looking() }
    }

    pub(super) fn on(self, targets: impl IntoIterator<Item = &'a Target>) -> Self {
        Self { targets: targets.into_iter().collect(), ..self }
    }

    /// A file is a trace, so a flow repeats the call that makes one.
    pub(super) fn saving(self, path: &'a Option<String>) -> Self {
        Self { save: path.as_deref(), is_recorded: self.is_recorded || path.is_some(), ..self }
    }

    pub(super) fn downloading(self, path: &'a Option<String>) -> Self {
        if path.is_none() { self } else { Self { is_download: true, time: limits::CALL_TIME, ..self.saving(path) } }
    }
}
