//! The rows of a new page as its report tells them: what is wrong first, and what the last page also had in a line.

use rustc_hash::FxHashSet;
use tabreins_protocol::{Role, quote::shortened};

use super::Row;
use crate::{Content, Key, Outline, ShownLines, print::Printed};

/// Fewer lines cost no more than the note that would stand for them.
const LEAST_FOLDED: usize = 4;
const NAME_CHARS: usize = 30;
const LANDMARKS_NAMED: usize = 3;
/// A button that has links this close on both sides is part of a bar of links.
const LINES_BESIDE: usize = 4;

pub(super) fn fold(
    outline: &Outline,
    rows: Vec<Row>,
    shown: &ShownLines,
    problems: &FxHashSet<usize>,
    focused: Option<Key>,
) -> Vec<Row> {
    let (mut leading, rows): (Vec<Row>, Vec<Row>) = rows.into_iter().partition(|row| problems.contains(&row.line));
    for row in &mut leading {
        row.indent = outline.ancestors(row.line).take_while(|above| problems.contains(above)).count();
    }

    // With a message for its news, a page is most likely one that the agent has worked on.
    let has_message = problems.iter().any(|line| !shown.had(outline, *line)[0]);
    let had = |line: usize| if has_message { shown.ever_had(outline, line) } else { shown.had(outline, line) };
    let may_fold = |line: usize| {
        let Content { role, level, .. } = *outline.lines[line].content;
        let is_beside_message = has_message && role != Role::Button && level != 1;
        had(line)[0] && (is_beside_message || is_surrounding(outline, line, shown))
    };
    let mut told = FxHashSet::default();
    for line in rows.iter().map(|row| row.line) {
        let has_focus = outline.lines[line].has_ref && Some(outline.lines[line].id.0) == focused;
        if has_focus || !may_fold(line) {
            let lineage = std::iter::once(line).chain(outline.ancestors(line));
            lineage.take_while(|line| told.insert(*line)).for_each(drop);
        }
    }
    let mut runs: Vec<Vec<Row>> = Vec::new();
    for row in rows {
        let goes_on =
            |run: &&mut Vec<Row>| !told.contains(&run[0].line) && !told.contains(&row.line) && had(row.line)[1];
        match runs.last_mut().filter(goes_on) {
            Some(run) => run.push(row),
            None => runs.push(vec![row]),
        }
    }
    for mut run in runs {
        if run.len() >= LEAST_FOLDED {
            run[0].folded = run.iter().map(|row| row.line).collect();
            run.truncate(1);
        }
        leading.append(&mut run);
    }
    leading
}

fn is_landmark(role: Role) -> bool {
    use Role::*;
    matches!(role, Banner | Complementary | ContentInfo | MenuBar | Navigation | Toolbar)
}

/// Whether a line belongs to what a site puts around each of its pages. A page's own title, fields, buttons and rows are
/// what an agent works on next, so those are told even when they are not new.
fn is_surrounding(outline: &Outline, line: usize, shown: &ShownLines) -> bool {
    use Role::*;
    let role = |line: usize| outline.lines[line].content.role;
    let lineage = || std::iter::once(line).chain(outline.ancestors(line)).map(role);
    let is_old_link = |line: usize| {
        matches!(role(line), Link | Navigation)
            && shown.had(outline, line)[0]
            && !outline.ancestors(line).any(|above| role(above) == ContentInfo)
    };
    match role(line) {
        _ if lineage().any(is_landmark) => true,
        _ if lineage().any(|it| matches!(it, Row | Dialog | AlertDialog | Status)) => false,
        Button => {
            (line.saturating_sub(LINES_BESIDE)..line).any(is_old_link)
                && (line..outline.lines.len()).take(LINES_BESIDE).any(is_old_link)
        }
        Link | Clickable | MenuItem | Tab | TreeItem => true,
        role => !role.is_control() && outline.lines[line].content.level != 1,
    }
}

/// The first fold also says how to reach what is in one.
pub(super) fn describe(outline: &Outline, lines: &[usize], is_first: bool) -> String {
    let brief = |line: &usize| {
        let Content { role, name, .. } = &*outline.lines[*line].content;
        Printed::new(&Content::new(*role, shortened(name, NAME_CHARS)), None).to_string()
    };
    let last = lines.iter().rfind(|line| !outline.lines[**line].content.name.is_empty()).or(lines.last());
    let is_landmark = |line: &&usize| is_landmark(outline.lines[**line].content.role);
    let landmarks: Vec<String> = lines.iter().filter(is_landmark).take(LANDMARKS_NAMED).map(brief).collect();
    let what = match lines.first().filter(is_landmark) {
        Some(_) => landmarks.join(", "),
        None => lines.first().into_iter().chain(last).map(brief).collect::<Vec<_>>().join(" to "),
    };
    let advice = if is_first { " find lists them." } else { "" };
    format!("({} lines as before: {what}.{advice})", lines.len())
}
