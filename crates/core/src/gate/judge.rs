//! Whether this session may do this, on this site, now.

use tabreins_protocol::{ErrorCode, Level, SitePattern, ToolError, screens::Topic};
use url::Url;

use super::{
    Access, Destination, Gate, Permitted, SessionGate,
    address::{self, Owner},
    browser_run::covers,
};
use crate::{Call, Result, frame::Frame, sessions::SessionId};

pub const THEIR_DECISION: &str = "This was the person's decision: do not look for another way. Tell them, and go on \
                                  only if they ask you to.";

impl Gate {
    /// `Ok(false)` means that only the person can say.
    pub(super) fn grants(&self, session: &str, site: &SitePattern, level: Level) -> Result<bool> {
        let by_rule = self.rulebook.borrow().grants(site, level)? && !SessionId::is_remote(session);
        if let Some(flags) = &self.launch {
            return flags.check(site).map(|()| true);
        }
        let run = self.run.borrow();
        let Some(state) = run.sessions.get(session) else { return Ok(by_rule) };
        let mut shares = run.shares.iter().filter(|share| share.session.as_deref() == Some(session));
        let is_shared = level == Level::Read && shares.any(|share| share.site.includes(site));
        if by_rule || is_shared || state.grants.iter().any(|grant| covers(grant, site, level)) {
            return Ok(true);
        }
        if state.denials.iter().any(|denial| denial.level <= level && denial.site.includes(site)) {
            return Err(ErrorCode::Denied
                .with(format!("the person denied {level} access to {site}."))
                .and(THEIR_DECISION));
        }
        Ok(false)
    }
}

impl SessionGate {
    /// Never prompts.
    pub fn check<L: Access>(&self, call: &Call, frame: &Frame) -> Result<Permitted<L>> {
        if let Some(site) = self.site_to_judge(address::of_frame(frame)?, L::LEVEL)? {
            if frame.parent.is_none() {
                self.note_site(call, &site);
            }
            if !self.permits(call, &site, L::LEVEL)? {
                let message = format!("the person has not given {} access to {site}.", L::LEVEL);
                return Err(ErrorCode::NeedsApproval.with(message).and("`tabs request` with `sites` asks them."));
            }
            self.gate.can_hide_on(&site)?;
            self.note_read(&site);
        }
        Ok(Permitted::new(frame))
    }

    /// Asks the person if nothing has been decided yet.
    pub async fn admit<L: Access>(&self, call: &Call, frame: &Frame) -> Result<Permitted<L>> {
        if let Some(site) = self.obtain(call, address::of_frame(frame)?, L::LEVEL).await? {
            self.note_read(&site);
        }
        Ok(Permitted::new(frame))
    }

    /// Asks the person if nothing has been decided yet.
    pub async fn destination(&self, call: &Call, url: &Url) -> Result<Destination> {
        let (owner, mut shown) = (address::of_destination(url)?, url.clone());
        shown.set_password(None).unwrap_or_default();
        call.set_address(Some(shown.as_str()));
        let obtained = self.obtain(call, owner, Level::Read).await;
        call.set_address(None);
        obtained?;
        self.hide_password_in(url).await?;
        self.approve_load(call, url).await?;
        Ok(Destination::new(url))
    }

    /// Leave to tell of an address, without loading it. Asks the person if nothing has been decided yet.
    pub async fn admit_address(&self, call: &Call, url: &Url) -> Result<()> {
        if let Some(site) = self.obtain(call, address::of_destination(url)?, Level::Read).await? {
            self.note_read(&site);
        }
        self.hide_password_in(url).await
    }

    /// Why a document must not even be requested. A site that is merely undecided may load, and stays unreadable.
    pub fn refuses_load(&self, url: &Url) -> Option<ToolError> {
        match SitePattern::origin_of(url) {
            Some(site) => self.grants(&site, Level::Read).err(),
            // No rule can name such a host, so none could block it.
            None if matches!(url.scheme(), "http" | "https") => address::of_destination(url).err(),
            None => None,
        }
    }

    /// False when neither [`Self::refuses_load`] nor [`Self::refuses_carrying`] would refuse anything.
    pub fn has_refusals(&self) -> bool {
        let has_denials = self.gate.run.borrow().sessions.get(&self.id).is_some_and(|it| !it.denials.is_empty());
        let has_flags = !self.limits.is_empty() || self.gate.launch.as_ref().is_some_and(|flags| !flags.is_empty());
        has_denials || has_flags || self.gate.rulebook.borrow().can_refuse() || self.has_sensitive_sites()
    }

    /// Whether a title or an address from there may appear in a result.
    pub fn may_see(&self, url: &Url) -> bool {
        match address::of_destination(url) {
            Ok(Owner::Site(site)) => {
                let is_granted =
                    self.grants(&site, Level::Read).is_ok_and(|it| it || self.holds_once(&site, Level::Read));
                (is_granted && self.gate.can_hide_on(&site).is_ok()).then(|| self.note_read(&site)).is_some()
            }
            Ok(Owner::Nobody) => true,
            Err(_) => false,
        }
    }

    pub(super) fn grants(&self, site: &SitePattern, level: Level) -> Result<bool> {
        self.limits.check(site)?;
        // A script there would outlive the agent's hold on its tab, and then have the app's view of every tab.
        if level == Level::Full && self.web_app.is_none() && self.gate.web_apps().iter().any(|app| app.includes(site)) {
            let cause =
                format!("{site} may read every tab through the page bridge, so no agent gets full control there.");
            return Err(ErrorCode::Blocked.with(cause).and("The user can remove it from the web apps in the options."));
        }
        let was_granted = self.former_grants.iter().any(|grant| covers(grant, site, level));
        let is_followed = self.follows_person && level == Level::Read;
        Ok(self.gate.grants(&self.id, site, level)? | self.web_app_grants(level)? | was_granted | is_followed)
    }

    pub(super) fn holds_once(&self, site: &SitePattern, level: Level) -> bool {
        let run = self.gate.run.borrow();
        run.sessions.get(&self.id).is_some_and(|it| it.once.iter().any(|once| covers(&once.grant, site, level)))
    }

    /// Like [`Self::grants`], but a grant for one call counts, and is from then on this call's.
    pub(super) fn permits(&self, call: &Call, site: &SitePattern, level: Level) -> Result<bool> {
        if self.grants(site, level)? {
            return Ok(true);
        }
        let mut run = self.gate.run.borrow_mut();
        let mut once = run.sessions.get_mut(&self.id).into_iter().flat_map(|state| &mut state.once);
        let found =
            once.find(|once| once.taken_by.is_none_or(|id| id == call.id()) && covers(&once.grant, site, level));
        Ok(found.map(|once| once.taken_by = Some(call.id())).is_some())
    }

    /// A script in an empty tab could send requests anywhere, and there is no site to ask the person about.
    fn site_to_judge(&self, owner: Owner, level: Level) -> Result<Option<SitePattern>> {
        match owner {
            Owner::Site(site) => Ok(Some(site)),
            Owner::Nobody if level < Level::Full || self.never_asks() => Ok(None),
            Owner::Nobody => Err(ErrorCode::RestrictedPage.with("this tab is empty. Navigate to a site first.")),
        }
    }

    async fn obtain(&self, call: &Call, owner: Owner, needs: Level) -> Result<Option<SitePattern>> {
        let Some(site) = self.site_to_judge(owner, needs)? else { return Ok(None) };
        self.note_site(call, &site);
        let settled = || self.permits(call, &site, needs).map(|permitted| permitted.then_some(())).transpose();
        // Most tasks go on from reading to acting, and one question should serve for both.
        let suggests = needs.max(Level::Act).min(self.gate.rulebook.borrow().ceiling());
        match settled() {
            Some(verdict) => verdict?,
            None => self.ask(call, Topic::Sites { sites: vec![site.clone()], needs, suggests }, settled).await?,
        }
        self.gate.recall_secrets_of(&site).await;
        self.gate.can_hide_on(&site).map(|()| Some(site))
    }
}
