//! An action under the guards that trust no label: what they ask and set up before its input, and what they ask about
//! the requests that they stopped.

use futures::future::join_all;
use tabreins_protocol::{
    ErrorCode, Level, Part, Request, SitePattern, ToolArgs,
    guards::{GuardQuestion, HeldWrite, Way},
};
use url::Url;

use super::{Action, awake};
use crate::{
    Result,
    clock::unless,
    driver::{NewTabLimits, cannot_hold_writes},
    frame::Frame,
    page::journal::Sent,
    probe::LeadsTo,
    view::Element,
};

/// How many refused requests one result names or asks about.
const MOST_NAMED: usize = 5;

/// What a call would give to the site that it works on.
fn carried_by(args: &ToolArgs) -> Option<(Way, String)> {
    Some(match args {
        ToolArgs::Fill(it) => (Way::Type, Vec::from_iter(it.fields.iter().map(|it| it.value.as_str())).join("\n")),
        ToolArgs::Keyboard(it) => (Way::Type, it.keys.as_ref().map(ToString::to_string).or(it.text.clone())?),
        ToolArgs::Dialog(it) => (Way::Type, it.text.clone()?),
        ToolArgs::Upload(it) => (Way::Upload, it.paths.join("\n")),
        ToolArgs::Evaluate(it) => (Way::Script, it.script.clone()),
        ToolArgs::PageTool(it) => (Way::Type, serde_json::json!(it.args).to_string()),
        ToolArgs::Mock(it) if !it.clear => {
            (Way::Script, serde_json::json!([it.headers, it.body.as_ref().map(|it| &it.0)]).to_string())
        }
        ToolArgs::Storage(it) => match (&it.value, &it.path) {
            (Some(value), _) => (Way::Type, format!("{}={}", it.name.as_deref()?, value.0)),
            (None, path) => (Way::Upload, path.clone()?),
        },
        _ => return None,
    })
}

impl Action {
    /// Comes before the tool runs.
    pub(crate) fn expect(&self, request: &Request) {
        let mut progress = self.progress.borrow_mut();
        progress.only_reads = !request.traits().acts;
        progress.carried = self.gate.has_sensitive_sites().then(|| carried_by(&request.args)).flatten();
        drop(progress);
        self.tab.stopped_load.take();
        self.tell_refused(&self.tab.writes.take_refused());
    }

    /// Comes before any input to the frame.
    pub(super) async fn guard_requests(&self, frame: &Frame, level: Level) -> Result<()> {
        if level == Level::Read || self.progress.borrow().only_reads {
            return Ok(());
        }
        let (holds, is_marked) = (self.holds_writes(), self.gate.is_marked());
        if holds && self.driver().is_synthetic() {
            return Err(cannot_hold_writes());
        }
        let carried = if is_marked { self.progress.borrow().carried.clone() } else { None };
        if let Some((way, text)) = carried {
            self.gate.approve_input(&self.call, frame, way, &text).await?;
        }
        self.tab.journal.edit().note_sent(if level == Level::Full { Sent::Script } else { Sent::Input });
        if holds {
            self.tab.writes.begin();
        }
        if (holds || is_marked) && !self.progress.borrow().guards_are_set {
            self.set_guards().await?;
        }
        Ok(())
    }

    /// A new tab's first request leaves before any driver can see it, so it is asked about before the click. So is a
    /// link to another site, which then needs no second click.
    pub(super) async fn approve_lead(&self, element: &Element) -> Result<()> {
        if !self.holds_writes() && !self.gate.is_marked() {
            return Ok(());
        }
        let Some(lead) = self.ask_in(&element.frame, LeadsTo { node: element.node }).await? else { return Ok(()) };
        let Ok(url) = Url::parse(&lead.url) else { return Ok(()) };
        if self.gate.refuses_load(&url).is_some() {
            return Ok(());
        }
        self.gate.approve_load(&self.call, &url).await?;
        if let Some(write) = self.gate.held_write("POST", &url).filter(|_| lead.posts && self.holds_writes()) {
            self.gate.approve_write(&self.call, &write).await?;
        }
        self.set_guards().await
    }

    fn holds_writes(&self) -> bool {
        self.gate.holds_writes() || self.tab.writes.has_begun()
    }

    async fn set_guards(&self) -> Result<()> {
        awake::wake(self).await?;
        let host_of = |frame: &Frame| Some(Url::parse(&frame.origin).ok()?.host_str()?.to_owned());
        let limits = NewTabLimits {
            session: Some(self.gate.id().to_owned()),
            openers: self.frames().iter().filter_map(host_of).collect(),
            only: self.gate.sites_within_reach(),
            writes: self.holds_writes().then(|| self.tab.writes.approved()),
        };
        self.driver().limit_new_tabs(limits).await?;
        self.progress.borrow_mut().guards_are_set = true;
        Ok(())
    }

    /// Asks about a load that was stopped on its way to another site. Gives `None` if there was none.
    pub(crate) async fn approve_stopped_load(&self) -> Option<Result<()>> {
        let url = self.tab.stopped_load.take()?;
        let refusal = self.gate.refuses_carrying(&url);
        self.tab.journal.edit().untold.refusals.retain(|told| Some(told) != refusal.as_ref());
        Some(self.unless_cancelled(self.gate.approve_load(&self.call, &url)).await)
    }

    /// An action whose request was stopped has not done its job, whatever the page shows.
    pub(crate) async fn answer_for_requests(&self) -> Result<()> {
        let mut refused = self.tab.writes.take_refused();
        if !self.call.has_sent_input() {
            self.tell_refused(&refused);
            return Ok(());
        }
        // Otherwise a page's analytics would be a question at every click.
        let page = self.top().ok().and_then(|top| SitePattern::origin_of(&top.origin.parse().ok()?));
        let is_settled =
            |write: &mut HeldWrite| Some(&write.site) != page.as_ref() && self.tab.writes.was_denied(write);
        self.tell_refused(&Vec::from_iter(refused.extract_if(.., is_settled)));
        refused.truncate(MOST_NAMED);

        let load = self.approve_stopped_load().await.transpose()?;
        let approve = async |write: &HeldWrite| {
            let verdict = self.unless_cancelled(self.gate.approve_write(&self.call, write)).await;
            if verdict.as_ref().is_err_and(|error| error.code == ErrorCode::Denied) {
                self.tab.writes.note_denied(write);
            }
            verdict
        };
        let verdicts = join_all(refused.iter().map(approve)).await;
        let approved = refused.iter().zip(&verdicts).filter(|(_, verdict)| verdict.is_ok());
        let approved =
            approved.map(|(write, _)| subject_of(write)).chain(load.map(|()| "a load of another site".into()));
        let approved = Vec::from_iter(approved).join(" and ");
        if approved.is_empty() {
            return verdicts.into_iter().collect();
        }
        // The repeat is the same action, so a yes to it as a risky one still stands.
        self.keep_approval();
        Err(ErrorCode::NeedsApproval
            .with(format!("{approved} was stopped, so the action has not taken effect."))
            .and("The person has now approved it: repeat the action."))
    }

    fn tell_refused(&self, refused: &[HeldWrite]) {
        for write in refused.iter().take(MOST_NAMED) {
            self.tab.ask_later_about(write);
            self.say(Part::Note(format!("Stopped {}: it needs the person's approval.", subject_of(write))));
        }
    }

    /// A question keeps the call's deadline itself.
    async fn unless_cancelled(&self, asking: impl Future<Output = Result<()>>) -> Result<()> {
        unless(asking, self.call.cancelled()).await.map_or_else(|verdict| verdict, Err)
    }
}

fn subject_of(write: &HeldWrite) -> String {
    GuardQuestion::Write(write.clone()).subject()
}
