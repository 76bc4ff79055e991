//! One frame's picture, and what is drawn over it.

use tabreins_conversion::gif::{GifFrame, Mark, Overlays};

use crate::canvas::{Bitmap, Context2d};

const ACCENT: &str = "#ff5a36";
const WASH: &str = "#ff5a3655";
const BACKDROP: &str = "#1d1f21";
const MARGIN: f64 = 14.0;
const BAR_HEIGHT: f64 = 5.0;
const LABEL_HEIGHT: f64 = 30.0;
const LABEL_PADDING: f64 = 12.0;

/// A picture of another size than the first is fitted into the canvas.
pub fn compose(context: &Context2d, picture: &Bitmap, frame: &GifFrame, wanted: &Overlays, progress: f64) {
    let [width, height] = context.size();
    let (own_width, own_height) = (f64::from(picture.width()), f64::from(picture.height()));
    let scale = (width / own_width).min(height / own_height);
    let (drawn_width, drawn_height) = (own_width * scale, own_height * scale);
    let (left, top) = ((width - drawn_width) / 2.0, (height - drawn_height) / 2.0);
    context.set_fill(BACKDROP);
    context.block(0.0, 0.0, width, height);
    context.draw(picture, left, top, drawn_width, drawn_height);

    let on_canvas = |[x, y]: [f64; 2]| [left + x * drawn_width, top + y * drawn_height];
    context.set_stroke(ACCENT);
    context.set_line_width(4.0);
    match frame.mark {
        Some(Mark::Click(at)) if wanted.clicks => ring(context, on_canvas(at), 17.0),
        Some(Mark::Drag(from, to)) if wanted.drags => path(context, on_canvas(from), on_canvas(to)),
        _ => {}
    }
    if wanted.labels && !frame.label.is_empty() {
        label_box(context, &frame.label, height - BAR_HEIGHT - MARGIN - LABEL_HEIGHT, |_| MARGIN);
    }
    if let Some(watermark) = &wanted.watermark {
        label_box(context, watermark, MARGIN, |own| width - MARGIN - own);
    }
    if wanted.progress {
        context.set_fill(ACCENT);
        context.block(0.0, height - BAR_HEIGHT, width * progress, BAR_HEIGHT);
    }
}

fn ring(context: &Context2d, [x, y]: [f64; 2], radius: f64) {
    context.set_fill(WASH);
    context.begin();
    context.rounded(x - radius, y - radius, 2.0 * radius, 2.0 * radius, radius);
    context.fill();
    context.stroke();
}

fn path(context: &Context2d, from: [f64; 2], to: [f64; 2]) {
    context.begin();
    context.line_to(from[0], from[1]);
    context.line_to(to[0], to[1]);
    context.stroke();
    ring(context, from, 6.0);
    ring(context, to, 14.0);
}

/// `left` places a plate of a given width.
fn label_box(context: &Context2d, text: &str, top: f64, left: impl Fn(f64) -> f64) {
    context.set_font("600 15px system-ui, sans-serif");
    let text_width = context.measure(text).width().min(context.size()[0] - 2.0 * (MARGIN + LABEL_PADDING));
    let width = text_width + 2.0 * LABEL_PADDING;
    context.set_fill(BACKDROP);
    context.begin();
    context.rounded(left(width), top, width, LABEL_HEIGHT, 8.0);
    context.fill();
    context.set_fill("white");
    context.write(text, left(width) + LABEL_PADDING, top + 20.0, text_width);
}
