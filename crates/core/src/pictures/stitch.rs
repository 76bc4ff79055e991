//! Laying the screens of a scan out as one long picture.

use tabreins_protocol::tools::ImageFormat;

use super::scan::Screenful;
use crate::{
    canvas::{Composite, Patch},
    frame::Rect,
};

pub struct Strip<'a> {
    /// In CSS pixels, like both rectangles of each piece.
    pub width: f64,
    pub height: f64,
    pieces: Vec<Patch<'a>>,
}

impl<'a> Strip<'a> {
    /// What lies above and beside the pane comes from the first screen, and what lies under it from the last.
    pub fn of(first: &'a Screenful, later: &'a [Screenful]) -> Self {
        let last = later.last().unwrap_or(first);
        let (Rect { width, height: screen_height, .. }, pane) = (first.stop.viewport, first.stop.pane);
        let lowered = |screen: &Screenful| screen.stop.top - first.stop.top;
        let piece = |screen: &'a Screenful, from: Rect| Patch {
            picture: &screen.picture,
            from,
            to: Rect { y: from.y + lowered(screen), ..from },
        };
        let (bottom, right) = (pane.y + pane.height, pane.x + pane.width);
        let mut pieces = vec![piece(first, Rect { x: 0.0, y: 0.0, width, height: bottom })];
        // The sides do not scroll, so they go on in the colour of their lowest corner.
        for (corner, x, width) in [(0.0, 0.0, pane.x), (width - 1.0, right, width - right)] {
            let from = Rect { x: corner, y: bottom - 1.0, width: 1.0, height: 1.0 };
            pieces.push(Patch { to: Rect { x, y: bottom, width, height: lowered(last) }, ..piece(first, from) });
        }
        for (before, screen) in std::iter::once(first).chain(later).zip(later) {
            let pane = screen.stop.pane;
            let seen = before.stop.top + before.stop.pane.height - screen.stop.top;
            // The last screen may add little, but its lower half holds the bars at the bottom.
            let skipped = seen.min(pane.height / 2.0).max(0.0).floor();
            pieces.push(piece(screen, Rect { y: pane.y + skipped, height: pane.height - skipped, ..pane }));
        }
        pieces.push(piece(last, Rect { x: 0.0, y: bottom, width, height: screen_height - bottom }));
        pieces.retain(|piece| piece.to.width > 0.0 && piece.to.height > 0.0);
        Self { width, height: screen_height + lowered(last), pieces }
    }

    /// The screens have `ratio` pixels to a CSS pixel, and the picture `ratio * scale`.
    pub fn composite(&self, ratio: f64, scale: f64, format: ImageFormat, quality: u32) -> Composite<'a> {
        let in_pixels = |piece: &Patch<'a>| Patch {
            picture: piece.picture,
            from: on_pixels(piece.from, ratio),
            to: on_pixels(piece.to, ratio * scale),
        };
        let [width, height] = [self.width, self.height].map(|side| (side * ratio * scale).round().max(1.0) as u32);
        Composite { width, height, pieces: self.pieces.iter().map(in_pixels).collect(), format, quality }
    }
}

/// Edges are rounded, and not sizes, so that neighbours meet without a seam.
fn on_pixels(rect: Rect, ratio: f64) -> Rect {
    let [x, y, right, bottom] =
        [rect.x, rect.y, rect.x + rect.width, rect.y + rect.height].map(|edge| (edge * ratio).round());
    Rect { x, y, width: right - x, height: bottom - y }
}

#[cfg(test)]
mod tests {
    use tabreins_protocol::outcome::Base64;

    use super::*;
    use crate::probe::ScrollStop;

    #[test]
    fn the_pieces_cover_the_whole_picture_at_any_scale() {
        let screen = |top| {
            let viewport = Rect { x: 0.0, y: 0.0, width: 100.0, height: 80.0 };
            let pane = Rect { x: 20.0, y: 10.5, width: 75.0, height: 60.0 };
            Screenful { stop: ScrollStop { top, range: 127.0, pane, viewport }, picture: Base64(String::new()) }
        };
        let (first, later) = (screen(0.0), [60.0, 120.0, 127.0].map(screen));
        let strip = Strip::of(&first, &later);
        assert_eq!((strip.width, strip.height), (100.0, 207.0));
        for (ratio, scale) in [(1.0, 1.0), (1.5, 1.0), (2.0, 0.37)] {
            let Composite { width, height, pieces, .. } = strip.composite(ratio, scale, ImageFormat::Png, 100);
            for (x, y) in (0..width).flat_map(|x| (0..height).map(move |y| (f64::from(x), f64::from(y)))) {
                let holds = |to: Rect| (to.x..to.x + to.width).contains(&x) && (to.y..to.y + to.height).contains(&y);
                assert!(pieces.iter().any(|piece| holds(piece.to)), "{x},{y} at {ratio} x {scale}");
            }
        }
    }
}
