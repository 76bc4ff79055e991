//! Which tables a request for CSV means.

use tabreins_conversion::PartialGrid;
use tabreins_protocol::{
    ErrorCode, ToolError,
    quote::{quoted, shortened},
};

use crate::{Result, reading::Reader, view::Look};

const TABLES_LISTED: usize = 20;
const ROW_CHARS: usize = 100;

/// A file cannot carry the note that a result does, so it would pass for the whole grid.
pub(crate) fn incomplete(grid: &PartialGrid) -> ToolError {
    let way_out = match grid.columns {
        Some(_) => "Widen the `viewport` until all columns are drawn",
        None => "Repeat `read` with `append` and a step that pages or scrolls it in a `batch`",
    };
    ErrorCode::Unsupported.with(format!(
        "a grid has only {grid} on the page, so nothing was saved. {way_out}, use the site's own export, or leave \
         `save` out to see what is there."
    ))
}

impl Reader<'_> {
    pub(super) async fn tables(&self, look: &Look, root: usize, only_one: bool) -> Result<Vec<usize>> {
        let tree = look.tree();
        let tables = tree.tables_at(root);
        if tables.len() < 2 || !only_one {
            return Ok(tables);
        }
        let line = |table: &usize| {
            let reference = self.numbered(|numbering| numbering.reference(tree, *table));
            let start = quoted(&shortened(&tree.first_row(*table), ROW_CHARS));
            format!("\n{} [{reference}] starting {start}", tree.role(*table))
        };
        let list: String = tables.iter().take(TABLES_LISTED).map(line).collect();
        self.save_refs(look);
        Err(ErrorCode::Ambiguous
            .with(format!("a file holds one table, and there are {}. Give `target`:{list}", tables.len())))
    }
}
