//! The frames of a session's GIF. They are in the worker's memory, so they are bounded.

use tabreins_conversion::film::Frame;

const MOST_FRAMES: usize = 100;
const MOST_BYTES: usize = 16_000_000;

#[derive(Default)]
pub struct Reel {
    pub is_running: bool,
    frames: Vec<Frame>,
    left_out: usize,
}

impl Reel {
    pub fn running() -> Self {
        Self { is_running: true, ..Self::default() }
    }

    /// A full reel gives up its latest frames, so that it still ends on how things turned out.
    pub fn add(&mut self, frame: Frame) {
        let bytes = |frames: &[Frame]| frames.iter().map(|frame| frame.jpeg.len()).sum::<usize>();
        while self.frames.len() >= MOST_FRAMES || bytes(&self.frames) + frame.jpeg.len() > MOST_BYTES {
            if self.frames.pop().is_none() {
                return;
            }
            self.left_out += 1;
        }
        self.frames.push(frame);
    }

    pub fn frames(&self) -> &[Frame] {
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
        let mut reel = Reel::running();
        (1..=count)
            .for_each(|number| reel.add(Frame { jpeg: "A".repeat(bytes), label: number.to_string(), mark: None }));
        (reel.frames.len(), reel.frames.last().unwrap().label.clone(), reel.left_out)
    }

    #[test]
    fn a_reel_is_bounded_in_frames_and_bytes_and_keeps_its_last_frame() {
        assert_eq!(filled(130, 10), (100, "130".into(), 30));
        assert_eq!(filled(6, MOST_BYTES / 4), (4, "6".into(), 2));
    }
}
