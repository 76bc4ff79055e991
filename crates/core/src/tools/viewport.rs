//! `viewport`: the device, the place and the conditions that a page believes it has.

use tabreins_protocol::{ErrorCode, Part, quote::quoted, tools::Viewport};

use crate::{
    Result,
    driver::{Emulation, Screen},
    page::Page,
    probe::{Measure, NextFrame},
};

const RESIZE_LOOKS: usize = 20;
const WINDOW_FRAME_PX: f64 = 40.0;

/// A name, a width and a height, and for a phone or tablet its pixel ratio and model.
type Device = (&'static str, u32, u32, Option<(f64, &'static str)>);

const DEVICES: [Device; 10] = [
    ("iphone-se", 375, 667, Some((2.0, "iPhone"))),
    ("iphone-14", 390, 844, Some((3.0, "iPhone"))),
    ("iphone-14-pro-max", 430, 932, Some((3.0, "iPhone"))),
    ("pixel-7", 412, 915, Some((2.625, "Pixel 7"))),
    ("galaxy-s23", 360, 780, Some((3.0, "SM-S911B"))),
    ("ipad-mini", 768, 1024, Some((2.0, "iPad"))),
    ("ipad-pro-11", 834, 1194, Some((2.0, "iPad"))),
    ("ipad-pro-12", 1024, 1366, Some((2.0, "iPad"))),
    ("laptop", 1366, 768, None),
    ("desktop", 1920, 1080, None),
];

fn resets(args: &Viewport) -> bool {
    args.device.as_ref().is_some_and(|device| device.trim().eq_ignore_ascii_case("reset"))
}

/// The screen that the arguments name, if they name one.
pub fn requested_size(args: &Viewport) -> Result<Option<Screen>> {
    let Some(device) = args.device.as_ref().filter(|_| !resets(args)) else {
        return Ok(args.width.zip(args.height).map(|(width, height)| Screen {
            width,
            height,
            touch_ratio: None,
            model: None,
        }));
    };
    let letters = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
    let known = DEVICES.iter().find(|(name, ..)| letters(name) == letters(device));
    known
        .map(|&(_, width, height, touch)| {
            Some(Screen { width, height, touch_ratio: touch.map(|it| it.0), model: touch.map(|it| it.1) })
        })
        .ok_or_else(|| {
            let names = DEVICES.map(|(name, ..)| name).join(", ");
            ErrorCode::InvalidArgument.with(format!("unknown device {}. Known: {names}, reset.", quoted(device)))
        })
}

pub async fn viewport(page: &Page, args: &Viewport) -> Result<()> {
    let before = if resets(args) { Emulation::default() } else { page.tab.emulation.borrow().clone() };
    // A resized window must not be hidden behind an emulated size.
    let screen = if args.window { None } else { requested_size(args)?.or(before.screen) };
    let emulation = Emulation {
        screen,
        color_scheme: args.color_scheme.or(before.color_scheme),
        network: args.network.or(before.network),
        cpu: args.cpu.or(before.cpu).filter(|factor| *factor > 1.0),
        timezone: args
            .timezone
            .as_ref()
            .map(|zone| zone.trim().replace(' ', "_"))
            .or(before.timezone)
            .filter(|it| !it.is_empty()),
        locale: args.locale.as_deref().map(language_tag).transpose()?.or(before.locale).filter(|it| !it.is_empty()),
        geolocation: args.geolocation.or(before.geolocation),
        media: args.media.or(before.media),
    };
    let top = page.readable(&page.top()?)?;
    page.driver().emulate(&top, emulation.clone()).await?;
    page.tab.emulation.replace(emulation.clone());
    page.tab.picture_scale.set(None);
    page.ask(&top, NextFrame {}).await?;

    let mut view = page.ask(&top, Measure {}).await?.view;
    // A window takes its new size a little later, or never if the browser allows none so small.
    let wanted = requested_size(args)?.filter(|_| args.window);
    for _ in 0..RESIZE_LOOKS {
        if wanted.is_none_or(|wanted| (f64::from(wanted.width) - view.width).abs() < WINDOW_FRAME_PX) {
            break;
        }
        page.call.clock().sleep(std::time::Duration::from_millis(100)).await;
        view = page.ask(&top, Measure {}).await?.view;
    }
    let screen = screen.map(|screen| format!("Emulating a {}x{} screen. ", screen.width, screen.height));
    let scheme = emulation.color_scheme.map(|scheme| format!(", {}", scheme.word()));
    let (screen, scheme) = (screen.unwrap_or_default(), scheme.unwrap_or_default());
    page.say(Part::Did(format!("{screen}The page's viewport is {}x{}{scheme}.", view.width, view.height)));
    let conditions = [
        emulation.network.map(|speed| format!("network {}", speed.word())),
        emulation.cpu.map(|factor| format!("cpu {factor} times slower")),
        emulation.timezone.map(|zone| format!("timezone {}", quoted(&zone))),
        emulation.locale.map(|locale| format!("locale {locale}")),
        emulation.geolocation.map(|[latitude, longitude]| format!("geolocation {latitude},{longitude}")),
        emulation.media.map(|media| format!("media {}", media.word())),
    ];
    if conditions.iter().any(Option::is_some) {
        page.say(Part::Did(format!("In force: {}.", Vec::from_iter(conditions.into_iter().flatten()).join(", "))));
    }
    Ok(())
}

/// It goes into a header, and the browser takes any text.
fn language_tag(written: &str) -> Result<String> {
    let parts = Vec::from_iter(written.trim().split(['-', '_']));
    let is_part = |part: &&str| (2..=8).contains(&part.len()) && part.bytes().all(|it| it.is_ascii_alphanumeric());
    if !written.is_empty() && (!parts.iter().all(is_part) || parts[0].len() > 3) {
        return Err(
            ErrorCode::InvalidArgument.with(format!("`locale` {} is no language tag, such as de-DE.", quoted(written)))
        );
    }
    let in_its_case = |(place, part): (usize, &&str)| match (place, part.len()) {
        (0, _) => part.to_lowercase(),
        (_, 2) => part.to_uppercase(),
        _ => (*part).to_owned(),
    };
    Ok(Vec::from_iter(parts.iter().enumerate().map(in_its_case)).join("-"))
}
