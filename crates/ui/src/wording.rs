//! The names that the person sees for the protocol's values.

use tabreins_protocol::{Level, guards::Confirm, rules::Permission, wire::Door};
use tabreins_webext::i18n::text;

pub const LEVELS: [Level; 3] = [Level::Read, Level::Act, Level::Full];

pub fn level(level: Level) -> String {
    text(&format!("level_{level}"))
}

pub fn level_detail(level: Level) -> String {
    text(&format!("levelDetail_{level}"))
}

pub fn permission(permission: Permission) -> String {
    match permission {
        Permission::Blocked => text("blocked"),
        Permission::Granted(granted) => level(granted),
    }
}

pub fn confirm(confirm: Confirm) -> String {
    text(match confirm {
        Confirm::Risky => "guardRisky",
        Confirm::Writes => "guardWrites",
    })
}

pub fn door(door: Door) -> String {
    text(match door {
        Door::Chat => "doorChat",
        Door::Mcp => "doorMcp",
        Door::Shell => "doorShell",
        Door::Bridge => "doorBridge",
        Door::Flow => "doorFlow",
        Door::Relay => "doorRelay",
        Door::Gateway => "doorGateway",
        Door::Hub => "doorHub",
    })
}
