//! An outline's lines as data.

use tabreins_protocol::outcome::{OutlineRow, PageOutline};

use crate::{Content, Numbering, Outline, ShownValue};

/// Which lines are wanted.
pub struct WantedRows<'a> {
    /// With roles, `limit` holds for each of them, so that a thousand links do not hide the buttons.
    pub roles: Option<&'a [String]>,
    pub depth: usize,
    pub limit: usize,
}

impl Outline {
    pub fn rows(&self, wanted: &WantedRows<'_>, numbering: &mut Numbering<'_>) -> PageOutline {
        let mut found = PageOutline::default();
        for line in self.lines.iter().filter(|line| !self.tree.nodes[line.node].inert) {
            let Content { role, name, hint, value, href, level, required, states, .. } = &*line.content;
            if wanted.roles.is_some_and(|roles| roles.iter().all(|wanted| wanted != role.as_str())) {
                continue;
            }
            let of_role = found.totals.entry(role.to_string()).or_default();
            *of_role += 1;
            let number = if wanted.roles.is_some() { *of_role } else { found.rows.len() + 1 };
            if number > wanted.limit || line.depth >= wanted.depth {
                continue;
            }
            found.rows.push(OutlineRow {
                role: role.to_string(),
                name: if name.is_empty() { hint } else { name }.clone(),
                depth: line.depth,
                reference: line.has_ref.then(|| numbering.reference(&self.tree, line.node)),
                level: (*level > 0).then_some(*level),
                href: (!href.is_empty()).then(|| href.clone()),
                value: match value {
                    ShownValue::Empty => None,
                    ShownValue::Shown(value) => Some(value.clone()),
                    ShownValue::Hidden(_) => Some("(hidden)".into()),
                    ShownValue::Unread(reason) => Some(format!("(not read, {reason})")),
                },
                states: states.iter().chain(required.then_some(&"required")).map(ToString::to_string).collect(),
            });
        }
        found
    }
}
