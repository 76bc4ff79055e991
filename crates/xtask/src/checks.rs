//! Tests and lints.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use xtask::{Profile, WASM_TARGET, Workspace, files_under, run};

/// These crates only make sense in a browser, so they are linted and tested there.
const BROWSER_CRATES: [&str; 5] = ["webext", "worker", "ui", "reader", "animation"];
/// What every run tries in Firefox: a whole job, the gate and secrets.
const FIREFOX_SAMPLE: [&str; 3] = ["main-job", "gate", "secrets"];

/// What `--full` runs. Each is also a filter.
const PARTS: [&str; 9] = ["unit", "wasm", "web-ext", "fuzz", "dom", "firefox", "e2e", MODELS, "release"];
/// This suite runs alone, since a model takes every core.
const MODELS: &str = "local-models";

/// Soaks, very large pages, outside test sets, and other people's programs. They run under `--full`, or by name.
const SLOW_SUITES: &[&str] = &[
    "app-gitea",
    "app-jupyterlab",
    "app-node-red",
    "app-streamlit",
    "audit-trace",
    "cafe",
    "chat-private",
    "guards-doors",
    "guards-drivers",
    "headed-audit",
    "headed-downloads",
    "healing-apps",
    "local-models",
    "injections",
    "sortable-lists",
    "teach-apps",
    "playwright-files",
    "code-django",
    "update",
    "windows",
    "clients",
    "conformance",
    "soak",
    "headed-stop",
    "large-pages",
    "names",
    "read-grids",
    "read-sites",
    "relay-clients",
    "grid",
    "hub-network",
    "firefox-chat",
    "firefox-everyday",
    "firefox-launch",
];

pub fn test(workspace: &Workspace, arguments: &[&str]) -> Result<()> {
    let full = arguments.contains(&"--full");
    let filters: Vec<&str> = arguments.iter().copied().filter(|argument| *argument != "--full").collect();
    let suites = suites(workspace)?;
    match filters[..] {
        [] if full => everything(workspace),
        [] => {
            unit(workspace, None)?;
            wasm(workspace)?;
            end_to_end(workspace, &usual_suites(suites, false), None, false)?;
            on_driver(workspace, "firefox", &FIREFOX_SAMPLE)
        }
        [driver @ ("dom" | "firefox")] => {
            crate::build(workspace, Profile::Debug).and_then(|()| on_driver(workspace, driver, &[]))
        }
        ["release"] => release(workspace),
        [name @ "promises"] => {
            unit(workspace, Some(name))?;
            end_to_end(workspace, &suites_named(&suites, name), None, true)
        }
        ["fuzz"] => fuzz(workspace),
        ["web-ext"] => crate::build(workspace, Profile::Debug).and_then(|()| lint_for_firefox(workspace)),
        ["unit"] => unit(workspace, None),
        ["wasm"] => wasm(workspace),
        ["e2e"] => end_to_end(workspace, &usual_suites(suites, full), None, full),
        [filter] if !filter.starts_with('-') => {
            let named = suites_named(&suites, filter);
            if named.is_empty() {
                unit(workspace, Some(filter))?;
                end_to_end(workspace, &suites, Some(filter), full)
            } else {
                end_to_end(workspace, &named, None, full)
            }
        }
        _ => bail!("usage: ./build.sh test [FILTER] [--full]"),
    }
}

/// This takes hours, so a part that fails does not hide what the later ones would find.
fn everything(workspace: &Workspace) -> Result<()> {
    let mut failed = Vec::new();
    for part in PARTS {
        let start = Instant::now();
        let outcome = test(workspace, &[part, "--full"]);
        let verdict = outcome.as_ref().map_or_else(|error| format!("failed: {error:#}"), |()| "passed".to_owned());
        println!("After {} s, the part {part} {verdict}", start.elapsed().as_secs());
        failed.extend(outcome.is_err().then_some(part));
    }
    ensure!(failed.is_empty(), "these parts failed: {}. Run one with ./build.sh test PART --full", failed.join(", "));
    Ok(())
}

pub fn lint(workspace: &Workspace) -> Result<()> {
    let clippy = |selection: Vec<String>| {
        run(workspace.command("cargo").args(["clippy", "--all-targets"]).args(selection).args(["--", "-D", "warnings"]))
    };
    run(workspace.command("cargo").args(["fmt", "--all", "--check"]))?;
    clippy(native_crates())?;
    let in_browser = BROWSER_CRATES.map(|name| format!("--package=tabreins-{name}"));
    clippy([format!("--target={WASM_TARGET}")].into_iter().chain(in_browser).collect())?;
    // tsc reads the declarations that wasm-pack writes.
    crate::build(workspace, Profile::Debug)?;
    run(workspace.command("npx").args(["--no", "--", "eslint", "."]))?;
    run(workspace.command("npx").args(["--no", "--", "tsc"]))
}

/// The page-level suites once more, without the debugger. With none named, all of them.
fn on_driver(workspace: &Workspace, driver: &str, suites: &[&str]) -> Result<()> {
    run(workspace.command("node").args(["tests/drivers/run.mjs", driver]).args(suites))
}

fn release(workspace: &Workspace) -> Result<()> {
    run(workspace.command("node").args(["--test", "--test-reporter=spec", "tests/release/package.mjs"]))
}

/// Mozilla's linter takes too long to install for every run, so it is fetched only here.
fn lint_for_firefox(workspace: &Workspace) -> Result<()> {
    run(workspace
        .command("npx")
        .args(["--yes", "web-ext@10.9.0", "lint", "--source-dir=dist/firefox", "--no-config-discovery"])
        .env("NO_UPDATE_NOTIFIER", "1"))
}

fn native_crates() -> Vec<String> {
    let excluded = BROWSER_CRATES.map(|name| format!("--exclude=tabreins-{name}"));
    ["--workspace".to_owned()].into_iter().chain(excluded).collect()
}

fn unit(workspace: &Workspace, filter: Option<&str>) -> Result<()> {
    run(workspace.command("cargo").args(["test", "--quiet"]).args(native_crates()).args(filter))
}

fn wasm(workspace: &Workspace) -> Result<()> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut drivers = std::env::split_paths(&path).map(|folder| folder.join("chromedriver"));
    let driver = drivers.find(|driver| driver.exists()).context("chromedriver is not on PATH")?;
    for name in BROWSER_CRATES {
        let folder = workspace.root.join("crates").join(name);
        if has_browser_tests(&folder)? {
            run(workspace
                .command("wasm-pack")
                .args(["test", "--headless", "--chrome", "--mode", "no-install", "--chromedriver"])
                .args([&driver, &folder])
                .env("WASM_BINDGEN_TEST_WEBDRIVER_JSON", webdriver_settings(workspace)?))?;
        }
    }
    Ok(())
}

fn has_browser_tests(folder: &Path) -> Result<bool> {
    Ok(fs::read_to_string(folder.join("Cargo.toml"))?.contains("wasm-bindgen-test"))
}

/// The test runner adds `--headless` and `--no-sandbox` itself.
fn webdriver_settings(workspace: &Workspace) -> Result<PathBuf> {
    let quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
    let path = workspace.target.join("webdriver.json");
    fs::write(&path, serde_json::json!({ "goog:chromeOptions": { "args": quiet } }).to_string())?;
    Ok(path)
}

/// The code is safe Rust, so a sanitizer would add nothing but the need for a nightly compiler.
fn fuzz(workspace: &Workspace) -> Result<()> {
    for target in files_under(&workspace.root.join("tests/fuzz/fuzz_targets"))? {
        run(workspace
            .command("cargo")
            .args(["fuzz", "run", "--sanitizer=none", "--fuzz-dir=tests/fuzz", "--target-dir"])
            .arg(workspace.target.join("fuzz"))
            .arg(target.with_extension(""))
            .args(["--", "-seed=1", "-max_total_time=20", "-timeout=5", "-verbosity=0", "-print_final_stats=1"])
            .arg("-dict=tests/fuzz/words.dict"))?;
    }
    Ok(())
}

fn suites(workspace: &Workspace) -> Result<Vec<String>> {
    let files = files_under(&workspace.root.join("tests"))?;
    Ok(files
        .iter()
        .map(|file| format!("tests/{}", file.display()))
        .filter(|file| file.ends_with(".test.mjs") && !file.contains("node_modules"))
        .collect())
}

fn usual_suites(mut suites: Vec<String>, full: bool) -> Vec<String> {
    suites.retain(|suite| *suite != format!("tests/{MODELS}.test.mjs"));
    if !full {
        println!("Skipped without --full: the suites {}.", SLOW_SUITES.join(", "));
        suites.retain(|suite| !SLOW_SUITES.iter().any(|slow| *suite == format!("tests/{slow}.test.mjs")));
    }
    suites
}

fn suites_named(suites: &[String], part: &str) -> Vec<String> {
    suites.iter().filter(|suite| suite.contains(part)).cloned().collect()
}

fn end_to_end(workspace: &Workspace, suites: &[String], name: Option<&str>, full: bool) -> Result<()> {
    crate::build(workspace, Profile::Debug)?;
    run(workspace
        .command("node")
        .args(["--test", "--test-reporter=spec", "--test-concurrency=3"])
        .args(name.map(|name| format!("--test-name-pattern={name}")))
        .args(suites)
        .envs(full.then_some(("TABREINS_FULL", "1"))))
}
