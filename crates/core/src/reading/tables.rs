//! Which tables a request for CSV means.

use tabreins_protocol::{
    ErrorCode,
    quote::{quoted, shortened},
};

use crate::{Result, page::Page, view::Look};

const TABLES_LISTED: usize = 20;
const ROW_CHARS: usize = 100;

impl Page {
    pub(super) async fn tables(&self, look: &Look, root: usize, only_one: bool) -> Result<Vec<usize>> {
        let tree = look.tree();
        let tables = tree.tables_at(root);
        if tables.is_empty() {
            return Err(ErrorCode::NotFound.with("no table or grid is shown there. Read it as markdown or text."));
        } else if tables.len() == 1 || !only_one {
            return Ok(tables);
        }
        let line = |table: &usize| {
            let reference = self.numbered(|numbering| numbering.reference(tree, *table));
            let start = quoted(&shortened(&tree.first_row(*table), ROW_CHARS));
            format!("\n{} [{reference}] starting {start}", tree.role(*table))
        };
        let list: String = tables.iter().take(TABLES_LISTED).map(line).collect();
        self.save_refs(look).await;
        Err(ErrorCode::Ambiguous
            .with(format!("a file holds one table, and there are {}. Give `target`:{list}", tables.len())))
    }
}
