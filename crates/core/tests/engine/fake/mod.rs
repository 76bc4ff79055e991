//! What stands in for the browser.

mod browser;
mod clock;
mod driver;

use async_trait::async_trait;
pub use browser::FakeBrowser;
pub use clock::FakeClock;
pub use driver::{Command, FakeDrivers, FakePage};
use tabreins_core::{
    Result,
    browser::TabInfo,
    canvas::{Canvas, Composite},
    converter::{Converter, Module},
    gate::{Host, Lookup, Person},
};
use tabreins_protocol::{ErrorCode, TabId, ToolError, outcome::Base64, screens::Question, wire::AuditEntry};

fn not_faked(what: &str) -> ToolError {
    ErrorCode::Unsupported.with(format!("the fake browser has no {what}."))
}

/// For all that the engine needs in order to start, and that no test looks at.
pub struct Absent;

#[async_trait(?Send)]
impl Converter for Absent {
    async fn convert(&self, _: Module, _: &str) -> Result<Option<String>> {
        Err(not_faked("converter"))
    }
}

#[async_trait(?Send)]
impl Canvas for Absent {
    async fn paste(&self, _: Composite<'_>) -> Result<Base64> {
        Err(not_faked("pictures"))
    }
}

#[async_trait(?Send)]
impl Host for Absent {
    async fn secret(&self, _: &str) -> Lookup {
        Ok(None)
    }

    fn audit(&self, _: AuditEntry) {}
}

/// Tests read questions from the gate's overview, as the prompt's page does.
#[async_trait(?Send)]
impl Person for Absent {
    fn announce(&self, _: &Question, _again: bool) {}

    async fn front_tab(&self) -> Option<TabInfo> {
        None
    }

    async fn show(&self, _: TabId) {}
}
