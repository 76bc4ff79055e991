//! The page's outline as lists by kind, as the difference between two such, and as a tree.

use std::collections::VecDeque;

use serde_json::{Map, Value, json};
use tabreins_protocol::outcome::{OutlineRow, PageOutline};
use tabreins_protocol::{Outcome, Part, TabId, limits, record};

use super::reply;
use crate::dialects::{CallContext, DialectResult, translation::missing_part};

const USUAL_DEPTH: u32 = 5;
const USUAL_NODES: u32 = 200;
/// JSON is built and dropped by recursion.
const DEEPEST: u32 = 50;
const TABS_REMEMBERED: usize = 20;

/// Each list's name, its usual length, and the roles in it.
const KINDS: [(&str, u32, &[&str]); 5] = [
    ("headings", 30, &["heading"]),
    ("links", 50, &["link"]),
    ("buttons", 30, &["button", "clickable", "menuitem", "tab"]),
    (
        "inputs",
        30,
        &["textbox", "searchbox", "combobox", "listbox", "checkbox", "radio", "switch", "slider", "spinbutton"],
    ),
    ("images", 20, &["img"]),
];

record!(Maxima {
    headings as "maxHeadings": Option<u32> = "30 if left out",
    links as "maxLinks": Option<u32> = "50",
    buttons as "maxButtons": Option<u32> = "30",
    inputs as "maxInputs": Option<u32> = "30",
    images as "maxImages": Option<u32> = "20",
    tab as "tabId": Option<TabId> = "",
});
record!(Tree {
    depth as "maxDepth": Option<u32> = "5 if left out",
    nodes as "maxNodes": Option<u32> = "200 if left out",
    tab as "tabId": Option<TabId> = "",
});

/// The last state of the tabs that were looked at most lately.
#[derive(Default)]
pub struct PageStates(VecDeque<(Option<TabId>, PageOutline)>);

impl PageStates {
    fn replace(&mut self, tab: Option<TabId>, now: PageOutline) -> Option<PageOutline> {
        let before = self.0.iter().position(|(known, _)| *known == tab).and_then(|at| self.0.remove(at));
        self.0.truncate(TABS_REMEMBERED - 1);
        self.0.push_front((tab, now));
        before.map(|(_, outline)| outline)
    }
}

impl Maxima {
    fn kinds(&self) -> impl Iterator<Item = (&'static str, usize, &'static [&'static str])> {
        let given = [self.headings, self.links, self.buttons, self.inputs, self.images];
        KINDS.into_iter().zip(given).map(|((name, usual, roles), given)| (name, given.unwrap_or(usual) as usize, roles))
    }
}

fn outline_in(outcome: &Outcome) -> Result<&PageOutline, Outcome> {
    let found =
        outcome.parts.iter().find_map(|part| if let Part::Outline(outline) = part { Some(outline) } else { None });
    Ok(found.ok_or_else(missing_part)?)
}

/// More is fetched than is shown, so that a difference is seen past the end of the lists too. Gives the state before.
async fn look(cx: CallContext<'_>, tab: Option<TabId>) -> Result<(Outcome, Option<PageOutline>), Outcome> {
    let roles: Vec<&str> = KINDS.iter().flat_map(|(.., roles)| roles.iter().copied()).collect();
    let outcome = cx.ask("outline", json!({"roles": roles, "limit": limits::OUTLINE_ROWS, "tab": tab})).await?;
    let before = cx.memory().page_states.replace(outcome.tab.as_ref().map(|tab| tab.id), outline_in(&outcome)?.clone());
    Ok((outcome, before))
}

fn of_roles<'a>(outline: &'a PageOutline, roles: &[&str]) -> Vec<&'a OutlineRow> {
    outline.rows.iter().filter(|row| roles.contains(&row.role.as_str())).collect()
}

fn describe(row: &OutlineRow, name_key: &str) -> Value {
    let facts = [
        ("role", json!(row.role)),
        (name_key, json!(row.name)),
        ("selector", json!(row.reference.map(|reference| reference.to_string()))),
        ("level", json!(row.level)),
        ("href", json!(row.href)),
        ("value", json!(row.value)),
    ];
    let facts = facts.into_iter().filter(|(_, fact)| !fact.is_null()).map(|(name, fact)| (name.to_owned(), fact));
    facts.chain(row.states.iter().map(|state| (state.clone(), true.into()))).collect::<Map<_, _>>().into()
}

fn listed(kind: &str, rows: &[&OutlineRow], most: usize) -> Value {
    let name_key = match kind {
        "inputs" => "label",
        "images" => "alt",
        _ => "text",
    };
    rows.iter().take(most).map(|row| describe(row, name_key)).collect()
}

pub async fn get(cx: CallContext<'_>, maxima: Maxima) -> DialectResult {
    let (outcome, _) = look(cx, maxima.tab).await?;
    let (outline, mut fields, mut counts) = (outline_in(&outcome)?, json!({}), json!({}));
    for (kind, most, roles) in maxima.kinds() {
        let rows = of_roles(outline, roles);
        let total: usize =
            outline.totals.iter().filter(|(role, _)| roles.contains(&role.as_str())).map(|(_, n)| n).sum();
        fields[kind] = listed(kind, &rows, most);
        counts[kind] = json!({"shown": rows.len().min(most), "total": total});
    }
    fields["counts"] = counts;
    reply(outcome, fields)
}

pub async fn diff(cx: CallContext<'_>, maxima: Maxima) -> DialectResult {
    let (outcome, before) = look(cx, maxima.tab).await?;
    let Some(before) = before else { return reply(outcome, json!({"firstCall": true})) };
    let (mut fields, mut differences) = (json!({"firstCall": false}), 0);
    for (kind, most, roles) in maxima.kinds() {
        let (mut removed, mut added) = (of_roles(&before, roles), of_roles(outline_in(&outcome)?, roles));
        // Each row cancels one equal row, so that a second "Delete" button is reported.
        added
            .retain(|row| removed.iter().position(|old| old.says_the_same(row)).map(|at| removed.remove(at)).is_none());
        let is_same_element =
            |row: &&OutlineRow| row.reference.is_some() && removed.iter().any(|old| old.reference == row.reference);
        let (changed, added): (Vec<_>, Vec<_>) = added.into_iter().partition(is_same_element);
        removed.retain(|old| changed.iter().all(|row| row.reference != old.reference));
        differences += added.len() + removed.len() + changed.len();
        let [added, removed, changed] = [added, removed, changed].map(|rows| listed(kind, &rows, most));
        fields[kind] = json!({"added": added, "removed": removed, "changed": changed});
    }
    fields["differences"] = differences.into();
    reply(outcome, fields)
}

pub async fn tree(cx: CallContext<'_>, Tree { depth, nodes, tab }: Tree) -> DialectResult {
    let (depth, limit) = (depth.unwrap_or(USUAL_DEPTH).min(DEEPEST), nodes.unwrap_or(USUAL_NODES));
    let outcome = cx.ask("outline", json!({"depth": depth, "limit": limit, "tab": tab})).await?;
    let outline = outline_in(&outcome)?;
    let total: usize = outline.totals.values().sum();
    let fields = json!({
        "tree": {"role": "document", "children": nested(&outline.rows)},
        "nodeCount": outline.rows.len(),
        "truncated": total > outline.rows.len(),
    });
    reply(outcome, fields)
}

fn nested(mut rows: &[OutlineRow]) -> Vec<Value> {
    let mut nodes = Vec::new();
    while let Some((row, rest)) = rows.split_first() {
        let (inner, after) = rest.split_at(rest.iter().take_while(|inner| inner.depth > row.depth).count());
        let mut node = describe(row, "name");
        if !inner.is_empty() {
            node["children"] = nested(inner).into();
        }
        nodes.push(node);
        rows = after;
    }
    nodes
}
