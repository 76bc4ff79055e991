//! `audit`: what makes a page slow, or hard to use with assistive technology.

mod accessibility;
mod performance;
mod summary;
mod trace;

use futures::FutureExt;
use tabreins_hiding::Hider;
use tabreins_protocol::{
    Part,
    quote::{quoted, shortened},
    tools::{Audit, AuditKind, Navigate},
};

use super::navigate::navigate;
use crate::{
    Result,
    action::Action,
    frame::Frame,
    gate::{Permitted, Read},
    probe::{Found, HasLibrary, Library},
    view::{Element, Look},
};

const NAME_CHARS: usize = 40;

pub async fn audit(action: &Action, args: &Audit) -> Result<()> {
    match args.what {
        AuditKind::Performance => performance::audit(action, args).boxed_local().await,
        AuditKind::Accessibility => accessibility::audit(action, args).boxed_local().await,
    }
}

async fn reload(action: &Action) -> Result<()> {
    navigate(action, &Navigate { url: "reload".into(), download: None }).boxed_local().await?;
    action.more_to_come();
    Ok(())
}

async fn load(action: &Action, pass: &Permitted<Read>, library: Library) -> Result<()> {
    if !action.ask(pass, HasLibrary { library }).await? {
        action.driver().load_script(pass, library.file()).await?;
    }
    Ok(())
}

/// An element as a finding names it. The selector helps to find one with no name in the source.
fn label(element: Option<&Element>, found: &Found, hider: &Hider) -> String {
    let selector = quoted(&hider.text(&found.selector));
    match element {
        Some(element) => {
            format!("{} css={selector}", Element { name: shortened(&element.name, NAME_CHARS), ..element.clone() })
        }
        None => format!("css={selector}"),
    }
}

fn label_in(action: &Action, look: &Look, frame: &Frame, found: &Found) -> String {
    label(action.element_in(look, frame, found.node).as_ref(), found, &action.hider())
}

fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

fn lines(text: String) -> Part {
    Part::Lines { text, cursor: None }
}
