//! What an action claims to have done, given how far it got.

use std::time::Duration;

use serde_json::json;
use tabreins_protocol::{ErrorCode, Outcome, Part, outcome::Event};

use crate::{fake::Command, world::*};

fn tells_of_dialog(outcome: &Outcome) -> bool {
    outcome.parts.iter().any(|part| matches!(part, Part::Event(Event::Dialog(_))))
}

#[test]
fn a_dialog_that_the_last_input_opens_leaves_the_action_done() {
    let world = World::new();
    let page = world.open(ANN);
    page.hold(Command::Press);
    let click = world.click(ANN, page.tab);
    page.open_dialog("Add one?");
    let outcome = world.finish(click).ok();
    assert!(matches!(outcome.did()[..], [did] if did.starts_with("Clicked")) && tells_of_dialog(&outcome));

    world.finish(world.click(ANN, page.tab)).fails(ErrorCode::DialogOpen, "Add one?");
    world.call(ANN, "dialog", json!({"accept": true})).ok();
    assert_eq!(page.input(), [Command::Press, Command::AnswerDialog]);
}

#[test]
fn only_a_dialog_in_the_last_keys_leaves_the_typing_done() {
    for (held, is_last) in [("abcdef", false), ("gh", true)] {
        let world = World::new();
        let page = world.open(ANN);
        page.hold(Command::keys(held));
        let typing = world.type_in(ANN, page.tab, "abcdefgh");
        page.open_dialog("Go on?");
        let outcome = world.finish(typing);
        let outcome =
            if is_last { outcome.ok() } else { outcome.fails(ErrorCode::DialogOpen, "Input was already sent") };
        assert_eq!(outcome.did().len(), usize::from(is_last));

        world.call(ANN, "dialog", json!({"accept": true})).ok();
        assert!(page.input().ends_with(&[Command::keys(held), Command::AnswerDialog]), "{:?}", page.input());
    }
}

#[test]
fn a_dialog_that_opens_before_the_press_is_not_taken_for_its_effect() {
    for held in ["see", "aim"] {
        let world = World::new();
        let page = world.open(ANN);
        page.hold(Command::ask(held));
        let click = world.click(ANN, page.tab);
        page.open_dialog("Still there?");
        assert_eq!(world.finish(click).fails(ErrorCode::DialogOpen, "No input was sent.").did(), [""; 0]);
        world.call(ANN, "dialog", json!({"accept": true})).ok();
        assert_eq!(page.input(), [Command::AnswerDialog]);
    }
}

#[test]
fn a_press_that_keeps_missing_is_not_reported_as_a_click() {
    let world = World::new();
    let page = world.open(ANN);
    page.misses.set(usize::MAX);
    let outcome = world.finish(world.click(ANN, page.tab)).fails(ErrorCode::Covered, "nothing was clicked");
    assert_eq!(outcome.did(), [""; 0]);
    assert!(page.input().contains(&Command::Press));
}

#[test]
fn a_press_that_missed_is_tried_again_and_reported_once() {
    let world = World::new();
    let page = world.open(ANN);
    page.misses.set(1);
    assert_eq!(world.finish(world.click(ANN, page.tab)).ok().did().len(), 1);
    assert_eq!(page.input(), [Command::Press, Command::Press]);
}

/// The page has said that the press missed, and the next attempt is aiming.
#[test]
fn a_dialog_after_a_press_that_missed_does_not_make_it_a_click() {
    let world = World::new();
    let page = world.open(ANN);
    page.misses.set(1);
    page.hold(Command::Press);
    let click = world.click(ANN, page.tab);
    page.hold(Command::ask("aim"));
    world.pass(Duration::from_millis(50));
    page.open_dialog("Still there?");
    assert_eq!(world.finish(click).fails(ErrorCode::DialogOpen, "").did(), [""; 0]);
    assert_eq!(page.input(), [Command::Press]);
}

#[test]
fn a_click_that_starts_a_load_keeps_its_turn_until_the_next_page_is_there() {
    let world = World::new();
    let page = world.open(ANN);
    page.hold(Command::Press);
    let (click, queued) = (world.click(ANN, page.tab), world.type_in(ANN, page.tab, "a"));
    page.begin_load();
    page.answer_held();
    world.pass(Duration::from_secs(3));
    assert!(click.is_running());
    assert_eq!(page.input(), [Command::Press]);

    let next = format!("{SITE}/next");
    page.end_load(&next);
    let outcome = world.finish(click).ok();
    assert_eq!(outcome.did().len(), 1);
    assert_eq!(outcome.tab.unwrap().place.unwrap().url, next);
    world.finish(queued).ok();
    assert_eq!(page.input(), [Command::Press, Command::keys("a")]);
}
