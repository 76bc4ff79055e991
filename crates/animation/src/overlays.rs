//! One frame's picture, and what is drawn over it.

use tabreins_conversion::film::{Frame, Mark, Overlays};

use crate::canvas::{Bitmap, Brush};

const ACCENT: &str = "#ff5a36";
const WASH: &str = "#ff5a3655";
const BACKDROP: &str = "#1d1f21";
const MARGIN: f64 = 14.0;
const BAR_HEIGHT: f64 = 5.0;
const PLATE_HEIGHT: f64 = 30.0;
const PLATE_PADDING: f64 = 12.0;

/// A picture of another size than the first is fitted into the canvas.
pub fn compose(brush: &Brush, picture: &Bitmap, frame: &Frame, wanted: &Overlays, progress: f64) {
    let [width, height] = brush.size();
    let (own_width, own_height) = (f64::from(picture.width()), f64::from(picture.height()));
    let scale = (width / own_width).min(height / own_height);
    let (drawn_width, drawn_height) = (own_width * scale, own_height * scale);
    let (left, top) = ((width - drawn_width) / 2.0, (height - drawn_height) / 2.0);
    brush.set_fill(BACKDROP);
    brush.block(0.0, 0.0, width, height);
    brush.draw(picture, left, top, drawn_width, drawn_height);

    let on_canvas = |[x, y]: [f64; 2]| [left + x * drawn_width, top + y * drawn_height];
    brush.set_stroke(ACCENT);
    brush.set_line_width(4.0);
    match frame.mark {
        Some(Mark::Click(at)) if wanted.clicks => ring(brush, on_canvas(at), 17.0),
        Some(Mark::Drag(from, to)) if wanted.drags => path(brush, on_canvas(from), on_canvas(to)),
        _ => {}
    }
    if wanted.labels && !frame.label.is_empty() {
        plate(brush, &frame.label, height - BAR_HEIGHT - MARGIN - PLATE_HEIGHT, |_| MARGIN);
    }
    if let Some(watermark) = &wanted.watermark {
        plate(brush, watermark, MARGIN, |own| width - MARGIN - own);
    }
    if wanted.progress {
        brush.set_fill(ACCENT);
        brush.block(0.0, height - BAR_HEIGHT, width * progress, BAR_HEIGHT);
    }
}

fn ring(brush: &Brush, [x, y]: [f64; 2], radius: f64) {
    brush.set_fill(WASH);
    brush.begin();
    brush.rounded(x - radius, y - radius, 2.0 * radius, 2.0 * radius, radius);
    brush.fill();
    brush.stroke();
}

fn path(brush: &Brush, from: [f64; 2], to: [f64; 2]) {
    brush.begin();
    brush.line_to(from[0], from[1]);
    brush.line_to(to[0], to[1]);
    brush.stroke();
    ring(brush, from, 6.0);
    ring(brush, to, 14.0);
}

/// `left` places a plate of a given width.
fn plate(brush: &Brush, text: &str, top: f64, left: impl Fn(f64) -> f64) {
    brush.set_font("600 15px system-ui, sans-serif");
    let text_width = brush.measure(text).width().min(brush.size()[0] - 2.0 * (MARGIN + PLATE_PADDING));
    let width = text_width + 2.0 * PLATE_PADDING;
    brush.set_fill(BACKDROP);
    brush.begin();
    brush.rounded(left(width), top, width, PLATE_HEIGHT, 8.0);
    brush.fill();
    brush.set_fill("white");
    brush.write(text, left(width) + PLATE_PADDING, top + 20.0, text_width);
}
