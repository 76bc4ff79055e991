//! What the animation module makes a GIF from.

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub struct GifInput {
    pub frames: Vec<GifFrame>,
    pub overlays: Overlays,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GifFrame {
    /// In base64.
    pub jpeg: String,
    pub label: String,
    pub mark: Option<Mark>,
}

/// Shares of the picture's width and height.
pub type GifPoint = [f64; 2];

/// What the pointer is about to do.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Mark {
    Click(GifPoint),
    Drag(GifPoint, GifPoint),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Overlays {
    pub clicks: bool,
    pub drags: bool,
    pub labels: bool,
    pub progress: bool,
    pub watermark: Option<String>,
}

/// The picture's size, and the file in base64.
#[derive(Debug, Serialize, Deserialize)]
pub struct Gif {
    pub width: u32,
    pub height: u32,
    pub base64: String,
}
