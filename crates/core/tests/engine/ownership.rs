//! Whose tab is whose, and whose turn it is.

use std::time::Duration;

use futures::executor::block_on;
use serde_json::json;
use tabreins_protocol::{ErrorCode, settings::Settings};

use crate::{
    fake::{Command, FakeBrowser},
    world::*,
};

const PERSONS_TAB: tabreins_protocol::TabId = FakeBrowser::PERSONS_TAB;

#[test]
fn a_session_can_use_neither_anothers_tab_nor_the_persons() {
    let world = World::new();
    let (anns, _bobs) = (world.open(ANN), world.open(BOB));
    let before = world.browser.open_tabs();
    for tab in [anns.tab, PERSONS_TAB] {
        for (tool, args) in [
            ("click", json!({"tab": tab, "target": BUTTON})),
            ("snapshot", json!({"tab": tab})),
            ("navigate", json!({"tab": tab, "url": SITE})),
            ("tabs", json!({"tab": tab, "action": "close"})),
            ("batch", json!({"steps": [{"tool": "click", "args": {"tab": tab, "target": BUTTON}}]})),
        ] {
            world.call(BOB, tool, args).fails(ErrorCode::NotYours, "is not this session's");
        }
        assert_eq!(world.drivers.page(tab).log(), []);
    }
    assert_eq!(world.browser.open_tabs(), before);
}

#[test]
fn calls_on_one_tab_run_in_the_order_in_which_they_came() {
    let world = World::new();
    let page = world.open(ANN);
    page.hold(Command::Press);
    let click = world.click(ANN, page.tab);
    let so_far = page.log();
    let typing = ["a", "b", "c"].map(|text| world.type_in(ANN, page.tab, text));
    world.pass(Duration::from_secs(1));
    assert_eq!(page.log(), so_far);

    page.answer_held();
    world.finish(click).ok();
    typing.into_iter().for_each(|call| drop(world.finish(call).ok()));
    assert_eq!(page.input(), [Command::Press, Command::keys("a"), Command::keys("b"), Command::keys("c")]);
}

#[test]
fn calls_on_two_tabs_run_side_by_side() {
    let world = World::new();
    let (slow, quick) = (world.open(ANN), world.open(ANN));
    slow.hold(Command::Press);
    let waiting = world.click(ANN, slow.tab);
    world.finish(world.click(ANN, quick.tab)).ok();
    assert!(waiting.is_running());
    assert_eq!([slow.input(), quick.input()], [[Command::Press], [Command::Press]]);
}

#[test]
fn a_sessions_end_closes_only_the_tabs_that_the_person_cannot_miss() {
    let world = World::new();
    let [plain, seen, typed_in] = [(); 3].map(|()| world.open(ANN));
    let bobs = world.open(BOB);
    world.browser.bring_to_front(seen.tab).unwrap();
    world.browser.bring_to_front(PERSONS_TAB).unwrap();
    world.finish(world.type_in(ANN, typed_in.tab, "Ada")).ok();

    world.quit(ANN);
    assert_eq!(world.browser.info(plain.tab), None);
    assert_eq!(world.browser.open_tabs(), [PERSONS_TAB, seen.tab, typed_in.tab, bobs.tab]);
    for left in [seen, typed_in] {
        assert_eq!(world.browser.info(left.tab).unwrap().group, None);
        assert_eq!(left.log().last(), Some(&Command::Release));
    }
    assert_eq!(bobs.log(), []);
}

#[test]
fn a_shared_tab_goes_to_the_first_session_that_uses_it_and_is_never_closed() {
    let world = World::new();
    let shared = world.open(ANN);
    world.call(ANN, "tabs", json!({"action": "release"})).ok();
    block_on(world.engine.share(shared.tab));
    world.finish(world.click(BOB, shared.tab)).ok();
    world.finish(world.click(ANN, shared.tab)).fails(ErrorCode::NotYours, "");
    world.quit(BOB);
    assert_eq!(shared.input(), [Command::Press]);
    assert_eq!(world.browser.open_tabs(), [PERSONS_TAB, shared.tab]);
}

#[test]
fn a_silent_session_is_swept_away_with_its_tab() {
    let world = World::new();
    let (_anns, bobs) = (world.open(ANN), world.open(BOB));
    for _ in 0..5 {
        world.pass(Duration::from_secs(30));
        world.engine.heartbeat(&client(BOB));
        world.engine.sweep();
    }
    world.run();
    assert_eq!(world.browser.open_tabs(), [PERSONS_TAB, bobs.tab]);
}

#[test]
fn a_tab_that_the_person_drags_out_of_its_group_gets_no_more_input() {
    let world = World::new();
    let page = world.open(ANN);
    page.hold(Command::keys("abcdef"));
    let (typing, queued) = (world.type_in(ANN, page.tab, "abcdefgh"), world.click(ANN, page.tab));
    world.browser.regroup(page.tab, None).unwrap();
    world.run();
    page.answer_held();
    world.finish(typing).fails(ErrorCode::NotYours, "Input was already sent");
    world.finish(queued).fails(ErrorCode::NotYours, "took tab");
    assert_eq!(page.input(), [Command::keys("abcdef")]);
    assert_eq!(page.log().last(), Some(&Command::Release));
}

#[test]
fn at_the_tab_limit_nothing_opens_and_a_freed_tab_goes_to_whoever_waited() {
    let world = World::new();
    block_on(world.engine.set_settings(Settings { tab_limit: 2, ..Settings::default() })).unwrap();
    let (first, second) = (world.open(ANN), world.open(ANN));
    world.call(BOB, "navigate", json!({"url": SITE})).fails(ErrorCode::TabLimit, "number 1 in the queue");
    assert_eq!(world.browser.open_tabs(), [PERSONS_TAB, first.tab, second.tab]);

    world.call(ANN, "tabs", json!({"action": "close", "tab": first.tab})).ok();
    world.call(ANN, "tabs", json!({"action": "open"})).fails(ErrorCode::TabLimit, "number 2 in the queue");
    let bobs = world.open(BOB);
    assert_eq!(world.browser.open_tabs(), [PERSONS_TAB, second.tab, bobs.tab]);
}

#[test]
fn a_restarted_worker_knows_whose_tab_is_whose() {
    let world = World::new();
    let (kept, dragged_out) = (world.open(ANN), world.open(ANN));
    let world = world.restart_worker(|browser, _| browser.regroup(dragged_out.tab, None).unwrap());
    world.finish(world.click(BOB, kept.tab)).fails(ErrorCode::NotYours, "");
    world.finish(world.click(ANN, dragged_out.tab)).fails(ErrorCode::NotYours, "");
    assert_eq!([kept.log(), dragged_out.log()], [[], []]);

    world.finish(world.click(ANN, kept.tab)).ok();
    assert_eq!(kept.input(), [Command::Press]);
    world.quit(ANN);
    assert_eq!(world.browser.open_tabs(), [PERSONS_TAB, dragged_out.tab]);
}

#[test]
fn after_a_restart_of_the_browser_a_tab_with_an_old_id_is_the_persons() {
    let world = World::new();
    let page = world.open(ANN);
    let world = world.restart_worker(|browser, store| {
        store.end_run();
        browser.regroup(page.tab, Some(tabreins_core::browser::GroupId(99))).unwrap();
    });
    world.finish(world.click(ANN, page.tab)).fails(ErrorCode::NotYours, "");
    world.quit(ANN);
    assert_eq!(page.log(), []);
    assert_eq!(world.browser.open_tabs(), [PERSONS_TAB, page.tab]);
}
