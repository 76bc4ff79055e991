//! Random pages that change at random: an outline that follows the changes equals one that is built afresh.

use std::rc::Rc;

use proptest::{prelude::*, test_runner::RngSeed, test_runner::TestRng};

use crate::{
    Document, DocumentKey, Embedded, Mirror, Outline, Tree,
    facts::{Child, Fact, FactUpdate, Flag, NodeId},
};

const TAGS: &str = "div div div div div p span span a a button button label label input input input ul li li h2 table \
    tr td th select option dialog details summary section img form fieldset legend svg title canvas br";
const ATTRIBUTES: &str = "href=/a href=/b aria-label=Named title=Tip class=close class=port class=port-out class=active \
    class=icon-trash role=alert role=tab role=menu role=menuitem role=combobox role=row role=listbox role=status \
    role=dialog role=grid role=none type=checkbox type=range type=radio tabindex=0 aria-hidden=true inert= open= \
    aria-haspopup=true colspan=2 name=password";
const TEXTS: [&str; 12] =
    ["Mug", "Plate", " ", " ", "", "×", "7", "Add to basket.", " close ", "Password", "a\n  b", ", so"];
const RARE_FLAGS: [Flag; 20] = {
    use Flag::*;
    [
        InlineBox,
        Undisplayed,
        Invisible,
        Transparent,
        BoxClipped,
        BoxClipped,
        TextClipped,
        Pointer,
        Pointer,
        Listening,
        Grabbable,
        Preformatted,
        Scrolls,
        Editable,
        Selected,
        Modal,
        OnTop,
        Raised,
        Struck,
        DrawnEditor,
    ]
};

struct RandomDocument<'a> {
    random: &'a mut TestRng,
    /// By number, the root first. Some are not in the document.
    facts: &'a mut Vec<Fact>,
    changed: Vec<usize>,
}

impl RandomDocument<'_> {
    fn below(&mut self, limit: usize) -> usize {
        self.random.next_u32() as usize % limit
    }

    fn word_of(&mut self, list: &'static str) -> &'static str {
        let words: Vec<&str> = list.split_whitespace().collect();
        words[self.below(words.len())]
    }

    fn text(&mut self) -> Child {
        Child::Text(TEXTS[self.below(TEXTS.len())].into())
    }

    fn edit(&mut self, at: usize) -> &mut Fact {
        self.changed.push(at);
        &mut self.facts[at]
    }

    fn restyle(&mut self, at: usize) {
        let is_block =
            self.below(4) < if matches!(&*self.facts[at].tag, "a" | "span" | "label" | "input") { 1 } else { 3 };
        let rare = (0..self.below(5) / 2).fold(0, |flags, _| flags | RARE_FLAGS[self.below(RARE_FLAGS.len())].bit());
        let attributes = (0..self.below(3)).filter_map(|_| self.word_of(ATTRIBUTES).split_once('='));
        let attributes = attributes.map(|(name, value)| (name.into(), value.into())).collect();
        let [labels, labelled_by] = [if &*self.facts[at].tag == "input" { 3 } else { 60 }, 12].map(|rarity| {
            (self.below(rarity) == 0).then(|| NodeId(self.below(self.facts.len()) as u32)).into_iter().collect()
        });
        let fact = self.edit(at);
        *fact = Fact { flags: u32::from(is_block) | rare, attributes, labels, labelled_by, ..fact.clone() };
    }

    fn insert(&mut self, parent: usize, child: Child) {
        let mut children = self.facts[parent].children.to_vec();
        children.insert(self.below(children.len() + 1), child);
        self.edit(parent).children = children.into();
    }

    fn add(&mut self, parent: usize, tag: &str, levels: usize) {
        let at = self.facts.len();
        self.facts.push(Fact { id: NodeId(at as u32), tag: tag.into(), ..Fact::default() });
        self.restyle(at);
        self.insert(parent, Child::Element(NodeId(at as u32)));
        for _ in 0..self.below(4) + levels / 2 {
            let usual = match tag {
                "table" => "tr",
                "tr" => "td td th",
                "td" | "th" => "input span button",
                "ul" => "li",
                "li" => "a ul span",
                "select" => "option",
                _ => TAGS,
            };
            if levels == 0 || self.below(3) == 0 {
                let text = self.text();
                self.insert(at, text);
            } else {
                let tag = self.word_of(usual);
                self.add(at, tag, levels - 1);
            }
        }
    }

    fn remove_child(&mut self, parent: usize) -> Option<Child> {
        let mut children = self.facts[parent].children.to_vec();
        let removed = (!children.is_empty()).then(|| children.remove(self.below(children.len())));
        self.edit(parent).children = children.into();
        removed
    }

    fn change(&mut self) {
        let [here, there] = [(); 2].map(|()| self.below(self.facts.len()));
        let (text, tag) = (self.text(), self.word_of(TAGS));
        match self.below(20) {
            0..5 => self.restyle(here),
            5..8 => self.insert(here, text),
            8..11 => self.add(here, tag, 2),
            11..14 => drop(self.remove_child(here)),
            14..17 => self.remove_child(here).into_iter().for_each(|moved| self.insert(there, moved)),
            17..19 => self.edit(here).value = tag.into(),
            // An element that is back, that two parents list, or of which nothing is known.
            _ => self.insert(here, Child::Element(NodeId(there as u32 + 1))),
        }
    }

    fn send(self, mirror: &mut Mirror, fresh: bool) {
        let sent = if fresh { Vec::from_iter(0..self.facts.len()) } else { self.changed };
        let facts = sent.into_iter().map(|at| Rc::new(self.facts[at].clone())).collect();
        mirror.update(&mut FactUpdate { version: 1, fresh, facts, ..FactUpdate::default() });
    }
}

/// All that others can learn from an outline and its tree.
fn all_about(outline: &Outline, facts: &[Vec<Fact>]) -> Vec<String> {
    let tree = &outline.tree;
    let node = |at: usize| {
        let node = &tree.nodes[at];
        let place = (tree.key(at), tree.parent(at), tree.end(at), &node.span, tree.unread_because(at));
        let labels = (tree.labelled_control(at), tree.labels_beside.get(&at), tree.name(at));
        format!("{place:?} {:?} {labels:?}", (node.role, node.sight, node.inert, node.pressable, node.in_editor))
    };
    let keys = facts.iter().zip(0..).flat_map(|(facts, document)| facts.iter().map(move |fact| (document, fact.id)));
    let indexes =
        Vec::from_iter(keys.map(|(key, node)| tree.index_of(crate::Key { document: DocumentKey(key), node })));
    let whole = format!("{:?}", (tree.visible_text(), indexes, &tree.notable, &tree.dialogs, tree.modal));
    (0..tree.nodes.len()).map(node).chain([whole]).chain(outline.lines.iter().map(|line| format!("{line:?}"))).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 80, rng_seed: RngSeed::Fixed(25), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_outline_that_follows_changes_equals_a_fresh_one(mut random in Just(()).prop_perturb(|(), random| random)) {
        let body = || vec![Fact { tag: "body".into(), flags: Flag::Block.bit(), ..Fact::default() }];
        let (mut facts, mut mirrors) = ([body(), body()], [Mirror::default(), Mirror::default()]);
        let (mut followed, mut copied) = (None::<Outline>, 0);
        for round in 0..12 {
            for (place, (facts, mirror)) in facts.iter_mut().zip(&mut mirrors).enumerate() {
                let mut document = RandomDocument { random: &mut random, facts, changed: Vec::new() };
                if round == 0 {
                    document.add(0, if place == 0 { "iframe" } else { "ul" }, place);
                    ["div", "table", "form", "ul"].iter().skip(2 * place).for_each(|tag| document.add(0, tag, 4 - place));
                }
                (0..document.below(3 - place)).for_each(|_| document.change());
                let fresh = round == 0 || document.below(30) == 0;
                document.send(mirror, fresh);
            }
            let inner = if round % 5 == 4 { Embedded::Unread("stuck".into()) } else { Embedded::Document(DocumentKey(1)) };
            let frames = [(NodeId(1), inner)];
            let documents = [0, 1].map(|at| Document { key: DocumentKey(at as u32), mirror: &mirrors[at], frames: &frames[at..] });

            let afresh = || Outline::new(Rc::new(Tree::new(&documents)));
            let outline = followed.as_ref().map_or_else(afresh, |earlier| earlier.after(&documents));
            let (found, expected) = (all_about(&outline, &facts), all_about(&afresh(), &facts));
            prop_assert_eq!(found.iter().zip(&expected).find(|(found, expected)| found != expected), None);
            prop_assert_eq!(found.len(), expected.len());
            copied += outline.lines.iter().filter(|line| Rc::strong_count(&line.content) > 1).count();
            followed = Some(outline);
        }
        prop_assume!(copied > 0);
    }
}

#[test]
fn a_change_in_one_row_has_only_that_row_worked_out() {
    let element = |id: u32, tag: &str, children: Vec<Child>| {
        Rc::new(Fact { id: NodeId(id), tag: tag.into(), flags: 1, children: children.into(), ..Fact::default() })
    };
    let row = |id: u32, text: &str| element(id, "p", vec![Child::Text(text.into())]);
    let body = |rows: u32| element(0, "body", (1..=rows).rev().map(|id| Child::Element(NodeId(id))).collect());
    let mut mirror = Mirror::default();
    let mut update = |fresh, facts, earlier: Option<&Outline>| {
        mirror.update(&mut FactUpdate { version: 1, fresh, facts, ..FactUpdate::default() });
        let documents = [Document { key: DocumentKey(0), mirror: &mirror, frames: &[] }];
        earlier.map_or_else(|| Outline::new(Rc::new(Tree::new(&documents))), |earlier| earlier.after(&documents))
    };
    let first = update(true, (1..=100).map(|id| row(id, "Old")).chain([body(100)]).collect(), None);
    let second = update(false, vec![row(50, "Changed"), row(101, "Added"), body(101)], Some(&first));
    let worked_out = second.lines.iter().filter(|line| Rc::strong_count(&line.content) == 1);
    assert_eq!(Vec::from_iter(worked_out.map(|line| line.content.name.as_str())), ["Added", "Changed"]);
    assert_eq!(second.lines.len(), 101);
}
