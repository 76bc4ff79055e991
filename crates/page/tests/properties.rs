//! Properties of snapshots and diffs, over random pages.

use std::rc::Rc;

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use tabreins_page::{
    Document, DocumentKey, Line, Mirror, Numbering, Outline, RefTable, Tree,
    diff::{Edit, diff, is_same},
    facts::{Child, Fact, FactUpdate, Flag, NodeId},
    find, report,
    snapshot::{Selection, Snapshot},
    tokens,
};
use tabreins_protocol::{Part, Ref, Role};

const TAGS: [&str; 14] =
    ["div", "p", "span", "a", "button", "h2", "li", "tr", "td", "input", "select", "option", "dialog", "img"];
const ATTRIBUTES: [&str; 8] = ["href", "aria-label", "alt", "title", "class", "role", "placeholder", "aria-level"];
const FLAGS: [Flag; 7] =
    [Flag::Block, Flag::Block, Flag::Preformatted, Flag::Pointer, Flag::Checked, Flag::Transparent, Flag::Modal];
const PLAIN_TEXT: &str = "(mug|plate|bowl|7|)";
const HOSTILE_TEXT: &str = r#"(\n|\r|\u{2028}|\u{85}|"|\\|\[ref_1\]|FORGED|cursor=c1-1|\+ | |x){0,8}"#;

/// One element. Its parent is the element `up` places before it, or the root.
#[derive(Clone, Debug)]
struct Sketch {
    id: u32,
    up: usize,
    tag: &'static str,
    flags: [Flag; 2],
    attribute: (&'static str, String),
    text: String,
}

fn sketches(text: &'static str) -> impl Strategy<Value = Vec<Sketch>> {
    let flags = [select(&FLAGS[..]), select(&FLAGS[..])];
    let parts = (1..6_usize, select(&TAGS[..]), flags, (select(&ATTRIBUTES[..]), text), text);
    vec(parts, 0..40).prop_map(|all| {
        let numbered = all.into_iter().zip(2..);
        numbered.map(|((up, tag, flags, attribute, text), id)| Sketch { id, up, tag, flags, attribute, text }).collect()
    })
}

fn outline(sketches: &[Sketch]) -> Rc<Outline> {
    let mut children: Vec<Vec<Child>> = (0..=sketches.len()).map(|_| Vec::new()).collect();
    for (place, sketch) in sketches.iter().enumerate() {
        children[place + 1].push(Child::Text(sketch.text.as_str().into()));
        children[(place + 1).saturating_sub(sketch.up)].push(Child::Element(NodeId(sketch.id)));
    }
    let described = sketches.iter().map(|sketch| Fact {
        id: NodeId(sketch.id),
        tag: sketch.tag.into(),
        flags: sketch.flags[0].bit() | sketch.flags[1].bit(),
        attributes: [(sketch.attribute.0.into(), sketch.attribute.1.as_str().into())].into(),
        value: sketch.text.as_str().into(),
        ..Fact::default()
    });
    let root = Fact { id: NodeId(1), tag: "body".into(), ..Fact::default() };
    let facts = std::iter::once(root).chain(described).zip(children);
    let facts = facts.map(|(fact, children)| Rc::new(Fact { children: children.into(), ..fact })).collect();
    let mut mirror = Mirror::default();
    mirror.update(&mut FactUpdate { version: 1, fresh: true, root: NodeId(1), facts, ..FactUpdate::default() });
    let tree = Tree::new(&[Document { key: DocumentKey(1), mirror: &mirror, frames: &[] }]);
    Rc::new(Outline::new(Rc::new(tree)))
}

/// A page, and the same page with elements removed, swapped, rewritten and replaced.
fn versions(text: &'static str) -> impl Strategy<Value = (Vec<Sketch>, Vec<Sketch>)> {
    (sketches(text), vec((0..4, 0..40_usize, 0..40_usize, text), 0..6)).prop_map(|(old, changes)| {
        let mut new = old.clone();
        for (kind, here, there, text) in changes {
            let (Some(here), Some(there)) = (here.checked_rem(new.len()), there.checked_rem(new.len())) else { break };
            match kind {
                0 => drop(new.remove(here)),
                1 => new.swap(here, there),
                2 => new[here].text = text,
                _ => new[here].id += 100,
            }
        }
        (old, new)
    })
}

fn numbered<T>(print: impl FnOnce(&mut Numbering<'_>) -> T) -> T {
    let mut numbers = (1..).map(Ref);
    print(&mut Numbering {
        table: &mut RefTable::default(),
        next: &mut || numbers.next().expect("numbers never run out"),
    })
}

fn applied(old: &[Line], edits: &[Edit<'_>]) -> Vec<Line> {
    let mut kept: Vec<Option<&Line>> = old.iter().map(Some).collect();
    let mut placed = Vec::new();
    for edit in edits {
        match *edit {
            Edit::Removed { from } => kept[from] = None,
            Edit::Altered { from, line, .. } => kept[from] = Some(line),
            Edit::Added { to, line } => placed.push((to, line)),
            Edit::Moved { from, to, line } => {
                kept[from] = None;
                placed.push((to, line));
            }
        }
    }
    let mut lines: Vec<Line> = kept.into_iter().flatten().cloned().collect();
    placed.into_iter().for_each(|(to, line)| lines.insert(to, line.clone()));
    lines
}

/// What is left of a line without its quoted strings.
fn unquoted(line: &str) -> String {
    let plain = line.replace("\\\\", "").replace("\\\"", "");
    plain.split('"').step_by(2).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_diff_applied_to_the_old_lines_gives_the_new((old, new) in versions(PLAIN_TEXT)) {
        let (old, new) = (outline(&old), outline(&new));
        let result = applied(&old.lines, &diff(&old.lines, &new.lines));
        prop_assert_eq!(result.len(), new.lines.len());
        prop_assert!(result.iter().zip(&new.lines).all(|(a, b)| is_same(a, b)));
        prop_assert!(diff(&new.lines, &new.lines).is_empty());
    }

    #[test]
    fn paging_yields_every_line_once_within_the_budget(page in sketches(PLAIN_TEXT), budget in 1..120_usize, interactive: bool) {
        let snapshot = Snapshot::new(outline(&page), &Selection { interactive, ..Selection::default() });
        let nodes = |text: &str| text.lines().filter(|line| !line.starts_with('(')).map(str::to_owned).collect::<Vec<_>>();
        let whole = numbered(|numbering| snapshot.page(0, usize::MAX, numbering));
        let mut paged = Vec::new();
        numbered(|numbering| {
            let mut next = Some(0);
            while let Some(start) = next {
                let (text, after) = snapshot.page(start, budget, numbering);
                assert!(nodes(&text).len() <= 1 || text.lines().map(tokens::estimate).sum::<usize>() <= budget);
                paged.extend(nodes(&text));
                next = after;
            }
        });
        prop_assert_eq!((paged.len(), whole.1), (snapshot.lines(), None));
        prop_assert_eq!(paged, nodes(&whole.0));
    }

    #[test]
    fn no_page_text_can_forge_a_line((old, new) in versions(HOSTILE_TEXT)) {
        let (old, new) = (outline(&old), outline(&new));
        let printed = numbered(|numbering| {
            let snapshot = Snapshot::new(old.clone(), &Selection::default()).page(0, usize::MAX, numbering).0;
            let changes: Part = report::changes(&old, &new, &report::Meanwhile::default(), numbering);
            format!("{snapshot}{}\n{changes}", find::find(&new, "forged x", numbering))
        });
        for line in printed.split(['\n', '\r', '\u{2028}', '\u{85}']).map(unquoted) {
            prop_assert!(!line.contains("FORGED") && !line.contains("cursor=") && line.matches("[ref_").count() <= 1, "{}", line);
        }
    }

    #[test]
    fn no_visible_text_is_lost(mut page in sketches("x")) {
        // A field shows its value, and a select its options, in place of their text.
        page.retain(|sketch| !matches!(sketch.tag, "input" | "select" | "option"));
        page.iter_mut().for_each(|sketch| sketch.text = format!(" word{}. ", sketch.id));
        let outline = outline(&page);
        let said: Vec<String> = outline.lines.iter().map(|line| format!("{} {}", line.content.name, line.content.hint)).collect();
        for word in outline.tree.visible_text().split_whitespace() {
            prop_assert!(said.iter().any(|line| line.contains(word)), "{}", word);
        }
    }
}

#[test]
fn a_page_nested_far_deeper_than_any_stack_is_read() {
    let sketch = |id, tag, text: &str| Sketch {
        id,
        up: 1,
        tag,
        flags: [Flag::Block; 2],
        attribute: ("class", String::new()),
        text: text.into(),
    };
    let mut page: Vec<Sketch> = (2..50_000).map(|id| sketch(id, ["div", "li", "span"][id as usize % 3], "")).collect();
    page.push(sketch(50_000, "button", "Bottom"));
    let outline = outline(&page);
    let lines: Vec<_> = outline.lines.iter().map(|line| (line.content.role, line.content.name.as_str())).collect();
    assert_eq!(lines, [(Role::Button, "Bottom")]);
    assert_eq!(numbered(|numbering| find::find(&outline, "bottom", numbering)), "button \"Bottom\" [ref_1]\n");
}
