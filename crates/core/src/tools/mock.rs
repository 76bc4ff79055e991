//! `mock`: setting and clearing a tab's mocks. `page/mocks.rs` has them answer.

use tabreins_protocol::{ErrorCode, Part, tools::Mock};

use crate::{
    Result,
    action::{Action, awake},
    gate::{Full, sites_of},
};

const MOST_MOCKS: usize = 100;

pub async fn mock(action: &Action, args: &Mock) -> Result<()> {
    let did = if args.clear { clear(action, args) } else { add(action, args).await? };
    awake::wake(action).await?;
    action.say(Part::Did(did));
    Ok(())
}

fn is_for_same_requests(mock: &Mock, other: &Mock) -> bool {
    let url = |mock: &Mock| mock.url.as_ref().map(ToString::to_string);
    let method = |mock: &Mock| mock.method.as_ref().map(|method| method.trim().to_uppercase());
    (other.url.is_none() || url(mock) == url(other))
        && (other.clear && other.method.is_none() || method(mock) == method(other))
}

fn clear(action: &Action, args: &Mock) -> String {
    let mocks = &mut *action.tab.mocks.borrow_mut();
    let cleared = mocks.extract_if(.., |mock| is_for_same_requests(mock, args)).count();
    format!("Mocks cleared: {cleared}. Still in force: {}.", mocks.len())
}

async fn add(action: &Action, args: &Mock) -> Result<String> {
    let top = action.top()?;
    action.judge_frame::<Full>(&top).await?;
    if action.driver().is_synthetic() {
        return Err(ErrorCode::Unsupported.with("only a debugger can answer a page's requests."));
    } else if sites_of([&top]).iter().any(|site| !action.gate.has_full_control(site)) {
        let cause = "a mock outlasts its call, so leave for one call is not enough.";
        return Err(ErrorCode::NeedsApproval.with(cause).and("Ask the person to allow this session."));
    }
    let mocks = &mut *action.tab.mocks.borrow_mut();
    // One with `times` lies over the others until it is used up.
    mocks.retain(|mock| args.times.is_some() || !is_for_same_requests(mock, args));
    if mocks.len() >= MOST_MOCKS {
        return Err(ErrorCode::TooLarge.with(format!("a tab has {MOST_MOCKS} mocks at most. `clear` some.")));
    }
    mocks.push(args.clone());
    let which =
        args.times.map_or("This tab's requests".into(), |times| format!("The next {times} of this tab's requests"));
    let answer = if args.fail { "fail".into() } else { format!("get {}", args.status.unwrap_or(200)) };
    Ok(format!("{which} that match {} {answer}.", args.url.as_ref().map(ToString::to_string).unwrap_or_default()))
}
