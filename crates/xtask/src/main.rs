//! The tasks behind `./build.sh`.

mod checks;

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::process::ExitCode;

use anyhow::{Result, bail};
use xtask::{BridgeTrust, FLAVOURS, Profile, Workspace, assemble, run};

const USAGE: &str = "\
./build.sh [--release]             build dist/tabreins and, beside it, each flavour of the extension
    [--bridge-origin ORIGIN]...    the web apps that dist/bridge trusts; without any, http://localhost:5000, with scripts
    [--bridge-scripts]             lets those origins run scripts
./build.sh demo                    build, then do a task on the bundled site
./build.sh test [FILTER] [--full]  FILTER is unit, wasm, e2e, fuzz, web-ext, part of a file name in tests/, or part of a test's name;
                                   --full adds the soak tests, fuzzing and web-ext's lint
./build.sh lint                    rustfmt, clippy, eslint and tsc
./build.sh docs                    regenerate docs/tools.md
./build.sh bench                   build optimised, then measure beside the peers";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match Workspace::current().and_then(|workspace| perform(&workspace, &arguments)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn perform(workspace: &Workspace, arguments: &[&str]) -> Result<()> {
    let mut arguments = arguments.to_vec();
    let trust = BridgeTrust::take_from(&mut arguments)?;
    match &arguments[..] {
        [] => build_for(workspace, Profile::Debug, trust),
        ["--release"] => build_for(workspace, Profile::Release, trust),
        _ if trust.is_some() => bail!("the --bridge flags go with a build, and with no other task:\n{USAGE}"),
        ["demo", rest @ ..] => build_and_run(workspace, Profile::Debug, "tests/demo/run.mjs", rest),
        ["bench", rest @ ..] => build_and_run(workspace, Profile::Release, "tests/bench/run.mjs", rest),
        ["test", rest @ ..] => checks::test(workspace, rest),
        ["lint"] => checks::lint(workspace),
        ["docs"] => {
            let reference = fs::File::create(workspace.root.join("docs/tools.md"))?;
            run(workspace.command("cargo").args(["run", "-q", "-p", "tabreins", "--", "reference"]).stdout(reference))
        }
        ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("unknown task `{}`. These exist:\n{USAGE}", arguments.join(" ")),
    }
}

fn build(workspace: &Workspace, profile: Profile) -> Result<()> {
    build_for(workspace, profile, None)
}

fn build_for(workspace: &Workspace, profile: Profile, trust: Option<BridgeTrust>) -> Result<()> {
    let dist = workspace.root.join("dist");
    assemble(workspace, FLAVOURS, &trust.unwrap_or_else(BridgeTrust::for_development), profile, &dist)?;

    let mut cargo = workspace.command("cargo");
    cargo.args(["build", "-p", "tabreins"]).args(profile.cargo_flag());
    if profile == Profile::Release {
        cargo.env("TABREINS_PREBUILT_EXTENSION", &dist);
    }
    run(&mut cargo)?;

    // A binary that is running cannot be written to, but it can be replaced.
    let name = format!("tabreins{EXE_SUFFIX}");
    let staged = dist.join("tabreins.new");
    fs::copy(workspace.target.join(profile.folder()).join(&name), &staged)?;
    Ok(fs::rename(staged, dist.join(name))?)
}

fn build_and_run(workspace: &Workspace, profile: Profile, script: &str, arguments: &[&str]) -> Result<()> {
    build(workspace, profile)?;
    run(workspace.command("node").arg(script).args(arguments))
}
