//! `viewport`: the screen and colour scheme that a page believes it has.

use tabreins_protocol::{ErrorCode, Part, quote::quoted, tools::Viewport};

use crate::{
    Result,
    driver::{Emulation, Screen},
    page::Page,
    probe::{Measure, NextFrame},
};

const DEVICES: [(&str, u32, u32, Option<f64>); 10] = [
    ("iphone-se", 375, 667, Some(2.0)),
    ("iphone-14", 390, 844, Some(3.0)),
    ("iphone-14-pro-max", 430, 932, Some(3.0)),
    ("pixel-7", 412, 915, Some(2.625)),
    ("galaxy-s23", 360, 780, Some(3.0)),
    ("ipad-mini", 768, 1024, Some(2.0)),
    ("ipad-pro-11", 834, 1194, Some(2.0)),
    ("ipad-pro-12", 1024, 1366, Some(2.0)),
    ("laptop", 1366, 768, None),
    ("desktop", 1920, 1080, None),
];

fn resets(args: &Viewport) -> bool {
    args.device.as_ref().is_some_and(|device| device.trim().eq_ignore_ascii_case("reset"))
}

/// The screen that the arguments name, if they name one.
pub fn requested_size(args: &Viewport) -> Result<Option<Screen>> {
    let Some(device) = args.device.as_ref().filter(|_| !resets(args)) else {
        return Ok(args.width.zip(args.height).map(|(width, height)| Screen { width, height, touch_ratio: None }));
    };
    let letters = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
    let known = DEVICES.iter().find(|(name, ..)| letters(name) == letters(device));
    known.map(|&(_, width, height, touch_ratio)| Some(Screen { width, height, touch_ratio })).ok_or_else(|| {
        let names = DEVICES.map(|(name, ..)| name).join(", ");
        ErrorCode::InvalidArgument.with(format!("unknown device {}. Known: {names}, reset.", quoted(device)))
    })
}

pub async fn viewport(page: &Page, args: &Viewport) -> Result<()> {
    let before = if resets(args) { Emulation::default() } else { page.tab.emulation.get() };
    // A resized window must not be hidden behind an emulated size.
    let screen = if args.window { None } else { requested_size(args)?.or(before.screen) };
    let emulation = Emulation { screen, color_scheme: args.color_scheme.or(before.color_scheme) };
    let top = page.readable(&page.top()?)?;
    page.driver().emulate(&top, emulation).await?;
    page.tab.emulation.set(emulation);
    page.tab.picture_scale.set(None);
    page.ask(&top, NextFrame {}).await?;

    let view = page.ask(&top, Measure {}).await?.view;
    let screen = screen.map(|screen| format!("Emulating a {}x{} screen. ", screen.width, screen.height));
    let scheme = emulation.color_scheme.map(|scheme| format!(", {}", scheme.word()));
    let (screen, scheme) = (screen.unwrap_or_default(), scheme.unwrap_or_default());
    page.say(Part::Did(format!("{screen}The page's viewport is {}x{}{scheme}.", view.width, view.height)));
    Ok(())
}
