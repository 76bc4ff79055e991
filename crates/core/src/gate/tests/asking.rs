use futures::future::pending;
use tabreins_protocol::ErrorCode::{Blocked, Denied, NeedsApproval};

use super::*;
use crate::browser::{TabInfo, WindowId};

fn asked_about_the_shop() -> Scene {
    let scene = Scene::personal();
    assert_eq!(scene.refusal::<Read>(SHOP), Some(NeedsApproval));
    scene
}

#[test]
fn a_repeated_call_adds_no_question_and_a_late_answer_counts_after_a_restart() {
    let scene = asked_about_the_shop();
    assert_eq!(scene.refusal::<Read>(SHOP), Some(NeedsApproval));
    let scene = scene.after_worker_restart();
    assert_eq!(scene.gate.overview().questions.len(), 1);
    scene.answer(Reply::Allow(Span::Session, Level::Act));
    assert_eq!(scene.after_worker_restart().refusal::<Act>(SHOP), None);
}

#[test]
fn a_session_grant_is_for_one_origin_and_one_session() {
    let mut scene = asked_about_the_shop();
    scene.answer(Reply::Allow(Span::Session, Level::Act));
    assert_eq!(scene.refusal::<Read>("http://shop.test/"), Some(NeedsApproval));
    scene.agent = scene.gate.session("two", &spec("two"));
    assert_eq!(scene.refusal::<Read>(SHOP), Some(NeedsApproval));
}

#[test]
fn once_serves_one_call() {
    let scene = asked_about_the_shop();
    scene.answer(Reply::Allow(Span::Once, Level::Read));
    assert_eq!([scene.refusal::<Read>(SHOP), scene.refusal::<Read>(SHOP)], [None, Some(NeedsApproval)]);
}

#[test]
fn always_outlasts_the_browser_and_settles_other_sessions_questions() {
    let mut scene = asked_about_the_shop();
    scene.agent = scene.gate.session("two", &spec("two"));
    assert_eq!(scene.refusal::<Read>(SHOP), Some(NeedsApproval));
    scene.answer(Reply::Allow(Span::Always, Level::Act));
    assert!(!scene.gate.has_questions());
    scene.world.store.end_run();
    assert_eq!(Scene::in_world(scene.world, None).refusal::<Act>(SHOP), None);
}

#[test]
fn a_denial_is_not_asked_again_and_leaves_lower_levels_alone() {
    let scene = Scene::personal();
    scene.rule("shop.test", Permission::Granted(Level::Read));
    assert_eq!(scene.refusal::<Act>(SHOP), Some(NeedsApproval));
    scene.answer(Reply::Deny);
    assert_eq!([scene.refusal::<Read>(SHOP), scene.refusal::<Full>(SHOP)], [None, Some(Denied)]);
    assert!(!scene.gate.has_questions());
}

#[test]
fn checking_a_frame_and_running_unattended_never_prompt() {
    let mut scene = Scene::personal();
    assert_eq!(code(scene.agent.check::<Read>(&call(), &frame(SHOP))), Some(NeedsApproval));
    scene.agent = scene.gate.session("one", &SessionSpec { unattended: true, ..spec("one") });
    assert_eq!(scene.refusal::<Read>(SHOP), Some(NeedsApproval));
    assert!(scene.world.announced.borrow().is_empty());
}

#[test]
fn one_answer_approves_a_list_of_sites() {
    let scene = Scene::personal();
    let sites = patterns(&["*.wiki.test", "shop.test"]);
    let request = || code(block_on(scene.agent.request_sites(&call(), &sites, Level::Read)));
    assert_eq!(request(), Some(NeedsApproval));
    scene.answer(Reply::Allow(Span::Session, Level::Read));
    assert_eq!([request(), scene.refusal::<Read>(SHOP), scene.refusal::<Read>("http://a.wiki.test/")], [None; 3]);
    scene.rule("shop.test", Permission::Blocked);
    assert_eq!(request(), Some(Blocked));
}

#[test]
fn a_requested_tab_stays_unnamed_until_it_is_shared() {
    let scene = Scene::personal();
    let (url, title) = (SHOP.into(), "Cart".into());
    let (icon, last_active, pinned, private, discarded) = Default::default();
    let tab = TabInfo {
        id: TabId(7),
        window: WindowId(1),
        group: None,
        url,
        title,
        icon,
        last_active,
        active: true,
        pinned,
        private,
        discarded,
        loading: false,
    };
    scene.world.front_tab.replace(Some(tab));
    assert!(!block_on(scene.agent.request_tab(&call())).unwrap_err().message.contains("shop"));
    scene.answer(Reply::Yes);
    assert_eq!(block_on(scene.agent.request_tab(&call())), Ok(TabId(7)));
    assert_eq!([scene.refusal::<Read>(SHOP), scene.refusal::<Act>(SHOP)], [None, Some(NeedsApproval)]);
    scene.gate.unshare(TabId(7));
    assert_eq!(scene.refusal::<Read>(SHOP), Some(NeedsApproval));
}

#[test]
fn an_offered_tab_opens_only_the_site_that_it_showed() {
    let (scene, tab, elsewhere) = (Scene::personal(), TabId(7), "https://bank.test/");
    scene.gate.offer(tab, &url(SHOP));
    assert!(scene.agent.may_see_tab(tab, &url(SHOP)) && !scene.agent.may_see_tab(tab, &url(elsewhere)));
    scene.agent.accept_shared(tab);
    assert_eq!([scene.refusal::<Read>(SHOP), scene.refusal::<Read>(elsewhere)], [None, Some(NeedsApproval)]);
}

#[test]
fn a_yes_to_an_upload_is_for_those_files_once() {
    let scene = Scene::personal();
    let upload = |name: &str| code(block_on(scene.agent.approve_upload(&call(), &frame(SHOP), &[name.into()])));
    assert_eq!(upload("cv.pdf"), Some(NeedsApproval));
    scene.answer(Reply::Yes);
    assert_eq!(
        [upload("keys.txt"), upload("cv.pdf"), upload("cv.pdf")],
        [Some(NeedsApproval), None, Some(NeedsApproval)]
    );
    scene.rule("shop.test", Permission::Granted(Level::Full));
    assert_eq!(upload("keys.txt"), None);
}

#[test]
fn a_handover_shows_the_tab_once_and_lasts_until_done() {
    let scene = Scene::personal();
    let wait = || block_on(scene.agent.hand_over(&call(), TabId(1), "Sign in", pending::<Result<()>>()));
    assert_eq!([code(wait()), code(wait())], [Some(NeedsApproval); 2]);
    assert!(scene.agent.is_handed_over(TabId(1)));
    scene.answer(Reply::Yes);
    assert_eq!(wait(), Ok(None));
    assert_eq!(*scene.world.shown.borrow(), [TabId(1)]);
}
