//! The tools that the tab's documents offer through WebMCP, and their lines in a snapshot.

use std::{fmt::Write, time::Duration};

use futures::future::join_all;
use tabreins_page::tokens;
use tabreins_protocol::quote::{quoted, shortened};

use super::{Viewer, capture::Look};
use crate::{
    frame::Frame,
    gate::{Permitted, Read},
    probe::{ListPageTools, OfferedTool},
};

/// The page's own code lists them, and may never answer.
const LISTING_TIME: Duration = Duration::from_secs(2);
const DESCRIPTION_CHARS: usize = 150;

pub struct ListedTool {
    /// The page's name for it, with a number if an earlier frame has a tool of that name.
    pub name: String,
    pub frame: Frame,
    pub offered: OfferedTool,
}

impl ListedTool {
    pub fn line(&self, description_chars: usize) -> String {
        let description = quoted(&shortened(&self.offered.description, description_chars));
        let frame = self.frame.parent.as_ref().map(|_| format!(" frame={}", quoted(&self.frame.origin)));
        format!("tool {} description={description}{}", quoted(&self.name), frame.unwrap_or_default())
    }
}

impl Viewer {
    /// Those of the top frame come first. Only documents that may have some are asked.
    pub(crate) async fn page_tools(&self, look: &Look) -> Vec<ListedTool> {
        let list = async |pass: &Permitted<Read>| {
            let listed = self.call.clock().within(LISTING_TIME, self.ask(pass, ListPageTools {})).await;
            listed.and_then(Result::ok).unwrap_or_default()
        };
        let mut tools: Vec<ListedTool> = Vec::new();
        for (pass, offered) in look.with_tools.iter().zip(join_all(look.with_tools.iter().map(list)).await) {
            let hider = self.gate.hider_for([pass.frame()]);
            for mut offered in offered {
                offered.description = hider.text(&offered.description).into_owned();
                let name = match tools.iter().filter(|earlier| earlier.offered.name == offered.name).count() {
                    0 => offered.name.clone(),
                    earlier => format!("{}#{}", offered.name, earlier + 1),
                };
                tools.push(ListedTool { name, frame: pass.frame().clone(), offered });
            }
        }
        tools
    }
}

/// As many as fit, and a note on the rest.
pub(super) fn lines_of(tools: &[ListedTool], mut budget: usize) -> String {
    let mut text = String::new();
    for (shown, tool) in tools.iter().enumerate() {
        let line = tool.line(DESCRIPTION_CHARS);
        let Some(left) = budget.checked_sub(tokens::estimate(&line)) else {
            _ = writeln!(text, "({} more of the page's tools. `page_tool` lists them.)", tools.len() - shown);
            break;
        };
        budget = left;
        _ = writeln!(text, "{line}");
    }
    text
}
