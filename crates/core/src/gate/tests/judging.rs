use tabreins_protocol::{
    ErrorCode::{Blocked, NeedsApproval, RestrictedPage},
    rules::{Grant, ManagedPolicy},
    screens::RulesFault,
};

use super::*;
use crate::store::{Lifetime, Store};

#[test]
fn a_launched_browser_gives_full_permission_to_what_its_flags_leave() {
    let scene = Scene::launched(&["*.shop.test"], &["pay.shop.test"]);
    assert_eq!(scene.refusal::<Full>(SHOP), None);
    assert_eq!(scene.refusal::<Read>("https://other.test/"), Some(Blocked));
    let refusal = scene.agent.refuses_load(&url("https://PAY.shop.test./")).unwrap();
    assert!(refusal.message.contains("--block pay.shop.test"), "{refusal}");
    assert_eq!(scene.agent.refuses_load(&url("http://a..other.test/")).unwrap().code, RestrictedPage);
    assert!(scene.world.announced.borrow().is_empty());
}

#[test]
fn flags_only_narrow_in_the_persons_browser() {
    let mut scene = Scene::personal();
    scene.rule("other.test", Permission::Granted(Level::Full));
    scene.agent = scene.gate.session("one", &SessionSpec { allow: patterns(&["shop.test"]), ..spec("one") });
    assert_eq!(scene.refusal::<Read>(SHOP), Some(NeedsApproval));
    assert_eq!(scene.refusal::<Read>("https://other.test/"), Some(Blocked));
}

#[test]
fn pages_of_no_web_site_are_restricted_even_with_full_permission() {
    let scene = Scene::launched(&[], &[]);
    for address in [
        "file:///notes.txt",
        "javascript:alert(1)",
        "data:text/html,hi",
        "view-source:https://shop.test/",
        "chrome://settings/",
        "about:version",
        "chrome-extension://abc/prompt.html",
        "blob:chrome-extension://abc/1",
        "https://chromewebstore.google.com/",
    ] {
        assert_eq!(scene.refusal::<Read>(address), Some(RestrictedPage), "{address}");
        assert_eq!(code(block_on(scene.agent.destination(&call(), &url(address)))), Some(RestrictedPage), "{address}");
    }
}

#[test]
fn a_frame_is_judged_by_whose_content_it_holds() {
    let scene = Scene::launched(&[], &["shop.test"]);
    let judged = |address, origin: &str| {
        code(scene.agent.check::<Read>(&call(), &Frame { origin: origin.into(), ..frame(address) }))
    };
    assert_eq!(judged("about:blank", "https://shop.test"), Some(Blocked));
    assert_eq!(judged("about:blank", "chrome-extension://abc"), Some(RestrictedPage));
    assert_eq!(judged("blob:https://shop.test/1", "https://shop.test"), Some(Blocked));
    assert_eq!(judged(SHOP, "null"), Some(Blocked));
    assert_eq!(judged("about:blank", "null"), None);
}

#[test]
fn an_empty_tab_runs_no_script_in_the_persons_browser() {
    assert_eq!(Scene::personal().refusal::<Full>("about:blank"), Some(RestrictedPage));
}

#[test]
fn a_block_wins_over_a_grant_and_a_level_includes_those_below() {
    let scene = Scene::personal();
    scene.rule("*.shop.test", Permission::Granted(Level::Act));
    assert!(!scene.agent.has_refusals());
    assert_eq!((scene.refusal::<Read>(SHOP), scene.refusal::<Full>(SHOP)), (None, Some(NeedsApproval)));
    scene.rule("*.test", Permission::Blocked);
    assert!(scene.agent.has_refusals());
    assert_eq!(scene.refusal::<Read>(SHOP), Some(Blocked));
}

#[test]
fn managed_policy_overrides_the_person() {
    let scene = Scene::personal();
    scene.rule("*.test", Permission::Granted(Level::Full));
    scene.rule("wiki.test", Permission::Blocked);
    scene.gate.set_policy(Ok(ManagedPolicy {
        blocked_sites: patterns(&["pay.shop.test"]),
        allowed_sites: patterns(&["*.shop.test", "wiki.test"]),
        grants: vec![Grant { site: "wiki.test".parse().unwrap(), level: Level::Read, guarded: false }],
        max_level: Some(Level::Act),
        ..ManagedPolicy::default()
    }));
    assert_eq!((scene.refusal::<Act>(SHOP), scene.refusal::<Full>(SHOP)), (None, Some(Blocked)));
    assert_eq!(scene.refusal::<Read>("https://pay.shop.test/"), Some(Blocked));
    assert_eq!(scene.refusal::<Read>("https://other.test/"), Some(Blocked));
    assert_eq!(scene.refusal::<Read>("https://wiki.test/"), None);

    scene.gate.set_policy(Err("no such level".into()));
    assert_eq!(scene.refusal::<Read>(SHOP), Some(Blocked));
}

#[test]
fn damaged_rules_close_every_site_and_are_kept() {
    let (world, damaged) = (Rc::<FakeDeps>::default(), r#"{"version":1,"value":{"shop.te"#);
    block_on(world.store.set(Lifetime::Durable, "rules", damaged)).unwrap();
    let scene = Scene::in_world(world, None);
    assert!(scene.agent.refuses_load(&url(SHOP)).unwrap().message.contains("damaged"));
    assert!(
        matches!(&scene.gate.overview().faults[..], [RulesFault::Rules { text: Some(text), .. }] if text == damaged)
    );

    block_on(scene.gate.reset_rules()).unwrap();
    assert_eq!(scene.refusal::<Read>(SHOP), Some(NeedsApproval));
    assert_eq!(block_on(scene.world.store.get(Lifetime::Durable, "rules.damaged")), Ok(Some(damaged.into())));
}

#[test]
fn lost_rules_close_every_site_until_the_person_starts_afresh() {
    let saved_now = Scene::personal();
    saved_now.rule("shop.test", Permission::Blocked);
    let (world, unmarked) = (Rc::<FakeDeps>::default(), r#"{"version":1,"value":{"shop.test":"blocked"}}"#);
    block_on(world.store.set(Lifetime::Durable, "rules", unmarked)).unwrap();

    for scene in [saved_now, Scene::in_world(world, None)] {
        block_on(scene.world.store.remove(Lifetime::Durable, "rules")).unwrap();
        let scene = scene.after_worker_restart().after_worker_restart();
        assert_eq!(scene.refusal::<Read>("https://other.test/"), Some(Blocked));
        assert_eq!(scene.gate.overview().faults, [RulesFault::RulesLost]);

        block_on(scene.gate.reset_rules()).unwrap();
        assert_eq!(scene.after_worker_restart().refusal::<Read>(SHOP), Some(NeedsApproval));
    }
}
