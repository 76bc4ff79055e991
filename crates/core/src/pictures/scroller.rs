//! Finding what holds a page's content: the window, or a pane that scrolls inside it.

use crate::{
    Result,
    frame::NodeId,
    gate::{Permitted, Read},
    page::Page,
    probe::{MovablePanes, Pane, Panes, SurveyPanes},
};

/// The panes of Google Docs, Notion, Gmail and SharePoint.
const KNOWN_PANES: [&str; 4] =
    [".kix-appview-editor", ".notion-frame .notion-scroller", ".Tm.aeJ", "[data-automation-id=contentScrollRegion]"];
/// Less than this is a stray margin, not content.
const LEAST_RANGE_PX: f64 = 32.0;
/// A pane that takes less of the viewport is a widget on the page, and not the page.
const LEAST_SHARE: f64 = 0.15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scroller {
    Window,
    Pane(NodeId),
}

pub async fn find(page: &Page, top: &Permitted<Read>) -> Result<Scroller> {
    let survey = page.ask(top, SurveyPanes { known: KNOWN_PANES.into() }).await?;
    if let Some(found) = survey.choice() {
        return Ok(found);
    }
    // Some pages hide their overflow and scroll by script. Only trying shows that, so it comes last.
    let movable = page.ask(top, MovablePanes { least_share: LEAST_SHARE }).await?;
    Ok(best(&movable).unwrap_or(Scroller::Window))
}

impl Panes {
    fn choice(&self) -> Option<Scroller> {
        let window = (self.window_range >= LEAST_RANGE_PX).then_some(Scroller::Window);
        best(&self.known).or(window).or_else(|| best(&self.under_grid))
    }
}

/// Size counts for more than length, or a long list of folders would beat the message beside it.
fn best(panes: &[Pane]) -> Option<Scroller> {
    let worth = |pane: &Pane| pane.share * pane.range.ln();
    let fit = panes.iter().filter(|pane| pane.range >= LEAST_RANGE_PX && pane.share >= LEAST_SHARE);
    fit.max_by(|one, other| worth(one).total_cmp(&worth(other))).map(|pane| Scroller::Pane(pane.node))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choice(known: &[(u32, f64, f64)], window_range: f64, under_grid: &[(u32, f64, f64)]) -> Option<Scroller> {
        let panes = |rows: &[(u32, f64, f64)]| {
            rows.iter().map(|&(node, range, share)| Pane { node: NodeId(node), range, share }).collect()
        };
        Panes { known: panes(known), window_range, under_grid: panes(under_grid) }.choice()
    }

    #[test]
    fn a_known_pane_comes_before_the_window_and_the_window_before_other_panes() {
        let (editor, list) = ((1, 900.0, 0.6), (2, 9_000.0, 0.9));
        assert_eq!(choice(&[editor], 500.0, &[list]), Some(Scroller::Pane(NodeId(1))));
        assert_eq!(choice(&[(1, 0.0, 0.6)], 32.0, &[list]), Some(Scroller::Window));
        assert_eq!(choice(&[], 31.0, &[list]), Some(Scroller::Pane(NodeId(2))));
    }

    #[test]
    fn a_long_sidebar_loses_to_the_main_pane_and_a_small_box_is_never_the_page() {
        assert_eq!(choice(&[], 0.0, &[(1, 50_000.0, 0.25), (2, 400.0, 0.75)]), Some(Scroller::Pane(NodeId(2))));
        assert_eq!(choice(&[], 0.0, &[(1, 50_000.0, 0.05)]), None);
    }
}
