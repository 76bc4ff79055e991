//! Calls that are cut short: by their client, by Stop, by their deadline, or by the browser.

use std::time::Duration;

use serde_json::json;
use tabreins_core::engine::SessionId;
use tabreins_protocol::ErrorCode;

use crate::{fake::Command, world::*};

const NONE_SENT: &str = "No input was sent.";
const SENT: &str = "Input was already sent";

/// Ends a call, given the world, and the error that the call then has.
type Cut = (fn(&World, &Sent), ErrorCode);

const CUTS: [Cut; 3] = [
    (|_, sent| sent.cancel(), ErrorCode::Interrupted),
    (|world, _| world.gate.stop(None), ErrorCode::Stopped),
    (|world, _| world.pass(Duration::from_secs(60)), ErrorCode::Timeout),
];

/// The answer that was held back comes at the very moment of the cut, and must not let the call go on.
#[test]
fn a_call_that_is_cut_short_before_its_input_sends_none() {
    for held in [Command::ask("see"), Command::ask("aim")] {
        for (cut, code) in CUTS {
            let world = World::new();
            let page = world.open(ANN);
            page.hold(held.clone());
            let click = world.click(ANN, page.tab);
            cut(&world, &click);
            page.answer_held();
            world.finish(click).fails(code, NONE_SENT);
            world.pass(Duration::from_secs(60));
            assert_eq!(page.input(), [], "{code} at {held:?}");
        }
    }
}

#[test]
fn a_call_that_is_cut_short_in_its_input_says_so_and_sends_no_more() {
    for (cut, code) in CUTS {
        let world = World::new();
        let page = world.open(ANN);
        page.hold(Command::keys("abcdef"));
        let typing = world.type_in(ANN, page.tab, "abcdefgh");
        cut(&world, &typing);
        page.answer_held();
        assert_eq!(world.finish(typing).fails(code, SENT).did(), [""; 0]);
        world.pass(Duration::from_secs(60));
        assert_eq!(page.input(), [Command::keys("abcdef")], "{code}");
    }
}

#[test]
fn a_call_that_is_cut_short_gives_up_its_turn_though_the_page_never_answers_it() {
    for (cut, code) in CUTS {
        let world = World::new();
        let page = world.open(ANN);
        page.hold(Command::Press);
        let click = world.click(ANN, page.tab);
        cut(&world, &click);
        world.finish(click).fails(code, SENT);
        world.gate.resume(None);
        world.finish(world.type_in(ANN, page.tab, "a")).ok();
        assert_eq!(page.input(), [Command::Press, Command::keys("a")], "{code}");
    }
}

#[test]
fn a_call_that_is_cancelled_in_the_queue_leaves_the_others_their_order() {
    let world = World::new();
    let page = world.open(ANN);
    page.hold(Command::keys("a"));
    let [first, second, third] = ["a", "b", "c"].map(|text| world.type_in(ANN, page.tab, text));
    second.cancel();
    world.finish(second).fails(ErrorCode::Interrupted, NONE_SENT);
    assert_eq!(page.input(), [Command::keys("a")]);
    page.answer_held();
    world.finish(first).ok();
    world.finish(third).ok();
    assert_eq!(page.input(), [Command::keys("a"), Command::keys("c")]);
}

#[test]
fn a_call_that_times_out_in_the_queue_names_what_it_waited_for() {
    let world = World::new();
    let page = world.open(ANN);
    page.hold(Command::keys("a"));
    let first = world.type_in(ANN, page.tab, "a");
    let queued = world.call(ANN, "click", json!({"target": BUTTON, "timeout_ms": 1000}));
    queued.fails(ErrorCode::Timeout, "an earlier call on tab");
    page.answer_held();
    world.finish(first).ok();
    assert_eq!(page.input(), [Command::keys("a")]);
}

#[test]
fn a_cancelled_navigation_stops_its_load() {
    let world = World::new();
    let page = world.open(ANN);
    page.hold(Command::Load);
    let loading = world.send(ANN, "navigate", json!({"url": SITE}));
    loading.cancel();
    world.finish(loading).fails(ErrorCode::Interrupted, "");
    assert_eq!(page.log(), [Command::Load, Command::StopLoading]);
}

#[test]
fn stop_holds_one_session_until_resume_also_over_a_restart() {
    let (world, ann) = (World::new(), SessionId::of(&spec(ANN)).0);
    let (anns, bobs) = (world.open(ANN), world.open(BOB));
    world.gate.stop(Some(&ann));
    world.finish(world.click(ANN, anns.tab)).fails(ErrorCode::Stopped, "");
    let world = world.restart_worker(|_, _| ());
    world.finish(world.click(ANN, anns.tab)).fails(ErrorCode::Stopped, "");
    world.finish(world.click(BOB, bobs.tab)).ok();
    assert_eq!((anns.log(), bobs.input()), (vec![], vec![Command::Press]));

    world.gate.resume(Some(&ann));
    world.finish(world.click(ANN, anns.tab)).ok();
    assert_eq!(anns.input(), [Command::Press]);
}

#[test]
fn a_call_that_loses_the_debugger_before_its_input_takes_the_tab_up_again() {
    let world = World::new();
    let page = world.open(ANN);
    page.hold(Command::ask("aim"));
    let click = world.click(ANN, page.tab);
    page.lose_debugger();
    assert_eq!(world.finish(click).ok().did().len(), 1);
    assert!(page.log().contains(&Command::Attach));
    assert_eq!(page.input(), [Command::Press]);
}

#[test]
fn a_call_that_loses_the_debugger_in_its_input_never_repeats_it() {
    let world = World::new();
    let page = world.open(ANN);
    page.hold(Command::Press);
    let click = world.click(ANN, page.tab);
    page.lose_debugger();
    world.finish(click).fails(ErrorCode::Interrupted, SENT);

    page.hold(Command::keys("abcdef"));
    let typing = world.type_in(ANN, page.tab, "abcdefgh");
    page.lose_debugger();
    world.finish(typing).fails(ErrorCode::Interrupted, SENT);
    assert_eq!(page.input(), [Command::Press, Command::keys("abcdef")]);
}

#[test]
fn a_call_that_loses_the_debugger_after_its_input_only_makes_its_report() {
    let world = World::new();
    let page = world.open(ANN);
    page.hold(Command::ask("settled"));
    let click = world.click(ANN, page.tab);
    page.lose_debugger();
    assert_eq!(world.finish(click).ok().did().len(), 1);
    assert_eq!(page.input(), [Command::Press]);
}

#[test]
fn a_tab_that_closes_ends_its_call_and_those_behind_it() {
    let world = World::new();
    let page = world.open(ANN);
    page.hold(Command::Press);
    let (click, queued) = (world.click(ANN, page.tab), world.type_in(ANN, page.tab, "a"));
    // The debugger goes first.
    page.lose_debugger();
    world.run();
    world.browser.close(page.tab).unwrap();
    world.finish(click).fails(ErrorCode::NoTab, SENT);
    world.finish(queued).fails(ErrorCode::NoTab, "closed");
    assert_eq!(page.input(), [Command::Press]);
}
