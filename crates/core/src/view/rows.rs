//! The unlisted `outline`: the whole page's lines as data.

use tabreins_page::rows::WantedRows;
use tabreins_protocol::{Part, limits, quote::shortened, tools::Outline};

use super::{Viewer, capture::LookSpec};
use crate::Result;

const HREF_CHARS: usize = 500;

impl Viewer {
    pub(crate) async fn outline_rows(&self, args: &Outline) -> Result<()> {
        let look =
            self.call.retry(|error| self.patience(error), async |_| self.look(LookSpec::WHOLE).await).await?.whole()?;
        self.take_as_seen(&look);
        let wanted = WantedRows {
            roles: args.roles.as_deref(),
            depth: args.depth.map_or(usize::MAX, |depth| depth as usize),
            limit: args.limit.min(limits::OUTLINE_ROWS) as usize,
        };
        let mut outline = self.numbered(|numbering| look.outline.rows(&wanted, numbering));
        let hider = self.gate.hider();
        for href in outline.rows.iter_mut().flat_map(|row| &mut row.href) {
            *href = shortened(&hider.address(href), HREF_CHARS);
        }
        self.save_refs(&look);
        self.say(Part::Outline(outline));
        Ok(())
    }
}
