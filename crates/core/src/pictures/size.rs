//! How large a picture may be for a model.

const LONGEST_SIDE: f64 = 1568.0;
const MOST_TOKENS: f64 = 1568.0;
const TOKEN_SIDE: f64 = 28.0;
pub const BASE64_CHARS: usize = 1_398_100;
/// The most that browsers can draw at once.
const LONGEST_SAVED_SIDE: f64 = 16_384.0;

/// The largest scale, up to 1, at which a picture of this size fits a model's limits.
pub fn for_model(width: f64, height: f64) -> f64 {
    let fits = |scale: f64| {
        let (width, height) = ((width * scale).ceil(), (height * scale).ceil());
        width.max(height) <= LONGEST_SIDE && (width / TOKEN_SIDE).ceil() * (height / TOKEN_SIDE).ceil() <= MOST_TOKENS
    };
    let by_area = (MOST_TOKENS * TOKEN_SIDE * TOKEN_SIDE / (width * height)).sqrt();
    let mut scale = by_area.min(LONGEST_SIDE / width.max(height)).min(1.0);
    while !fits(scale) {
        scale *= 0.995;
    }
    scale
}

pub fn for_file(width: f64, height: f64) -> f64 {
    (LONGEST_SAVED_SIDE / width.max(height)).min(1.0)
}

/// Tesseract misreads text at the size that a screen draws it, so a picture is enlarged as far as is quick to read.
pub fn for_ocr(width: f64, height: f64) -> f64 {
    const QUICKLY_READ_PIXELS: f64 = 6_000_000.0;
    (QUICKLY_READ_PIXELS / (width * height)).sqrt().clamp(1.0, 2.0).min(LONGEST_SAVED_SIDE / width.max(height))
}

#[cfg(test)]
mod tests {
    use super::for_model;

    #[test]
    fn only_a_picture_past_a_limit_is_scaled() {
        assert_eq!(for_model(1280.0, 720.0), 1.0);
        for (width, height) in [(2560.0, 1440.0), (1280.0, 40_000.0), (1200.0, 1200.0)] {
            let scale = for_model(width, height);
            let (width, height): (f64, f64) = ((width * scale).ceil(), (height * scale).ceil());
            let tokens = (width / 28.0).ceil() * (height / 28.0).ceil();
            assert!(tokens <= 1568.0 && width.max(height) <= 1568.0);
            assert!(tokens > 1400.0 || width.max(height) > 1550.0, "{width}x{height} is needlessly small");
        }
    }
}
