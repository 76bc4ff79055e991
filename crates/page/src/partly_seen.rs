//! What an agent knows of a page after it was shown one part of it.

use crate::{
    Line, Outline,
    diff::{Edit, diff},
};

impl Outline {
    /// This earlier outline, with what lies under the node `root` of `now` brought up to date.
    pub fn with_part_of(&self, now: &Outline, root: usize) -> Outline {
        let part = now.tree.subtree(root);
        let former_part = self.tree.index_of(now.tree.key(root)).map_or(0..0, |root| self.tree.subtree(root));
        let (mut has_left, mut has_come) = (vec![false; self.lines.len()], vec![false; now.lines.len()]);
        for edit in diff(&self.lines, &now.lines) {
            match edit {
                Edit::Removed { from } => has_left[from] = true,
                Edit::Added { to, .. } => has_come[to] = true,
                Edit::Moved { from, to, .. } => (has_left[from], has_come[to]) = (true, true),
                Edit::Altered { .. } => {}
            }
        }

        // A line whose removal is still to be told has no node in the new tree, so the root stands in.
        let gone = |line: &Line| (!former_part.contains(&line.node)).then(|| Line { node: 0, last: 0, ..line.clone() });
        let mut earlier = self.lines.iter().zip(has_left).peekable();
        let mut lines = Vec::new();
        for (line, has_come) in now.lines.iter().zip(has_come) {
            while let Some((left, _)) = earlier.next_if(|(_, has_left)| *has_left) {
                lines.extend(gone(left));
            }
            let former = if has_come { None } else { earlier.next().map(|(former, _)| former) };
            let as_before = former.map(|former| Line { node: line.node, last: line.last, ..former.clone() });
            lines.extend(if part.contains(&line.node) { Some(line.clone()) } else { as_before });
        }
        lines.extend(earlier.filter_map(|(left, _)| gone(left)));
        Outline::of_lines(now.tree.clone(), lines)
    }
}
