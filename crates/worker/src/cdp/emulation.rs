//! The device, the place and the conditions that a page believes it has.

use futures::future::try_join_all;
use serde_json::{Value, json};
use tabreins_core::{Result, driver::Emulation};
use tabreins_protocol::{
    ErrorCode, ToolError,
    tools::{ColorScheme, Media, NetworkSpeed},
};

use super::{CdpTab, Link};

const GEOLOCATION_SCRIPT: &str = include_str!("../../../../extension-shell/page-world/geolocation.js");
const IOS: &str = "18.5";
const ANDROID: &str = "14";

/// Each is a method with its parameters.
type Commands = Vec<(&'static str, Value)>;

impl CdpTab {
    /// If the browser refuses a part, all stays as it was.
    pub(super) async fn apply_emulation(&self, wanted: Emulation) -> Result<()> {
        let before = self.emulation.borrow().clone();
        if let Err(error) = self.change_emulation(&before, &wanted).await {
            self.change_emulation(&wanted, &before).await.unwrap_or_default();
            return Err(explained(error));
        }
        let moves = self.emulation.replace(wanted.clone()).geolocation != wanted.geolocation;
        if moves {
            self.announce_change().await;
        }
        Ok(())
    }

    async fn change_emulation(&self, from: &Emulation, to: &Emulation) -> Result<()> {
        // A frame in the process of its parent or of another frame is refused what that already has.
        for child in &self.live.borrow().children {
            changes(from, to, false).into_iter().for_each(|(method, params)| child.post(method, params));
        }
        try_join_all(changes(from, to, true).into_iter().map(|(method, params)| self.root.send(method, params)))
            .await
            .map(drop)
    }

    pub(super) fn resume_emulation(&self, link: &Link) {
        for (method, params) in changes(&Emulation::default(), &self.emulation.borrow(), *link == self.root) {
            link.post(method, params);
        }
    }

    /// The debugger can set a place, but cannot give a page the permission to ask for it.
    pub(super) fn geolocation_script(&self, line: &str) -> String {
        let place = self.emulation.borrow().geolocation;
        format!("{line}.place = {};\n{}", json!(place), place.map_or("", |_| GEOLOCATION_SCRIPT))
    }
}

fn changes(from: &Emulation, to: &Emulation, is_top: bool) -> Commands {
    if from == to {
        return Vec::new();
    }
    let before = commands(from, is_top);
    commands(to, is_top).into_iter().filter(|command| !before.contains(command)).collect()
}

fn commands(
    Emulation { screen, color_scheme, network, cpu, timezone, locale, media, .. }: &Emulation,
    is_top: bool,
) -> Commands {
    let feature = |name: &str, value: &str| json!({"name": name, "value": value});
    let with = |wanted: Media, value: &'static str| if *media == Some(wanted) { value } else { "" };
    let features = [
        feature("prefers-color-scheme", color_scheme.map_or("", ColorScheme::word)),
        feature("prefers-reduced-motion", with(Media::ReducedMotion, "reduce")),
        feature("forced-colors", with(Media::ForcedColors, "active")),
    ];
    // The presets of DevTools: the delay in milliseconds, and bytes a second down and up.
    let (latency, down, up) = match network {
        None | Some(NetworkSpeed::Offline) => (0.0, -1, -1),
        Some(NetworkSpeed::Slow3g) => (2_000.0, 50_000, 50_000),
        Some(NetworkSpeed::Slow4g) => (562.5, 180_000, 84_375),
        Some(NetworkSpeed::Fast4g) => (165.0, 1_012_500, 168_750),
    };
    let offline = *network == Some(NetworkSpeed::Offline);
    let mut commands = vec![
        ("Emulation.setEmulatedMedia", json!({"media": with(Media::Print, "print"), "features": features})),
        (
            "Network.emulateNetworkConditions",
            json!({"offline": offline, "latency": latency, "downloadThroughput": down, "uploadThroughput": up}),
        ),
        ("Emulation.setCPUThrottlingRate", json!({"rate": cpu.unwrap_or(1.0)})),
        ("Emulation.setTimezoneOverride", json!({"timezoneId": timezone.as_deref().unwrap_or_default()})),
        ("Emulation.setLocaleOverride", json!({"locale": locale.as_deref().unwrap_or_default()})),
        ("Emulation.setUserAgentOverride", user_agent(screen.and_then(|screen| screen.model), locale.as_deref())),
    ];
    let touch_ratio = screen.and_then(|screen| screen.touch_ratio);
    let size = screen.map_or(("Emulation.clearDeviceMetricsOverride", json!({})), |screen| {
        let metrics = json!({
            "width": screen.width, "height": screen.height,
            "deviceScaleFactor": touch_ratio.unwrap_or_default(), "mobile": touch_ratio.is_some(),
        });
        ("Emulation.setDeviceMetricsOverride", metrics)
    });
    let touch = ("Emulation.setTouchEmulationEnabled", json!({"enabled": touch_ratio.is_some()}));
    commands.extend([size, touch].into_iter().filter(|_| is_top));
    commands
}

fn user_agent(model: Option<&str>, locale: Option<&str>) -> Value {
    let mut params = json!({"userAgent": "", "acceptLanguage": locale.unwrap_or_default()});
    let Some(model) = model else { return params };
    let own = crate::identity::user_agent();
    let version = own.split("Chrome/").nth(1).and_then(|rest| rest.split('.').next()).unwrap_or_default();
    let is_apple = matches!(model, "iPhone" | "iPad");
    params["userAgent"] = if is_apple {
        let system = format!("CPU {}OS {}", if model == "iPad" { "" } else { "iPhone " }, IOS.replace('.', "_"));
        format!("Mozilla/5.0 ({model}; {system} like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/{IOS} Mobile/15E148 Safari/604.1")
    } else {
        format!("Mozilla/5.0 (Linux; Android {ANDROID}; {model}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version}.0.0.0 Mobile Safari/537.36")
    }
    .into();
    let (platform, system, system_version) =
        if is_apple { (model, "iOS", IOS) } else { ("Linux armv81", "Android", ANDROID) };
    params["platform"] = platform.into();
    params["userAgentMetadata"] = json!({
        "platform": system, "platformVersion": system_version, "architecture": "", "model": model, "mobile": model != "iPad",
    });
    params
}

fn explained(error: ToolError) -> ToolError {
    match () {
        () if error.message.contains("Invalid timezone") => {
            ErrorCode::InvalidArgument.with("the browser knows no such `timezone`. Write one as Asia/Tokyo.")
        }
        () if error.message.contains("Invalid locale") => {
            ErrorCode::InvalidArgument.with("the browser knows no such `locale`. Write one as de-DE.")
        }
        () if error.message.contains("already in effect") => ErrorCode::Unsupported
            .with("another tab in this page's process has a time zone or locale set. Reset or close that one."),
        () => error,
    }
}
