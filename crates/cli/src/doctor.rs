//! `doctor`: the findings as text, as JSON, or as a report that can be shared.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use serde_json::{Value, json};
use tabreins_link::Home;
use tabreins_link::audit::{AuditLog, LogPosition};
use tabreins_link::directory::HostListing;
use tabreins_link::setup::brands::Machine;
use tabreins_link::setup::connecting;
use tabreins_link::setup::doctor::{self, Finding, Severity};
use tabreins_protocol::tools::FileKind;

use crate::bundle;
use crate::exit::{Exit, say};

const REPORTED_CALLS: usize = 200;

#[derive(Args)]
pub struct Doctor {
    /// Print `{ok, findings, browsers}` as JSON
    #[arg(long)]
    json: bool,
    /// Also write a file for a bug report, with versions, findings and the last 200 calls. Numbers stand in for
    /// sites, sessions and browsers, and nothing is sent anywhere
    #[arg(long, value_name = "FILE")]
    report: Option<Option<PathBuf>>,
}

impl Doctor {
    pub async fn examine(self, home: &Home) -> anyhow::Result<Exit> {
        let machine = Machine::current()?;
        if !self.json && connecting::is_connecting(home, &machine) {
            eprintln!("Waiting for a browser that may still be connecting.");
        }
        let (findings, running) = doctor::examine(home, &machine, bundle::extension).await?;
        let ok = findings.iter().all(|finding| finding.verdict != Severity::Problem);
        let browsers: Vec<Value> = running.iter().map(describe).collect();
        let mut summary = json!({"ok": ok, "findings": findings, "browsers": browsers});
        if let Some(path) = self.report {
            let path = path
                .unwrap_or_else(|| chrono::Utc::now().format("tabreins-report-%Y%m%d-%H%M%S.json").to_string().into());
            FileKind::Json.check(&path.to_string_lossy())?;
            let report = report(home, &machine, &running, summary.clone())?;
            let written = File::create_new(&path).and_then(|mut file| writeln!(file, "{report:#}"));
            written.with_context(|| format!("could not write {}", path.display()))?;
            summary["report"] = json!(std::path::absolute(path)?);
        }
        if self.json {
            say(&summary)?;
        } else {
            findings.iter().map(line).try_for_each(say)?;
            summary["report"].as_str().map(|path| say(format!("\nWrote {path}"))).transpose()?;
        }
        Ok(if ok { Exit::Success } else { Exit::Failure })
    }
}

fn describe(browser: &HostListing) -> Value {
    json!({
        "name": browser.name,
        "connected": !browser.away,
        "launched": browser.launched.is_some(),
        "pid": browser.pid,
        "extension_version": browser.extension_version,
        "host_version": browser.host_version,
    })
}

fn line(finding: &Finding) -> String {
    let verdict = match finding.verdict {
        Severity::Ok => "ok",
        Severity::Note => "note",
        Severity::Problem => "PROBLEM",
    };
    let fix = finding.fix.as_ref().map(|fix| format!("\n{:19}{fix}", "")).unwrap_or_default();
    format!("{verdict:8}{:11}{}{fix}", finding.check, finding.seen)
}

/// Sites, sessions and browsers become numbers, and the user's folders become placeholders.
fn report(home: &Home, machine: &Machine, running: &[HostListing], mut summary: Value) -> anyhow::Result<Value> {
    let mut aliases = Aliases::default();
    let mut hidden = vec![(home.path().display().to_string(), "$TABREINS_HOME".to_owned())];
    hidden.extend(machine.user.parent().map(|_| (machine.user.display().to_string(), "~".to_owned())));
    for (at, browser) in running.iter().enumerate() {
        let alias = aliases.of("browser", &browser.name);
        hidden.push((format!("{:?}", browser.name), alias.clone()));
        summary["browsers"][at]["name"] = alias.into();
    }
    for finding in summary["findings"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        for text in finding.values_mut().filter(|value| value.is_string()) {
            let original = text.as_str().unwrap_or_default().to_owned();
            *text = hidden.iter().fold(original, |text, (private, alias)| text.replace(private, alias)).into();
        }
    }
    let mut calls = AuditLog::of(home).read_on(&mut LogPosition::default())?;
    calls.drain(..calls.len().saturating_sub(REPORTED_CALLS));
    for call in &mut calls {
        call.browser = aliases.of("browser", &call.browser);
        call.entry.session = aliases.of("session", &call.entry.session);
        call.entry.site = call.entry.site.as_ref().map(|site| aliases.of("site", site));
    }
    let system = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
    Ok(
        json!({"version": 1, "tabreins": env!("CARGO_PKG_VERSION"), "system": system, "doctor": summary, "calls": calls}),
    )
}

#[derive(Default)]
struct Aliases(Vec<String>);

impl Aliases {
    fn of(&mut self, kind: &str, name: &str) -> String {
        let number = self.0.iter().position(|known| known == name).unwrap_or_else(|| {
            self.0.push(name.to_owned());
            self.0.len() - 1
        });
        format!("{kind}-{}", number + 1)
    }
}
