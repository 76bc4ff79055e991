//! Many steps in one call.

use std::time::Duration;

use serde_json::{Value, json};
use tabreins_protocol::{ErrorCode, Level, Outcome, Part, screens::Reply};

use crate::{fake::Command, world::*};

fn click(target: &str) -> Value {
    json!({"tool": "click", "args": {"target": target}})
}

fn typing(text: &str) -> Value {
    json!({"tool": "keyboard", "args": {"text": text}})
}

fn optional(mut step: Value) -> Value {
    step["optional"] = true.into();
    step
}

fn reports(outcome: &Outcome) -> Vec<String> {
    outcome.parts.iter().filter(|part| matches!(part, Part::Changes { .. })).map(Part::to_string).collect()
}

const MISSING: &str = "button \"Remove\"";

#[test]
fn a_batch_stops_at_its_first_error_and_tells_what_it_had_done() {
    let world = World::new();
    let page = world.open(ANN);
    let outcome = world.call(ANN, "batch", json!({"steps": [click(BUTTON), click(MISSING), typing("a")]}));
    assert_eq!(page.input(), [Command::Press]);
    let outcome = outcome.fails(ErrorCode::NotFound, "step 2 (click) failed");
    assert_eq!((outcome.did().len(), reports(&outcome).len()), (1, 1));
}

#[test]
fn a_batch_goes_on_past_an_optional_step_that_fails() {
    let world = World::new();
    let page = world.open(ANN);
    world.call(ANN, "batch", json!({"steps": [optional(click(MISSING)), optional(click(BUTTON)), typing("a")]})).ok();
    assert_eq!(page.input(), [Command::Press, Command::keys("a")]);
}

#[test]
fn an_optional_step_that_the_person_denies_ends_the_batch() {
    let world = World::allowing(Some(Level::Read));
    let page = world.open(ANN);
    let steps = [optional(click(BUTTON)), json!({"tool": "navigate", "args": {"url": SITE}})];
    let batch = world.send(ANN, "batch", json!({"steps": steps}));
    world.answer(Reply::Deny);
    world.finish(batch).fails(ErrorCode::Denied, "step 1 (click) failed");
    assert_eq!(page.input(), []);
    assert!(!page.log().contains(&Command::Load));
}

#[test]
fn no_other_call_comes_between_the_steps() {
    let world = World::new();
    let page = world.open(ANN);
    page.hold(Command::keys("a"));
    let batch = world.send(ANN, "batch", json!({"steps": [typing("a"), typing("b"), typing("c")]}));
    let other = world.click(ANN, page.tab);
    page.answer_held();
    world.finish(other).ok();
    world.finish(batch).ok();
    assert_eq!(page.input(), [Command::keys("a"), Command::keys("b"), Command::keys("c"), Command::Press]);
}

#[test]
fn the_changes_are_reported_once_at_the_end() {
    let world = World::new();
    let page = world.open(ANN);
    let outcome = world.call(ANN, "batch", json!({"steps": [click(BUTTON), click(BUTTON), click(BUTTON)]})).ok();
    assert_eq!((page.input().len(), outcome.did().len()), (3, 3));
    let [report] = reports(&outcome).try_into().unwrap();
    assert!(report.contains("\"1\""), "{report}");
    assert_eq!(outcome.parts.last().unwrap().to_string(), report);
}

#[test]
fn each_step_has_a_deadline_of_its_own() {
    let world = World::new();
    let page = world.open(ANN);
    page.hold(Command::keys("a"));
    let batch = world.send(ANN, "batch", json!({"steps": [typing("a"), typing("b")], "timeout_ms": 5000}));
    world.pass(Duration::from_secs(4));
    page.hold(Command::keys("b"));
    world.pass(Duration::from_secs(4));
    page.answer_held();
    world.finish(batch).ok();
    assert_eq!(page.input(), [Command::keys("a"), Command::keys("b")]);
}

#[test]
fn a_cancelled_batch_runs_no_further_step_even_if_all_are_optional() {
    let world = World::new();
    let page = world.open(ANN);
    page.hold(Command::ask("findFocus"));
    let steps = [click(BUTTON), typing("a"), click(BUTTON)].map(optional);
    let batch = world.send(ANN, "batch", json!({"steps": steps}));
    batch.cancel();
    page.answer_held();
    world.finish(batch).fails(ErrorCode::Interrupted, "Earlier steps sent input; this one sent none.");
    assert_eq!(page.input(), [Command::Press]);
}
