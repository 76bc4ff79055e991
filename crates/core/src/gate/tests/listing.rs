//! What the options page lists, and what its controls do.

use tabreins_protocol::{
    ErrorCode::{Denied, NeedsApproval},
    screens::Decision,
};

use super::*;

#[test]
fn resume_all_leaves_an_agent_that_was_stopped_by_itself() {
    let scene = Scene::personal();
    scene.gate.session("two", &spec("two"));
    scene.gate.stop(Some("one"));
    scene.gate.stop(None);
    scene.gate.session("three", &spec("three"));
    let scene = scene.after_worker_restart();
    scene.gate.resume(None);
    assert_eq!(["one", "two", "three", "four"].map(|id| scene.gate.is_stopped(id)), [true, false, false, false]);
}

#[test]
fn an_agent_that_is_resumed_and_stopped_again_under_stop_all_stays_stopped() {
    let scene = Scene::personal();
    scene.gate.stop(None);
    scene.gate.resume(Some("one"));
    assert!(!scene.gate.is_stopped("one"));
    scene.gate.stop(Some("one"));
    scene.gate.resume(None);
    assert!(scene.gate.is_stopped("one"));
}

#[test]
fn forgetting_a_denial_keeps_the_grant_and_can_be_undone() {
    let scene = Scene::personal();
    scene.refusal::<Read>(SHOP);
    scene.answer(Reply::Allow(Span::Session, Level::Read));
    scene.refusal::<Act>(SHOP);
    scene.answer(Reply::Deny);
    let denial = Decision::Denied(scene.gate.overview().sessions[0].denials[0].clone());
    scene.gate.forget("one", &denial);
    assert_eq!([scene.refusal::<Read>(SHOP), scene.refusal::<Act>(SHOP)], [None, Some(NeedsApproval)]);
    scene.gate.restore("one", denial);
    assert_eq!([scene.refusal::<Read>(SHOP), scene.refusal::<Act>(SHOP)], [None, Some(Denied)]);
    assert!(!scene.gate.has_questions());
}

#[test]
fn no_two_sessions_have_one_name() {
    let scene = Scene::personal();
    for (id, title) in [("a", "one"), ("b", "one (2)"), ("c", "one "), ("a", "one")] {
        scene.gate.session(id, &spec(title));
    }
    let names = ["one", "a", "b", "c"].map(|id| scene.gate.name_of(id).unwrap());
    assert_eq!(names, ["one", "one (2)", "one (2) (2)", "one  (3)"]);
}

#[test]
fn a_question_ends_with_the_last_of_its_tabs() {
    let scene = Scene::personal();
    for tab in [1, 2] {
        let call = call();
        call.works_in(TabId(tab));
        assert_eq!(code(block_on(scene.agent.admit::<Read>(&call, &frame(SHOP)))), Some(NeedsApproval));
    }
    scene.gate.withdraw_questions_about(TabId(1));
    assert!(scene.gate.has_questions());
    scene.gate.withdraw_questions_about(TabId(2));
    assert!(!scene.gate.has_questions());
}
