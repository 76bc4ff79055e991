//! What snapshots and reports say about small pages.

use std::rc::Rc;

use tabreins_page::{
    Document, DocumentKey, Mirror, Numbering, Outline, RefTable, Tree,
    facts::{Child, Fact, FactUpdate, Flag, NodeId},
    report::{self, Meanwhile},
    snapshot::{Selection, Snapshot},
};
use tabreins_protocol::Ref;

/// Reads tags that are all closed. The only attributes are `checked`, `role=` and `id=`, which is a node's number.
fn page(markup: &str) -> Rc<Outline> {
    let (mut facts, mut open) = (Vec::new(), Vec::<(Fact, Vec<Child>)>::new());
    let markup = format!("<body>{markup}</body>");
    for (number, (tag, text)) in (1_000..).zip(markup.split('<').filter_map(|piece| piece.split_once('>'))) {
        if tag.starts_with('/') {
            let (fact, children) = open.pop().expect("an open tag");
            open.last_mut().into_iter().for_each(|(_, siblings)| siblings.push(Child::Element(fact.id)));
            facts.push(Rc::new(Fact { children: children.into(), ..fact }));
        } else {
            let value = |key: &str| tag.split(' ').find_map(|word| word.strip_prefix(key));
            let name = tag.split(' ').next().unwrap_or_default();
            let layout = if matches!(name, "button" | "span") { Flag::InlineBox } else { Flag::Block };
            let fact = Fact {
                id: NodeId(value("id=").and_then(|id| id.parse().ok()).unwrap_or(number)),
                tag: name.into(),
                flags: layout.bit() | value("checked").map_or(0, |_| Flag::Checked.bit()),
                attributes: value("role=").map(|role| ("role".into(), role.into())).into_iter().collect(),
                ..Fact::default()
            };
            open.push((fact, Vec::new()));
        }
        open.last_mut()
            .filter(|_| !text.is_empty())
            .into_iter()
            .for_each(|(_, all)| all.push(Child::Text(text.into())));
    }
    let mut mirror = Mirror::default();
    mirror.update(&mut FactUpdate { version: 1, fresh: true, root: NodeId(1_000), facts, ..FactUpdate::default() });
    Rc::new(Outline::new(Rc::new(Tree::new(&[Document { key: DocumentKey(1), mirror: &mirror, frames: &[] }]))))
}

fn numbered<T>(print: impl FnOnce(&mut Numbering<'_>) -> T) -> T {
    let mut numbers = (1..).map(Ref);
    print(&mut Numbering { table: &mut RefTable::default(), next: &mut || numbers.next().expect("a number") })
}

/// The `in=` of each Drop button, or a dash.
fn contexts(markup: &str) -> String {
    let snapshot = Snapshot::new(
        page(&markup.replace('@', "<button>Drop</button>")),
        &Selection { interactive: true, ..Selection::default() },
    );
    let text = numbered(|numbering| snapshot.page(0, usize::MAX, numbering).0);
    let context = |line: &str| line.split_once(" in=").map_or("-", |(_, context)| context.trim_matches('"')).to_owned();
    text.lines().filter(|line| line.contains("\"Drop\"")).map(context).collect::<Vec<_>>().join(" ")
}

fn changes(old: &str, new: &str) -> Vec<String> {
    let report = numbered(|numbering| report::changes(&page(old), &page(new), &Meanwhile::default(), numbering));
    report.to_string().lines().map(str::to_owned).collect()
}

fn many(count: usize, each: impl Fn(usize) -> String) -> String {
    (1..=count).map(each).collect()
}

#[test]
fn a_control_is_placed_in_its_own_row_or_in_none() {
    for (markup, expected) in [
        (
            "<p>Intro</p><div><div>@<span>5</span></div><div>@<span>2</span></div><div>@<span>9</span></div></div>",
            "5 2 9",
        ),
        ("<p>Intro</p><div><div>@<span>5</span></div><div>@<span>5</span></div><div>@</div></div>", "5 5 -"),
        ("<h2>Files</h2><div>@</div><div>@</div>", "- -"),
        ("<article><h2>Files</h2>@@</article>", "- -"),
        ("<h1>All</h1><h2>Cats</h2>@<h2>Dogs</h2>@", "Cats Dogs"),
        ("<h1>All</h1>@<h2>Cats</h2>@<h2>Dogs</h2>@<h2>Hens</h2>", "- - -"),
        ("<p>Intro</p><span>Cats</span>@<span>Dogs</span>@", "Cats Dogs"),
        ("<span>Intro</span>@<span>Cats</span>@<span>Dogs</span>", "- -"),
        ("<ul><li><div><div>Cats @</div></div>@</li><li>Dogs @</li></ul>", "Cats - Dogs"),
        ("<section><h2>Cats</h2>@</section><aside><h3>Dogs</h3>@</aside>", "Cats Dogs"),
    ] {
        assert_eq!(contexts(markup), expected, "{markup}");
    }
}

#[test]
fn the_heading_of_the_section_before_is_no_context() {
    let form = "<form><div><div><h2>Cats</h2><button>Add</button></div><div><button>Drop</button></div></div></form>";
    let found = numbered(|numbering| tabreins_page::find::find(&page(form), "Drop", numbering));
    assert_eq!(found.trim(), "button \"Drop\" [ref_1]");
}

#[test]
fn like_changes_are_folded_into_the_first_few_and_a_count() {
    let boxes = |state: &str| many(30, |n| format!("<div role=checkbox {state}>Box {n}</div>"));
    assert_eq!(
        changes(&boxes(""), &boxes("checked")),
        [
            "~ checkbox \"Box 1\" [ref_1] (checked)",
            "~ checkbox \"Box 2\" [ref_2] (checked)",
            "~ … and 28 more alike, up to checkbox \"Box 30\""
        ]
    );
    let rows = |count| many(count, |n| format!("<li>Job {n} <button>Stop</button></li>"));
    assert_eq!(
        changes(&rows(30), &rows(1)),
        ["- listitem \"Job 2\"", "- listitem \"Job 3\"", "- … and 27 more, up to listitem \"Job 30\""]
    );
    let added = changes("", &rows(200));
    assert_eq!((added.len(), added[16].as_str()), (17, "+ … and 192 more alike, up to listitem \"Job 200\""));
    assert_eq!(changes("", &rows(20)).len(), 40);
}

#[test]
fn a_calendar_is_folded_only_if_it_opens_while_typing() {
    let week = |week: usize| {
        format!("<tr>{}</tr>", many(7, |day| format!("<td><button>May {}</button></td>", 7 * week - 7 + day)))
    };
    let (field, month) =
        (|text: &str| format!("<p role=textbox>{text}</p>"), format!("<table>{}</table>", many(4, week)));
    assert_eq!(changes(&field(""), &(field("") + &month)).len(), 33);
    let typed = changes(&field(""), &(field("3") + &month));
    assert_eq!((typed.len(), typed[10].as_str()), (11, "+  … and 3 more alike, up to button \"May 28\""));
}

#[test]
fn alerts_come_first() {
    let report = changes("", "<p>Saved drafts</p><p role=alert>The disk is full</p>");
    assert_eq!(report, ["+ alert \"The disk is full\"", "+ text \"Saved drafts\""]);
}

#[test]
fn only_the_part_that_was_shown_counts_as_seen() {
    let old = page("<p id=1>Gone</p><main id=2><p id=3>Empty</p></main><p id=4>Cold</p>");
    let now = page("<main id=2><p id=5>Filled</p></main><p id=4>Warm</p><p id=6>Come</p>");
    let main = now.tree.index_of(tabreins_page::Key { document: DocumentKey(1), node: NodeId(2) }).expect("main");
    let known = old.with_part_of(&now, main).with_part_of(&now, main);
    let report = numbered(|numbering| report::changes(&known, &now, &Meanwhile::default(), numbering));
    assert_eq!(report.to_string(), "- text \"Gone\"\n~ text \"Warm\" was=\"Cold\"\n+ text \"Come\"");
}
