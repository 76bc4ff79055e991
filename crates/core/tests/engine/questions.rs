//! What reaches a page before and after the person has answered.

use std::time::Duration;

use serde_json::json;
use tabreins_protocol::{
    ErrorCode, Level,
    screens::{Reply, Span},
};

use crate::{
    fake::{Command, FakeBrowser, FakePage},
    world::*,
};

/// Not even the guard before a press.
#[track_caller]
fn assert_only_read(page: &FakePage) {
    assert!(page.log().iter().all(|command| matches!(command, Command::Ask(_))), "{:?}", page.log());
}

#[test]
fn no_tab_opens_for_a_site_before_the_person_allows_it() {
    let world = World::allowing(None);
    let loading = world.send(ANN, "navigate", json!({"url": SITE}));
    world.pass(Duration::from_secs(5));
    assert_eq!(world.browser.open_tabs(), [FakeBrowser::PERSONS_TAB]);
    world.answer(Reply::Allow(Span::Session, Level::Act));
    let tab = world.finish(loading).ok().tab.unwrap().id;
    assert_eq!(world.browser.info(tab).unwrap().url, format!("{SITE}/"));
}

#[test]
fn no_input_is_sent_before_allow() {
    let world = World::allowing(Some(Level::Read));
    let page = world.open(ANN);
    let click = world.click(ANN, page.tab);
    world.pass(Duration::from_secs(5));
    assert_only_read(&page);
    world.answer(Reply::Allow(Span::Session, Level::Act));
    world.finish(click).ok();
    world.finish(world.click(ANN, page.tab)).ok();
    assert_eq!(page.input(), [Command::Press, Command::Press]);
}

#[test]
fn leave_to_read_lets_no_tool_send_input() {
    let world = World::allowing(Some(Level::Read));
    let page = world.open(ANN);
    world.call(ANN, "snapshot", json!({})).ok();
    assert_eq!(world.questions(), []);
    for (tool, args) in [
        ("click", json!({"target": BUTTON})),
        ("keyboard", json!({"target": FIELD, "text": "a"})),
        ("keyboard", json!({"keys": "Enter"})),
        ("fill", json!({"fields": [{"target": FIELD, "value": "a"}]})),
        ("evaluate", json!({"script": "add.click()"})),
    ] {
        world.call(ANN, tool, args).fails(ErrorCode::NeedsApproval, "has not yet answered");
        assert_only_read(&page);
    }
}

#[test]
fn deny_fails_the_call_and_the_actions_queued_behind_it() {
    let world = World::allowing(Some(Level::Read));
    let page = world.open(ANN);
    let click = world.click(ANN, page.tab);
    // Both would be allowed by themselves.
    let loading = world.send(ANN, "navigate", json!({"tab": page.tab, "url": SITE}));
    let closing = world.send(ANN, "tabs", json!({"tab": page.tab, "action": "close"}));
    let reading = world.send(ANN, "snapshot", json!({"tab": page.tab}));
    world.answer(Reply::Deny);
    world.finish(click).fails(ErrorCode::Denied, "the person denied");
    world.finish(loading).fails(ErrorCode::Denied, "queued behind a `click`");
    world.finish(closing).fails(ErrorCode::Denied, "queued behind a `click`");
    world.finish(reading).ok();

    world.finish(world.click(ANN, page.tab)).fails(ErrorCode::Denied, "the person denied");
    assert_eq!(world.questions(), []);
    assert_only_read(&page);
    assert!(world.browser.info(page.tab).is_some());
}

#[test]
fn an_action_queued_behind_a_denied_new_tab_does_not_land_in_the_old_one() {
    let world = World::new();
    let old = world.open(ANN);
    let opening = world.send(ANN, "tabs", json!({"action": "open", "url": "https://other.example"}));
    let click = world.send(ANN, "click", json!({"target": BUTTON}));
    world.answer(Reply::Deny);
    world.finish(opening).fails(ErrorCode::Denied, "");
    world.finish(click).fails(ErrorCode::Denied, "queued behind");
    assert_eq!(old.log(), []);
    assert_eq!(world.browser.open_tabs(), [FakeBrowser::PERSONS_TAB, old.tab]);
}

#[test]
fn allow_once_serves_one_call_with_all_its_steps_and_is_then_spent() {
    let world = World::allowing(Some(Level::Read));
    let page = world.open(ANN);
    let step = json!({"tool": "click", "args": {"target": BUTTON}});
    let batch = world.send(ANN, "batch", json!({"steps": [step, step]}));
    let next = world.click(ANN, page.tab);
    world.answer(Reply::Allow(Span::Once, Level::Act));
    world.finish(batch).ok();
    assert!(world.gate.overview().sessions.iter().all(|session| session.once.is_empty()));
    assert_eq!(world.questions().len(), 1);
    world.finish(next).fails(ErrorCode::NeedsApproval, "");
    assert_eq!(page.input(), [Command::Press, Command::Press]);
}

#[test]
fn a_late_allow_sends_nothing_until_the_call_is_repeated() {
    let world = World::allowing(Some(Level::Read));
    let page = world.open(ANN);
    world.finish(world.click(ANN, page.tab)).fails(ErrorCode::NeedsApproval, "a late answer still counts");
    world.answer(Reply::Allow(Span::Once, Level::Act));
    world.pass(Duration::from_secs(5));
    assert_only_read(&page);
    world.finish(world.click(ANN, page.tab)).ok();
    assert_eq!(page.input(), [Command::Press]);
}

#[test]
fn allowing_one_session_does_not_allow_another() {
    let world = World::allowing(Some(Level::Read));
    let (anns, bobs) = (world.open(ANN), world.open(BOB));
    let click = world.click(ANN, anns.tab);
    world.answer(Reply::Allow(Span::Session, Level::Act));
    world.finish(click).ok();
    world.finish(world.click(BOB, bobs.tab)).fails(ErrorCode::NeedsApproval, "");
    assert_only_read(&bobs);
}

#[test]
fn stop_withdraws_the_question() {
    let world = World::allowing(Some(Level::Read));
    let page = world.open(ANN);
    let click = world.click(ANN, page.tab);
    assert_eq!(world.questions().len(), 1);
    world.gate.stop(None);
    world.finish(click).fails(ErrorCode::Stopped, "No input was sent.");
    assert_eq!(world.questions(), []);
    assert_only_read(&page);
}
