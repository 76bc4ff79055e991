//! `audit accessibility`: axe-core in each frame that may be read.

use std::{cell::RefCell, fmt::Write, time::Duration};

use futures::{
    FutureExt,
    future::{LocalBoxFuture, join_all},
};
use serde_json::{Value, json};
use tabreins_page::tokens;
use tabreins_protocol::{
    Part,
    order::Order,
    outcome::Base64,
    quote::{one_line, quoted, shortened},
    tools::Audit,
};

use super::{counted, label_in, lines, load, reload};
use crate::{
    Result,
    action::Action,
    frame::{Frame, NodeId},
    gate::{Permitted, Read},
    probe::{
        CheckAccessibility, CheckedNode, CheckedPage, CheckedRule, ConcludeAccessibility, Impact, InnerFrame, Library,
    },
    view::{Look, LookSpec},
};

const SHOWN_TOKENS: usize = 2_500;
/// How many elements are listed for each rule: the first of these that fits.
const LISTED_ELEMENTS: [usize; 5] = [20, 10, 5, 2, 1];
/// About what one element's line takes, without its message.
const ELEMENT_TOKENS: usize = 25;
const MESSAGE_CHARS: usize = 200;
const LISTED_FRAMES: usize = 5;
/// One frame must not use up the time of the page around it.
const FRAME_TIME: Duration = Duration::from_secs(15);

struct Check<'a> {
    action: &'a Action,
    look: Look,
    /// Findings name their document by its place here.
    documents: RefCell<Vec<Frame>>,
    /// The `iframe` elements whose content was not checked.
    left_out: RefCell<Vec<(Frame, NodeId)>>,
}

pub async fn audit(action: &Action, args: &Audit) -> Result<()> {
    if args.reload {
        reload(action).await?;
    }
    let (frame, node) = match &args.target {
        Some(target) => action.any_element(target).await.map(|element| (element.frame, Some(element.node)))?,
        None => (action.top()?, None),
    };
    let look = action.look(LookSpec::WHOLE).await?.whole()?;
    let check = Check { action, look, documents: RefCell::default(), left_out: RefCell::default() };
    let pass = action.readable(&frame)?;
    action.call.awaiting("axe-core to check the page. For a large one, give a `target` or a longer `timeout_ms`");
    let inner = check.document(&pass, node, None).await?.split_off(1);
    let mut page = action.ask(&pass, ConcludeAccessibility { inner }).await?;
    action.call.awaiting("");
    page.violations.order_by_key(|rule| (rule.impact, std::cmp::Reverse(rule.nodes.len())));
    action.say(lines(check.summary(&page, args.save.is_some())));
    if let Some(path) = &args.save {
        let report = format!("{:#}\n", check.report(&page, &frame));
        action.say(Part::FileToSave { path: path.clone(), data: Base64::encode(report) });
    }
    action.save_refs(&check.look);
    Ok(())
}

impl Check<'_> {
    /// Gives the document's results, and then those of each frame in it. A frame that was left out has none.
    async fn document(
        &self,
        pass: &Permitted<Read>,
        node: Option<NodeId>,
        context: Option<String>,
    ) -> Result<Vec<Option<String>>> {
        let document = self.documents.borrow().len();
        self.documents.borrow_mut().push(pass.frame().clone());
        load(self.action, pass, Library::AxeCore).await?;
        let checked = self.action.ask(pass, CheckAccessibility { document, node, context }).await?;
        let inner = join_all(checked.frames.into_iter().map(|frame| self.frame(pass, frame))).await;
        Ok([checked.results].into_iter().chain(inner.into_iter().flatten()).collect())
    }

    fn frame<'a>(&'a self, parent: &'a Permitted<Read>, inner: InnerFrame) -> LocalBoxFuture<'a, Vec<Option<String>>> {
        let InnerFrame { owner, context } = inner;
        let checked = async move {
            let frame = self.action.child_frame(parent, owner).await.ok()??;
            // The look has left out what may not be read, and what does not answer.
            let (_, pass) = self.look.passes.iter().find(|(_, pass)| pass.frame().document == frame.document)?;
            self.document(pass, None, Some(context)).await.ok()
        };
        let in_time = async move {
            self.action.call.clock().within(FRAME_TIME, checked).await.flatten().unwrap_or_else(|| {
                self.left_out.borrow_mut().push((parent.frame().clone(), owner));
                vec![None]
            })
        };
        in_time.boxed_local()
    }

    fn frame_of(&self, node: &CheckedNode) -> Option<Frame> {
        self.documents.borrow().get(node.document).cloned()
    }

    fn summary(&self, page: &CheckedPage, is_saved: bool) -> String {
        let findings = page.violations.iter().map(|rule| rule.nodes.len()).sum();
        let mut text = match page.violations.len() {
            0 => "No violations".to_owned(),
            rules => format!("{} of {}", counted(findings, "violation"), counted(rules, "rule")),
        };
        _ = writeln!(text, ". {} passed (axe-core {}).", counted(page.passed, "rule"), one_line(&page.version));
        let cost = |node: &CheckedNode| ELEMENT_TOKENS + details_of(node).map_or(0, tokens::estimate);
        let fits = |most: &usize| {
            let of_rule = |rule: &CheckedRule| ELEMENT_TOKENS + rule.nodes.iter().take(*most).map(cost).sum::<usize>();
            page.violations.iter().map(of_rule).sum::<usize>() <= SHOWN_TOKENS
        };
        let most = LISTED_ELEMENTS.into_iter().find(fits).unwrap_or(1);
        for rule in &page.violations {
            _ = writeln!(text, "{} {}: {}", word_for(rule.impact), one_line(&rule.id), one_line(&rule.help));
            rule.nodes.iter().take(most).for_each(|node| _ = writeln!(text, " {}", self.line(node)));
            if rule.nodes.len() > most {
                let way = if is_saved { "in the file" } else { "with `save` or a `target`" };
                _ = writeln!(text, " ({} more, {way})", rule.nodes.len() - most);
            }
        }
        if !page.incomplete.is_empty() {
            let rules = page.incomplete.iter().map(|rule| format!("{} ({})", one_line(&rule.id), rule.nodes.len()));
            _ = writeln!(text, "Undecided, for a person to check: {}.", Vec::from_iter(rules).join(", "));
        }
        let left_out = self.left_out.borrow();
        if !left_out.is_empty() {
            let owners = left_out.iter().take(LISTED_FRAMES);
            let owners = owners.filter_map(|(parent, owner)| self.action.element_in(&self.look, parent, *owner));
            let owners = Vec::from_iter(owners.map(|owner| owner.to_string())).join(", ");
            let count = counted(left_out.len(), "frame");
            _ = writeln!(text, "Not checked: {count} that may not be read, did not load or did not answer: {owners}");
        }
        text
    }

    fn line(&self, node: &CheckedNode) -> String {
        let element = self.frame_of(node).zip(node.element.as_ref());
        let label = element.map(|(frame, found)| label_in(self.action, &self.look, &frame, found));
        let details = details_of(node).map(|it| quoted(&shortened(&self.action.hider().log(it), MESSAGE_CHARS)));
        let label = label.unwrap_or("(an element that has gone)".into());
        Vec::from_iter([label].into_iter().chain(details)).join(" ")
    }

    /// With the names that axe-core's own reports use.
    fn report(&self, page: &CheckedPage, first: &Frame) -> Value {
        let hider = self.action.hider();
        let node = |node: &CheckedNode| {
            let frame = self.frame_of(node);
            let element = frame.as_ref().zip(node.element.as_ref());
            let element = element.and_then(|(frame, found)| self.action.element_in(&self.look, frame, found.node));
            json!({
                "ref": element.map(|element| element.reference.to_string()),
                "frame": frame.map(|frame| hider.address(&frame.url).into_owned()),
                "target": node.target,
                "html": hider.log(&node.html),
                "failureSummary": hider.log(&node.messages.join("\n")),
            })
        };
        let rules = |rules: &[CheckedRule]| -> Value {
            let rule = |CheckedRule { id, impact, help, help_url, tags, nodes }: &CheckedRule| {
                let nodes: Value = nodes.iter().map(node).collect();
                json!({"id": id, "impact": impact, "help": help, "helpUrl": help_url, "tags": tags, "nodes": nodes})
            };
            rules.iter().map(rule).collect()
        };
        hider.json(json!({
            "testEngine": {"name": "axe-core", "version": page.version},
            "url": hider.address(&first.url),
            "violations": rules(&page.violations),
            "incomplete": rules(&page.incomplete),
            "framesNotChecked": self.left_out.borrow().len(),
        }))
    }
}

/// A message that says more than its rule does, such as the colours.
fn details_of(node: &CheckedNode) -> Option<&str> {
    node.messages.first().filter(|_| node.has_details).map(String::as_str)
}

fn word_for(impact: Impact) -> &'static str {
    match impact {
        Impact::Critical => "critical",
        Impact::Serious => "serious",
        Impact::Moderate => "moderate",
        Impact::Minor => "minor",
    }
}
