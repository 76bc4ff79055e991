//! The frames of a session's GIF. They are in the worker's memory, so they are bounded.

use tabreins_conversion::gif::GifFrame;

const MOST_FRAMES: usize = 100;
const MOST_BYTES: usize = 16_000_000;

#[derive(Default)]
pub struct GifFrames {
    pub is_running: bool,
    frames: Vec<GifFrame>,
    left_out: usize,
}

impl GifFrames {
    pub fn running() -> Self {
        Self { is_running: true, ..Self::default() }
    }

    /// When full, it gives up its latest frames, so that it still ends on how things turned out.
    pub fn add(&mut self, frame: GifFrame) {
        let bytes = |frames: &[GifFrame]| frames.iter().map(|frame| frame.jpeg.len()).sum::<usize>();
        while self.frames.len() >= MOST_FRAMES || bytes(&self.frames) + frame.jpeg.len() > MOST_BYTES {
            if self.frames.pop().is_none() {
                return;
            }
            self.left_out += 1;
        }
        self.frames.push(frame);
    }

    pub fn frames(&self) -> &[GifFrame] {
        &self.frames
    }

    pub fn note(&self) -> Option<String> {
        let limit = format!("A GIF holds {MOST_FRAMES} frames or {} MB of pictures", MOST_BYTES / 1_000_000);
        (self.left_out > 0).then(|| format!("{limit}, so {} frames before the last are left out.", self.left_out))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(count: usize, bytes: usize) -> (usize, String, usize) {
        let mut gif_frames = GifFrames::running();
        (1..=count).for_each(|number| {
            gif_frames.add(GifFrame { jpeg: "A".repeat(bytes), label: number.to_string(), mark: None })
        });
        (gif_frames.frames.len(), gif_frames.frames.last().unwrap().label.clone(), gif_frames.left_out)
    }

    #[test]
    fn a_gif_is_bounded_in_frames_and_bytes_and_keeps_its_last_frame() {
        assert_eq!(filled(130, 10), (100, "130".into(), 30));
        assert_eq!(filled(6, MOST_BYTES / 4), (4, "6".into(), 2));
    }
}
