use tabreins_protocol::{
    ErrorCode::{Blocked, InvalidArgument, NeedsApproval, Stopped},
    Part,
    wire::StoredSecret,
};

use super::*;
use crate::{gate::fixture::Keychain, store::Lifetime};

fn with_secret(value: &str) -> Scene {
    let scene = Scene::personal();
    let secret = StoredSecret { value: value.into(), sites: patterns(&["shop.test"]) };
    scene.world.secrets.borrow_mut().insert("PW".into(), secret);
    scene
}

fn expanded(scene: &Scene, address: &str, text: &str) -> Result<String> {
    let pieces = block_on(scene.agent.expand_secrets(&call(), &frame(address), text))?;
    Ok(pieces.into_iter().map(|piece| piece.text).collect())
}

#[test]
fn stop_cancels_the_running_call_and_holds_until_resumed() {
    let scene = Scene::launched(&[], &[]);
    let running = call();
    let work = async {
        scene.gate.stop(Some("one"));
        running.cancelled().await.into()
    };
    assert_eq!(block_on(scene.agent.supervise(&running, "wait", work)).error.unwrap().code, Stopped);
    assert_eq!(scene.refusal::<Read>(SHOP), Some(Stopped));
    scene.gate.resume(Some("one"));
    assert_eq!(scene.refusal::<Read>(SHOP), None);
}

#[test]
fn stop_outlasts_the_worker_and_the_session() {
    let scene = Scene::personal();
    scene.gate.stop(Some("one"));
    let mut scene = scene.after_worker_restart();
    scene.agent.end();
    scene.agent = scene.gate.session("one", &spec("one"));
    assert_eq!(scene.refusal::<Read>(SHOP), Some(Stopped));
    assert_eq!(scene.gate.overview().sessions.len(), 1);
}

#[test]
fn a_restart_of_the_browser_drops_session_grants_but_not_stop() {
    let scene = Scene::personal();
    scene.refusal::<Read>(SHOP);
    scene.answer(Reply::Allow(Span::Session, Level::Act));
    scene.gate.stop(Some("one"));
    let mut scene = scene.after_worker_restart();
    scene.gate.take_up(|_| false, |_| false);
    scene.agent = scene.gate.session("one", &spec("one"));
    assert_eq!(scene.refusal::<Read>(SHOP), Some(Stopped));
    scene.gate.resume(Some("one"));
    assert_eq!(scene.refusal::<Read>(SHOP), Some(ErrorCode::NeedsApproval));
}

#[test]
fn stopping_all_holds_new_sessions_too() {
    let mut scene = Scene::launched(&[], &[]);
    scene.gate.stop(None);
    scene.agent = scene.gate.session("two", &spec("two"));
    assert_eq!(scene.refusal::<Read>(SHOP), Some(Stopped));
}

#[test]
fn the_audit_entry_names_the_origin_and_the_decision() {
    let scene = Scene::launched(&[], &["pay.test"]);
    scene.refusal::<Act>(SHOP);
    scene.refusal::<Act>("https://pay.test/?card=1");
    let audited = scene.world.audited.borrow();
    let seen: Vec<_> = audited.iter().map(|entry| (entry.site.as_deref().unwrap(), entry.decision.as_str())).collect();
    assert_eq!(seen, [("https://shop.test", "allowed"), ("https://pay.test", "blocked")]);
}

#[test]
fn a_secret_expands_once_and_only_on_its_site() {
    let scene = with_secret("{{secret:PW}}!");
    assert_eq!(expanded(&scene, SHOP, "{{x}} {{{ Secret : PW }}}").unwrap(), "{{x}} {{{secret:PW}}!}");
    assert_eq!(code(expanded(&scene, "https://shop.test.evil.test/", "{{secret:PW}}")), Some(Blocked));
    assert_eq!(code(expanded(&scene, "about:blank", "{{secret:PW}}")), Some(Blocked));
    assert_eq!(code(expanded(&scene, SHOP, "{{secret:OTHER}}")), Some(InvalidArgument));
}

fn shown(scene: &Scene) -> String {
    block_on(scene.agent.supervise(&call(), "snapshot", async { Part::Note("is hunter2".into()).into() })).text()
}

/// The secret was typed, and then the extension restarted with the keychain in this state.
fn restarted_with(keychain: Keychain) -> Scene {
    let scene = with_secret("hunter2");
    scene.rule("*.test", Permission::Granted(Level::Act));
    expanded(&scene, SHOP, "{{secret:PW}}").unwrap();
    scene.world.keychain.set(keychain);
    scene.world.store.end_run();
    scene.after_worker_restart()
}

#[test]
fn a_used_secret_stays_hidden_over_a_workers_restart_without_the_keychain() {
    let scene = with_secret("hunter2");
    expanded(&scene, SHOP, "{{secret:PW}}").unwrap();
    scene.world.secrets.borrow_mut().clear();
    assert_eq!(shown(&scene.after_worker_restart()), "is {{secret:PW}}");
}

#[test]
fn a_secret_that_cannot_be_looked_up_closes_its_own_sites_until_it_can() {
    for keychain in [Keychain::Locked, Keychain::Silent] {
        let scene = restarted_with(keychain);
        assert_eq!(scene.refusal::<Read>(SHOP), Some(NeedsApproval));
        assert_eq!(scene.refusal::<Read>("https://news.test/"), None);
        assert!(!scene.agent.may_see(&url(SHOP)));
    }
    let scene = restarted_with(Keychain::Locked);
    assert_eq!(scene.refusal::<Read>(SHOP), Some(NeedsApproval));
    scene.world.keychain.set(Keychain::Open);
    assert_eq!((scene.refusal::<Read>(SHOP), shown(&scene).as_str()), (None, "is {{secret:PW}}"));
}

#[test]
fn a_removed_secret_closes_nothing() {
    let scene = restarted_with(Keychain::Locked);
    scene.world.secrets.borrow_mut().clear();
    assert_eq!(scene.refusal::<Read>(SHOP), None);
}

#[test]
fn the_names_that_version_1_stored_are_looked_up_and_their_sites_learnt() {
    let scene = with_secret("hunter2");
    scene.rule("*.test", Permission::Granted(Level::Act));
    block_on(scene.world.store.set(Lifetime::Durable, "secrets-used", r#"{"version":1,"value":["PW"]}"#)).unwrap();
    scene.world.keychain.set(Keychain::Locked);
    let scene = scene.after_worker_restart();
    assert_eq!([SHOP, "https://news.test/"].map(|it| scene.refusal::<Read>(it)), [Some(NeedsApproval), None]);
    scene.world.keychain.set(Keychain::Open);
    assert_eq!((scene.refusal::<Read>(SHOP), shown(&scene).as_str()), (None, "is {{secret:PW}}"));
}
