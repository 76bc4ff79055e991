//! Cutting, scaling and joining pictures. The browser has the codecs, so core only says what goes where.

use async_trait::async_trait;
use tabreins_protocol::{outcome::Base64, tools::ImageFormat};

use crate::{Result, frame::Rect};

/// Part of one picture, stretched over a place in another. Both are in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch<'a> {
    pub picture: &'a Base64,
    pub from: Rect,
    pub to: Rect,
}

/// Later pieces cover earlier ones.
pub struct Composite<'a> {
    pub width: u32,
    pub height: u32,
    pub pieces: Vec<Patch<'a>>,
    pub format: ImageFormat,
    /// For JPEG, from 1 to 100.
    pub quality: u32,
}

#[async_trait(?Send)]
pub trait Canvas {
    async fn paste(&self, composite: Composite<'_>) -> Result<Base64>;
}
