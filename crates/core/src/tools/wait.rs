//! `wait`: for a condition, for a time, or for the person.

use std::time::Duration;

use tabreins_protocol::{ErrorCode, Part, ToolError, tools::Wait};

use crate::{Result, view::Viewer};

const WITHOUT_DEBUGGER: &str = " (without a debugger, a page may ignore the synthetic input, or wait until `tabs` with \
    action=show brings it to the front)";

pub async fn wait(viewer: &Viewer, args: &Wait) -> Result<()> {
    let (condition, pause) = (described(args), args.ms.map(|ms| Duration::from_millis(ms.into())));
    let did = if let Some(message) = &args.ask {
        let met = async {
            if condition.is_empty() { std::future::pending().await } else { until_met(viewer, args, None).await }
        };
        match viewer.gate.hand_over(&viewer.call, viewer.tab.id, message, met).await? {
            Some(()) => format!("Saw {condition}."),
            None => "The user says they are done.".to_owned(),
        }
    } else {
        viewer.remember().await?;
        if condition.is_empty() {
            viewer.call.clock().sleep(pause.unwrap_or_default()).await;
            format!("Waited {} ms.", args.ms.unwrap_or_default())
        } else {
            viewer.call.awaiting(awaited(viewer, args));
            until_met(viewer, args, pause).await?;
            format!("Saw {condition}.")
        }
    };
    args.text.iter().for_each(|text| viewer.note_awaited(text));
    viewer.say(Part::Did(did));
    Ok(())
}

fn described(args: &Wait) -> String {
    let conditions = [
        args.text.as_ref().map(|text| format!("the text {text}")),
        args.gone.as_ref().map(|text| format!("the text {text} gone")),
        args.target.as_ref().map(ToString::to_string),
        args.url.as_ref().map(|url| format!("an address matching {url}")),
    ];
    conditions.into_iter().flatten().collect::<Vec<_>>().join(" and ")
}

/// The condition as a failure words it.
fn awaited(viewer: &Viewer, args: &Wait) -> String {
    described(args) + if viewer.driver().is_synthetic() { WITHOUT_DEBUGGER } else { "" }
}

/// Beside a condition, `ms` is the longest wait.
async fn until_met(viewer: &Viewer, args: &Wait, longest: Option<Duration>) -> Result<()> {
    let not_yet = |error: &ToolError| match error.code {
        ErrorCode::InvalidArgument | ErrorCode::TooLarge | ErrorCode::Internal => false,
        // The person may pass through any site, and it stays unreadable meanwhile.
        _ if args.ask.is_some() => true,
        ErrorCode::StaleRef => args.target.as_ref().is_none_or(|target| target.first_ref().is_none()),
        code => matches!(code, ErrorCode::NotFound | ErrorCode::NotVisible | ErrorCode::NeedsApproval),
    };
    let patience = |error: &ToolError| if not_yet(error) { longest.unwrap_or(Duration::MAX) } else { Duration::ZERO };
    match viewer.call.retry(patience, async |_| met(viewer, args).await).await {
        Err(_) if args.ask.is_some() && viewer.call.remaining() < Duration::from_secs(1) => {
            std::future::pending().await
        }
        Err(error) if not_yet(&error) && error.code != ErrorCode::NeedsApproval => Err(ErrorCode::Timeout
            .with(format!("gave up waiting for {}. `snapshot` shows what is there.", awaited(viewer, args)))),
        result => result,
    }
}

async fn met(viewer: &Viewer, args: &Wait) -> Result<()> {
    let top = viewer.readable(&viewer.top()?)?;
    let mut met = args.url.as_ref().is_none_or(|url| url.matches(&top.frame().url));
    for (pattern, wanted) in [(&args.text, true), (&args.gone, false)] {
        if let Some(pattern) = pattern.as_ref().filter(|_| met) {
            met = viewer.shows_text(pattern).await? == wanted;
        }
    }
    match args.target.as_ref().filter(|_| met) {
        Some(target) => match viewer.locate(target).await {
            Err(error) if error.code != ErrorCode::Ambiguous => Err(error),
            _ => Ok(()),
        },
        None if met => Ok(()),
        None => Err(ErrorCode::NotFound.with("not yet.")),
    }
}
