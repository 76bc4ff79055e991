use std::time::Duration;

use serde_json::{Value, json};
use tabreins_protocol::{
    ErrorCode, Request, TabId,
    wire::{Door, SessionSpec},
};

use super::*;
use crate::browser::{GroupId, TabInfo, WindowId};

const NOW: Duration = Duration::ZERO;
const ANY_TAB: TabRequest = TabRequest { tab: None, loads_address: false };
const NEW_ADDRESS: TabRequest = TabRequest { tab: None, loads_address: true };

fn spec(door: Door, name: &str) -> SessionSpec {
    SessionSpec::new(door, name, name)
}

/// Enrols a session that holds these tabs, all in group 1, and used the last of them last.
fn holding(ledger: &mut Ledger, name: &str, tabs: &[(i32, Origin)]) -> SessionId {
    let id = SessionId::of(&ledger.add_session(&spec(Door::Mcp, name), 0).spec);
    for (tab, origin) in tabs {
        let held = Holding { group: Some(GroupId(1)), ..Holding::new(Holder::Session(id.clone()), *origin) };
        ledger.tabs.insert(TabId(*tab), held);
        ledger.sessions.get_mut(&id).unwrap().current = Some(TabId(*tab));
    }
    id
}

fn open_tab(id: i32, group: Option<i64>) -> TabInfo {
    let (url, title, icon, last_active, active, pinned, private, discarded) = Default::default();
    let (id, window, group) = (TabId(id), WindowId(1), group.map(GroupId));
    TabInfo { id, window, group, url, title, icon, last_active, active, pinned, private, discarded, loading: false }
}

fn chosen(ledger: &Ledger, session: &SessionId, asked: TabRequest) -> Result<Choice, ErrorCode> {
    ledger.choose(session, asked).map_err(|error| error.code)
}

#[test]
fn the_same_name_through_another_door_is_another_session() {
    assert_ne!(SessionId::of(&spec(Door::Mcp, "work")), SessionId::of(&spec(Door::Shell, "work")));
}

#[test]
fn sessions_side_by_side_differ_in_colour() {
    let mut ledger = Ledger::default();
    let colours: std::collections::BTreeSet<_> =
        (0..8).map(|n| ledger.add_session(&spec(Door::Mcp, &n.to_string()), 0).colour.clone()).collect();
    assert_eq!(colours.len(), 8);
}

#[test]
fn a_call_without_a_tab_goes_where_the_contract_says() {
    use {Choice::*, Origin::*};
    let cases = [
        (vec![], Err(ErrorCode::NoTab), Ok(New)),
        (vec![(1, Navigated)], Ok(Held(TabId(1))), Ok(Held(TabId(1)))),
        (vec![(2, Popup), (1, Opened)], Ok(Held(TabId(1))), Ok(Held(TabId(1)))),
        (vec![(1, Opened), (2, Opened)], Err(ErrorCode::Ambiguous), Err(ErrorCode::Ambiguous)),
        (vec![(1, Shared)], Ok(Held(TabId(1))), Ok(New)),
    ];
    for (tabs, for_a_click, for_an_address) in cases {
        let mut ledger = Ledger::default();
        let session = holding(&mut ledger, "a", &tabs);
        assert_eq!(chosen(&ledger, &session, ANY_TAB), for_a_click, "{tabs:?}");
        assert_eq!(chosen(&ledger, &session, NEW_ADDRESS), for_an_address, "{tabs:?}");
    }
}

#[test]
fn a_call_does_not_slide_into_another_tab_when_its_own_has_closed() {
    let mut ledger = Ledger::default();
    let session = holding(&mut ledger, "a", &[(1, Origin::Navigated), (2, Origin::Opened)]);
    ledger.tabs.remove(&TabId(2));
    assert_eq!(chosen(&ledger, &session, ANY_TAB), Err(ErrorCode::NoTab));
}

#[test]
fn only_its_holder_can_name_a_tab_but_anyone_an_offered_one() {
    let mut ledger = Ledger::default();
    let (_, other) = (holding(&mut ledger, "a", &[(1, Origin::Opened)]), holding(&mut ledger, "b", &[]));
    ledger.tabs.insert(TabId(2), Holding::new(Holder::Offered, Origin::Shared));
    let named = |tab| chosen(&ledger, &other, TabRequest { tab: Some(TabId(tab)), ..ANY_TAB });
    assert_eq!([named(1), named(2)], [Err(ErrorCode::NotYours), Ok(Choice::Offered(TabId(2)))]);
    assert_eq!(chosen(&ledger, &other, ANY_TAB), Ok(Choice::Offered(TabId(2))));
    assert_eq!(chosen(&ledger, &other, NEW_ADDRESS), Ok(Choice::New));
}

#[test]
fn after_a_reload_only_tabs_still_in_their_group_are_owned() {
    let mut ledger = Ledger::default();
    holding(&mut ledger, "a", &[(1, Origin::Opened), (2, Origin::Opened), (3, Origin::Opened)]);
    ledger.reconcile_new_run(&[open_tab(1, Some(1)), open_tab(2, None)]);
    assert_eq!(ledger.tabs.keys().collect::<Vec<_>>(), [&TabId(1)]);
}

#[test]
fn after_a_browser_restart_nothing_is_owned_even_if_ids_recur() {
    let mut ledger = Ledger::default();
    holding(&mut ledger, "a", &[(1, Origin::Opened)]);
    ledger.tabs.insert(TabId(2), Holding::new(Holder::Offered, Origin::Shared));
    ledger.reconcile_new_run(&[open_tab(1, Some(99)), open_tab(2, None)]);
    assert!(ledger.tabs.is_empty());
}

#[test]
fn a_freed_tab_goes_to_whoever_holds_least_and_waited_longest() {
    let (mut ledger, mut pool) = (Ledger::default(), Pool::default());
    let holder = holding(&mut ledger, "holder", &[(1, Origin::Opened), (2, Origin::Opened), (3, Origin::Shared)]);
    let (first, second) = (holding(&mut ledger, "first", &[]), holding(&mut ledger, "second", &[]));
    assert!(pool.admit(&ledger, &holder, 2, NOW).is_err());
    let refusal = pool.admit(&ledger, &first, 2, NOW).unwrap_err();
    assert!(refusal.message.contains("\"holder\" holds 2. This session is number 1"), "{refusal}");
    assert!(pool.admit(&ledger, &second, 2, NOW).is_err());

    ledger.tabs.remove(&TabId(1));
    let admitted = [&holder, &second, &first, &second].map(|session| pool.admit(&ledger, session, 2, NOW).is_ok());
    assert_eq!(admitted, [false, false, true, false]);
}

#[test]
fn a_holder_hears_of_a_waiter_once_and_a_place_lapses() {
    let (mut ledger, mut pool) = (Ledger::default(), Pool::default());
    let holder = holding(&mut ledger, "holder", &[(1, Origin::Opened)]);
    let (waiter, late) = (holding(&mut ledger, "waiter", &[]), holding(&mut ledger, "late", &[]));
    assert!(pool.admit(&ledger, &waiter, 1, NOW).is_err());
    assert_eq!(pool.notice_for(&ledger, &late, NOW), None);
    assert!(pool.notice_for(&ledger, &holder, NOW).unwrap().contains("waiting for a tab: \"waiter\""));
    assert_eq!(pool.notice_for(&ledger, &holder, NOW), None);

    ledger.tabs.clear();
    assert!(pool.admit(&ledger, &late, 1, Duration::from_secs(60)).is_ok());
}

#[test]
fn a_session_is_abandoned_by_silence_and_not_by_idleness() {
    let at = Duration::from_secs;
    let mut activity = Activity::new(at(0));
    assert_eq!([119, 120].map(|now| activity.is_abandoned(false, at(now))), [false, true]);
    assert_eq!([1_799, 1_800].map(|now| activity.is_abandoned(true, at(now))), [false, true]);
    activity.hear(at(9_000));
    assert!(!activity.is_abandoned(false, at(9_100)) && !activity.is_abandoned(true, at(9_100)));
    activity.call_began();
    assert!(!activity.is_abandoned(false, at(99_000)));
}

#[test]
fn the_tab_behind_two_quick_popups_is_the_persons() {
    let (mut front_history, window) = (FrontHistory::default(), WindowId(1));
    front_history.activated(window, TabId(1));
    for popup in [TabId(2), TabId(3)] {
        front_history.activated(window, popup);
        front_history.popped_up(popup, NOW);
    }
    assert_eq!(front_history.tab_behind_popups(window, NOW), Some(TabId(1)));
}

#[test]
fn the_focus_goes_back_only_if_a_popup_has_just_taken_it() {
    let (mut front_history, at) = (FrontHistory::default(), Duration::from_secs);
    front_history.focused(WindowId(1), at(0));
    front_history.focused(WindowId(2), at(10));
    assert_eq!([10, 12].map(|now| front_history.window_behind(WindowId(2), at(now))), [Some(WindowId(1)), None]);
}

#[test]
fn a_flow_holds_no_ref_tab_or_password() {
    let mut flow = Flow::default();
    let (written, stable) = ("ref_4".parse().unwrap(), "textbox \"Password\"".parse().ok());
    let elements = vec![super::flow::RecordedElement { written, stable, fingerprint: Default::default() }];
    let fields = json!([{"target": "ref_4", "value": "hunter2"}, {"target": "text=Code", "value": "{{secret:code}}"}]);
    let recorded = Recorded { elements, private: vec![PrivateArgument { field: 0, range: 0..7 }] };
    let request = Request::parse("fill", json!({"fields": fields, "tab": 7})).unwrap();
    flow.add(&request, false, TabId(7), &recorded, &Default::default());
    let fields = json!([
        {"target": "textbox \"Password\"", "value": "{{var:password}}"},
        {"target": "text=Code", "value": "{{secret:code}}"}
    ]);
    let expected = json!({"version": 1, "steps": [{"tool": "fill", "args": {"fields": fields}}]});
    assert_eq!(serde_json::from_str::<Value>(&flow.text(&Default::default(), false)).unwrap(), expected);
    assert_eq!(
        flow.notes(|name| format!("--var {name}=VALUE")),
        ["Hidden values became variables. Replay with --var password=VALUE."]
    );
}
