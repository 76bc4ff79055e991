//! `log`: the audit log, filtered and followed.

use std::time::Duration;

use chrono::{DateTime, SecondsFormat, Utc};
use clap::Args;
use tabreins_link::Home;
use tabreins_link::audit::{AuditLine, AuditLog, LogPosition};
use tabreins_protocol::tools::Tool;
use tabreins_protocol::{SitePattern, quote};

use crate::exit::say;

const LOOK_EVERY: Duration = Duration::from_millis(200);

#[derive(Args)]
pub struct Log {
    /// Show only this session
    #[arg(long, value_name = "NAME")]
    session: Option<String>,
    /// Show only this tool
    #[arg(long, value_name = "NAME", value_parser = Tool::named)]
    tool: Option<&'static Tool>,
    /// Show only these sites
    #[arg(long, value_name = "PATTERN")]
    site: Option<SitePattern>,
    /// Show only calls that failed or were refused
    #[arg(long)]
    errors: bool,
    /// Show only calls younger than this, such as 30s, 10m, 2h or 7d
    #[arg(long, value_name = "AGE", value_parser = time_ago)]
    since: Option<u64>,
    /// Show only the last N calls that match
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Go on printing calls as they end
    #[arg(long, short)]
    follow: bool,
    /// Print each call as a line of JSON, with `version`, `browser`, `time_ms`, `session`, `door` (how the agent was
    /// connected), `tool`, `site`, `decision`, `duration_ms` and `error`
    #[arg(long)]
    json: bool,
}

/// In milliseconds since 1970.
fn time_ago(age: &str) -> Result<u64, &'static str> {
    let age = age.trim().to_lowercase();
    let seconds = [("s", 1), ("m", 60), ("h", 3600), ("d", 86_400)]
        .into_iter()
        .find_map(|(unit, seconds)| Some(age.strip_suffix(unit)?.trim().parse::<u64>().ok()?.saturating_mul(seconds)));
    let milliseconds = seconds.ok_or("write a number and a unit, as in 30s, 10m, 2h or 7d")?.saturating_mul(1000);
    Ok(Utc::now().timestamp_millis().unsigned_abs().saturating_sub(milliseconds))
}

impl Log {
    pub async fn show(self, home: &Home) -> anyhow::Result<()> {
        let (log, mut position, mut limit) = (AuditLog::of(home), LogPosition::default(), self.limit);
        loop {
            let mut lines = log.read_on(&mut position)?;
            lines.retain(|line| self.wants(line));
            let skipped = limit.take().map_or(0, |limit| lines.len().saturating_sub(limit));
            for line in &lines[skipped..] {
                say(if self.json { serde_json::to_string(line)? } else { readable(line) })?;
            }
            if !self.follow {
                return Ok(());
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    fn wants(&self, AuditLine { entry, .. }: &AuditLine) -> bool {
        let url = || entry.site.as_ref()?.parse().ok();
        self.session.as_ref().is_none_or(|session| is_named(&entry.session, session))
            && self.tool.is_none_or(|tool| tool.name == entry.tool)
            && self.site.as_ref().is_none_or(|pattern| url().is_some_and(|url| pattern.matches(&url)))
            && (!self.errors || entry.error.is_some())
            && self.since.is_none_or(|since| entry.time_ms >= since)
    }
}

/// A name also stands for the later agents of that name, such as "name (2)".
fn is_named(logged: &str, wanted: &str) -> bool {
    let is_number =
        |rest: &str| rest.strip_prefix(" (").and_then(|it| it.strip_suffix(')')?.parse::<u32>().ok()).is_some();
    logged
        .to_lowercase()
        .strip_prefix(&wanted.trim().to_lowercase())
        .is_some_and(|rest| rest.is_empty() || is_number(rest))
}

fn readable(AuditLine { entry, .. }: &AuditLine) -> String {
    let time = DateTime::from_timestamp_millis(entry.time_ms.cast_signed()).unwrap_or_default();
    let error = entry.error.map(|code| code.to_string()).filter(|code| *code != entry.decision);
    quote::one_line(&format!(
        "{} {} {} {} {} {} {} ms{}",
        time.to_rfc3339_opts(SecondsFormat::Secs, true),
        quote::quoted(&entry.session),
        format!("{:?}", entry.door).to_lowercase(),
        entry.tool,
        entry.site.as_deref().unwrap_or("-"),
        entry.decision,
        entry.duration_ms,
        error.map(|code| format!(" {code}")).unwrap_or_default(),
    ))
}
