//! Script contexts. The client may use the page's own and those that it makes, and never an extension's.

use serde::Deserialize;

use super::{
    CdpCall, Link, Router,
    message::{CdpError, CdpResult, NOTHING, RawObject, parse},
    state::Context,
};
use crate::gate::site_of_address;

/// The name of the world in which the driver runs the probe where no content script can enter.
const PROBE_WORLD: &str = "tabreins";
const OBJECT_MEMBERS: [&str; 4] = ["objectId", "promiseObjectId", "prototypeObjectId", "errorObjectId"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Facts {
    id: i64,
    unique_id: String,
    origin: String,
    name: String,
}

impl Router {
    /// Answers whether the client may hear of it.
    pub(super) fn world_created(&self, link: &Link, announcement: &str) -> Result<bool, CdpError> {
        let Facts { id, unique_id, origin, name } = parse::<RawObject>(announcement)?.need("context")?;
        if name == PROBE_WORLD || origin.contains("-extension://") {
            return Ok(false);
        }
        let page_site = if origin.starts_with("http") { site_of_address(&origin) } else { Ok(None) };
        let context = Context { id, unique_id, page_site, announcement: announcement.into() };
        self.state.borrow_mut().target_mut(link).ok_or_else(CdpError::no_target)?.contexts.push(context);
        self.review(link.tab_id);
        Ok(true)
    }

    /// The browser announces contexts only when the domain is first enabled, which the router did. Clients count on
    /// hearing of them after the answers to their earlier commands, so the command still makes the round trip.
    pub(super) async fn announce_worlds(&self, job: &CdpCall, link: &Link) -> CdpResult {
        self.pass_on(job, link).await?;
        let mut state = self.state.borrow_mut();
        state.session_mut(&job.session)?.hears.insert("Runtime".into());
        let target = state.target(link).ok_or_else(CdpError::no_session)?;
        for context in &target.contexts {
            self.emit(&job.session, "Runtime.executionContextCreated", &context.announcement);
        }
        if target.script_loaded {
            self.emit(&job.session, "Inspector.workerScriptLoaded", NOTHING);
        }
        Ok(NOTHING.into())
    }

    /// Contexts and objects are numbered, so a client could guess those that it was not told of.
    pub(super) fn confine_to_own_worlds(
        &self,
        CdpCall { method, params, .. }: &mut CdpCall,
        link: &Link,
    ) -> Result<(), CdpError> {
        let state = self.state.borrow();
        let target = state.target(link).ok_or_else(CdpError::no_session)?;
        for name in OBJECT_MEMBERS {
            // An object's id is its isolate, its context and its own number.
            let context_of = |object: String| target.context(object.split('.').nth(1)?.parse().ok()?);
            params.get(name)?.map(|object| context_of(object).ok_or_else(CdpError::no_context)).transpose()?;
        }
        if let Some(unique) = params.get::<String>("uniqueContextId")? {
            target.contexts.iter().find(|it| it.unique_id == unique).ok_or_else(CdpError::no_context)?;
        }
        for name in ["contextId", "executionContextId"] {
            let Some(id) = params.get(name)? else { continue };
            let context = target.context(id).ok_or_else(CdpError::no_context)?;
            // The next process uses the same numbers again, for whatever worlds it has.
            if matches!(method.as_str(), "Runtime.evaluate" | "Runtime.callFunctionOn") {
                params.remove(name);
                params.set("uniqueContextId", &context.unique_id);
            }
        }
        if params.get::<String>("worldName")?.is_some_and(|name| name == PROBE_WORLD) {
            return Err(CdpError::invalid("that worldName is taken"));
        }
        match method.as_str() {
            // A world with universal access would read across origins.
            "Page.createIsolatedWorld" => params.retain(|name| matches!(name, "frameId" | "worldName")),
            // It would list other worlds' listeners.
            "DOMDebugger.getEventListeners" => params.remove("pierce"),
            _ => {}
        }
        Ok(())
    }
}

/// The client named the context by number, and recovers only from the error for that.
pub fn in_the_browsers_words(fault: CdpError) -> CdpError {
    if fault.message.contains("uniqueContextId not found") { CdpError::no_context() } else { fault }
}
