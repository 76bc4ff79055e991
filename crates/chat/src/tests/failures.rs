use super::*;
use crate::failure::FailureKind;

fn failure(notice: Option<Notice>) -> Failure {
    let Some(Notice::Failed(failure)) = notice else { panic!("it ended with {notice:?}") };
    failure
}

fn looks() -> HttpResponse {
    calls("{}", Some("tool_calls"))
}

fn full() -> HttpResponse {
    answer(400, r#"{"error": {"type": "exceed_context_size_error", "message": "exceeds the available context size"}}"#)
}

#[test]
fn a_rate_limit_is_waited_out_unless_it_is_long() {
    let limited = |seconds| HttpResponse { retry_after: Some(Duration::from_secs(seconds)), ..answer(429, "") };
    let scene = Scene::default();
    assert_eq!(scene.play(Service::Compatible, [limited(17), says("Hi")]), None);
    assert_eq!(failure(scene.play(Service::Compatible, [limited(3600)])).kind, FailureKind::RateLimited);
    assert_eq!(*scene.slept.borrow(), [Duration::from_secs(17)]);
}

#[test]
fn overload_is_tried_again_ever_later_and_then_told() {
    let in_stream = || events(&[json!({"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}})]);
    let scene = Scene::default();
    let told = failure(scene.play(Service::Anthropic, [answer(529, ""), in_stream(), answer(500, ""), in_stream()]));
    assert_eq!(told, FailureKind::Overloaded.with("Busy"));
    assert_eq!(*scene.slept.borrow(), [1, 2, 4].map(Duration::from_secs));
}

#[test]
fn no_call_runs_from_a_reply_that_broke_off_or_was_cut() {
    let scene = Scene::default();
    assert_eq!(
        scene.play(Service::Compatible, [calls("{}", None), calls("{}", Some("length"))]),
        Some(Notice::TooLong)
    );
    assert!(scene.calls.borrow().is_empty());
}

#[test]
fn a_refused_key_is_not_tried_again_or_repeated() {
    let body = json!({"error": {"message": format!("Wrong key {KEY}")}}).to_string();
    let told = failure(Scene::default().play(Service::Compatible, [answer(401, &body)]));
    assert_eq!((told.kind, told.detail.as_str()), (FailureKind::Unauthorised, "HTTP 401 Wrong key …"));
}

#[test]
fn a_full_context_loses_old_pages_first_and_the_task_never() {
    let scene = Scene::default();
    let answers = [looks(), looks(), looks()].into_iter().chain((0..9).map(|_| full()));
    assert_eq!(failure(scene.play(Service::Compatible, answers)).kind, FailureKind::ContextFull);
    let asked: Vec<String> = scene.asked.borrow()[3..].iter().map(Value::to_string).collect();
    assert!(asked.is_sorted_by(|earlier, later| earlier.len() > later.len()));
    assert!(asked.iter().all(|question| question.contains("Buy a mug")));
    assert!(!asked[1].contains("end of page 2") && asked[1].contains("end of page 3"));
    assert_eq!(asked[1].matches("tool_call_id").count(), 3);
    assert_eq!(asked.last().unwrap().matches("tool_call_id").count(), 1);
    assert!(serde_json::to_string(&*scene.conversation.borrow()).unwrap().contains("end of page 1"));
}

#[test]
fn the_steps_are_capped_and_a_retry_repeats_no_call() {
    let scene = Scene::default();
    let notice = scene.play(Service::Compatible, (0..9).map(|_| looks()));
    assert_eq!((&notice, scene.calls.borrow().len()), (&Some(Notice::StepLimit(5)), 5));
    let mut conversation = scene.conversation.borrow_mut();
    conversation.conclude(String::new(), notice);
    conversation.rewind();
    assert_eq!(conversation.entries.len(), 6);
}
