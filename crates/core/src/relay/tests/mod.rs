//! What the router does in races and with crafted messages, which a real browser cannot be made to show on cue.

mod scene;

use futures::executor::block_on;
use scene::{SESSION, SHOP, Scene};
use serde_json::{Value, json};
use tabreins_protocol::{
    Level,
    rules::{Permission, Rule},
    screens::{Reply, Span},
};

const BANK: &str = "https://bank.test/";

fn paused(id: &str, url: &str, kind: &str) -> Value {
    json!({"requestId": id, "request": {"url": url}, "frameId": "TOP", "resourceType": kind})
}

fn context(id: i64, origin: &str) -> Value {
    json!({"context": {"id": id, "uniqueId": format!("unique-{id}"), "origin": origin, "name": ""}})
}

fn allow(scene: &Scene, span: Span, level: Level) {
    block_on(scene.gate.answer(scene.gate.overview().questions[0].id, Reply::Allow(span, level))).unwrap();
    scene.settle();
}

#[test]
fn a_tab_is_not_even_attached_to_without_full_permission() {
    let scene = Scene::new(None);
    let acting = Rule::new("shop.test".parse().unwrap(), Permission::Granted(Level::Act));
    block_on(scene.gate.set_rules(vec![acting])).unwrap();
    scene.settle();
    assert!(!scene.is_attached() && !scene.has_said("shop.test"));
    allow(&scene, Span::Once, Level::Full);
    assert!(scene.has_said("Target.attachedToTarget"));
    assert_eq!([(); 2].map(|()| scene.refusal("Runtime.evaluate", json!({}))), [None, None]);
}

#[test]
fn a_closed_document_that_arrives_without_a_load_withdraws_the_tab_unheard() {
    for frame in ["TOP", "INNER"] {
        let scene = Scene::launched();
        assert_eq!(scene.refusal("Page.enable", json!({})), None);
        scene.browser.url.replace(BANK.into());
        scene.happen("Page.frameNavigated", json!({"frame": {"id": frame, "url": BANK}}));
        assert!(!scene.is_attached() && scene.has_said("Target.detachedFromTarget") && !scene.has_said("bank.test"));
        assert!(scene.refusal("Runtime.evaluate", json!({})).unwrap().contains("not found"));
    }
}

#[test]
fn a_blank_page_is_judged_as_the_site_that_made_it() {
    let scene = Scene::launched();
    scene.happen("Page.frameNavigated", json!({"frame": {"id": "TOP", "url": "about:blank"}}));
    scene.browser.url.replace(BANK.into());
    scene.happen("Runtime.executionContextCreated", context(1, "https://bank.test"));
    assert!(!scene.is_attached());
}

#[test]
fn a_block_takes_the_tab_away_at_once() {
    let scene = Scene::launched();
    let block = Rule::new("shop.test".parse().unwrap(), Permission::Blocked);
    block_on(scene.gate.set_rules(vec![block])).unwrap();
    scene.settle();
    assert!(!scene.is_attached() && scene.has_said("Target.detachedFromTarget"));
}

#[test]
fn a_load_that_waits_for_the_person_cannot_be_let_through_by_its_id() {
    let scene = Scene::new(None);
    allow(&scene, Span::Session, Level::Full);
    assert_eq!(scene.refusal("Fetch.enable", json!({})), None);
    scene.happen("Fetch.requestPaused", paused("job-1", BANK, "Document"));
    assert!(scene.refusal("Fetch.continueRequest", json!({"requestId": "job-1"})).is_some());
    assert_eq!((scene.last_sent("Fetch.continueRequest"), scene.has_said("bank.test")), (None, false));
    allow(&scene, Span::Session, Level::Full);
    assert_eq!(scene.refusal("Fetch.continueRequest", json!({"requestId": "job-1"})), None);
}

#[test]
fn a_client_gets_only_the_documents_that_its_patterns_name() {
    let scene = Scene::launched();
    assert_eq!(scene.refusal("Fetch.enable", json!({"patterns": [{"urlPattern": "*/a\\?b.*"}]})), None);
    for (path, is_given) in [("a?b.html", true), ("axb.html", false), ("a?bxhtml", false)] {
        let id = format!("job-{path}");
        scene.happen("Fetch.requestPaused", paused(&id, &format!("{SHOP}{path}"), "Document"));
        assert_eq!(scene.has_said(&id), is_given, "{path}");
        assert_eq!(scene.last_sent("Fetch.continueRequest") == Some(json!({"requestId": id})), !is_given, "{path}");
    }
}

#[test]
fn an_extensions_world_is_closed_however_it_is_named() {
    let scene = Scene::launched();
    scene.happen("Runtime.executionContextCreated", context(1, "https://shop.test"));
    scene.happen("Runtime.executionContextCreated", context(2, "chrome-extension://passwords"));
    let namings = [json!({"contextId": 2}), json!({"contextId": 2.0}), json!({"uniqueContextId": "unique-2"})];
    for params in namings.into_iter().chain([json!({"objectId": "-5.2.1"}), json!({"executionContextId": "2"})]) {
        assert!(scene.refusal("Runtime.callFunctionOn", params.clone()).is_some(), "{params}");
    }
    let twice = r#""params":{"contextId":2,"context\u0049d":1}"#;
    scene.receive(&format!(r#"{{"id":99,"sessionId":"{SESSION}","method":"Runtime.evaluate",{twice}}}"#));
    assert_eq!(scene.last_sent("Runtime.evaluate"), Some(json!({"uniqueContextId": "unique-1"})));
    assert_eq!(scene.last_sent("Runtime.callFunctionOn"), None);
}

#[test]
fn no_command_switches_off_what_the_router_relies_on() {
    let scene = Scene::launched();
    scene.refusal("Page.enable", json!({}));
    scene.browser.sent.take();
    for method in ["Page.disable", "Runtime.disable", "Network.disable", "Fetch.disable", "Page.stopScreencast"] {
        assert_eq!(scene.refusal(method, json!({})), None, "{method}");
    }
    for method in ["Target.setAutoAttach", "Network.setBypassServiceWorker", "Emulation.setFocusEmulationEnabled"] {
        assert_eq!(scene.refusal(method, json!({"autoAttach": false, "bypass": false, "enabled": false})), None);
    }
    let ours = json!({"patterns": [{"resourceType": "Document"}], "handleAuthRequests": false});
    assert_eq!(scene.browser.sent.take(), [("Fetch.enable".to_owned(), ours)]);
}

#[test]
fn stop_lets_paused_requests_go_and_holds_events_back() {
    let scene = Scene::launched();
    for method in ["Fetch.enable", "Page.enable"] {
        scene.refusal(method, json!({}));
    }
    scene.happen("Fetch.requestPaused", paused("job-1", SHOP, "Image"));
    scene.gate.stop(None);
    scene.happen("Page.loadEventFired", json!({}));
    assert_eq!(scene.last_sent("Fetch.continueRequest"), Some(json!({"requestId": "job-1"})));
    assert!(scene.refusal("Page.reload", json!({})).unwrap().starts_with("stopped: "));
    assert!(!scene.has_said("loadEventFired"));
    scene.gate.resume(None);
    scene.settle();
    assert!(scene.has_said("loadEventFired"));
}

#[test]
fn a_run_of_like_commands_is_one_line_of_the_log() {
    let scene = Scene::launched();
    for method in ["Runtime.enable", "Runtime.evaluate", "Runtime.evaluate", "my password is 1843"] {
        scene.refusal(method, json!({}));
    }
    let logged: Vec<_> = scene.world.audited.borrow().iter().map(|entry| entry.tool.clone()).collect();
    assert_eq!(logged, ["Target.attachToTarget", "Runtime.evaluate", "unknown"]);
}

#[test]
fn the_log_names_no_site_once_a_private_tab_was_held() {
    let scene = Scene::launched();
    for (private, method) in [(false, "Runtime.evaluate"), (true, "Page.reload"), (false, "DOM.getDocument")] {
        scene.browser.private.set(private);
        scene.refusal(method, json!({}));
    }
    let named: Vec<_> = scene.world.audited.borrow().iter().map(|entry| entry.site.is_some()).collect();
    assert_eq!(named, [true, true, false, false]);
}
