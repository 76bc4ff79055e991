//! The tasks behind `./build.sh`.

mod checks;
mod systems;

use std::process::ExitCode;

use anyhow::{Result, bail};
use xtask::{Choices, Profile, Workspace, run};

const USAGE: &str = "\
./build.sh [--release]             build dist/tabreins and, beside it, each flavour of the extension
    [--bridge-origin ORIGIN]...    the web apps that dist/bridge trusts; without any, http://localhost:5000, with scripts
    [--bridge-scripts]             lets those origins run scripts
    [--new-tab]                    the start page replaces the browser's new-tab page
./build.sh demo                    build, then do a task on the bundled site
./build.sh test [FILTER] [--full]  FILTER is unit, wasm, e2e, firefox, dom, web-ext, fuzz, release, promises, part of a
                                   file name in tests/, or part of a test's name; --full adds the slow suites, all of
                                   firefox, and the last five
./build.sh lint                    rustfmt, clippy (also for macOS and Windows), eslint and tsc
./build.sh docs                    regenerate the reference pages and the probe's operations.d.ts
./build.sh bench                   build optimised, then measure beside the peers
./build.sh package                 store zips, a signed CRX and the binary, in dist/package; see package --help";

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
    if let ["package", rest @ ..] = arguments {
        // A crate of its own, so that no other task waits for its compressor and signer to compile.
        return run(workspace.command("cargo").args(["run", "-q", "-p", "tabreins-package", "--"]).args(rest));
    }
    let mut arguments = arguments.to_vec();
    let choices = Choices::take_from(&mut arguments)?;
    match &arguments[..] {
        [] => build_with(workspace, Profile::Debug, &choices),
        ["--release"] => build_with(workspace, Profile::Release, &choices),
        _ if choices != Choices::default() => bail!("these flags go with a build or with package:\n{USAGE}"),
        ["demo", rest @ ..] => build_and_run(workspace, Profile::Debug, "tests/demo/run.mjs", rest),
        ["bench", rest @ ..] => build_and_run(workspace, Profile::Release, "tests/bench/run.mjs", rest),
        ["test", rest @ ..] => checks::test(workspace, rest),
        ["lint"] => checks::lint(workspace).and_then(|()| systems::lint(workspace)),
        ["docs"] => {
            let declarations = ["test", "-q", "-p", "tabreins-core", "--lib", "probe::declarations"];
            run(workspace.command("cargo").args(declarations).env("TABREINS_REGENERATE", "1"))?;
            run(workspace.command("cargo").args(["run", "-q", "-p", "tabreins", "--", "reference", "docs/reference"]))
        }
        ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("unknown task `{}`. These exist:\n{USAGE}", arguments.join(" ")),
    }
}

fn build(workspace: &Workspace, profile: Profile) -> Result<()> {
    build_with(workspace, profile, &Choices::default())
}

fn build_with(workspace: &Workspace, profile: Profile, choices: &Choices) -> Result<()> {
    xtask::build(workspace, profile, choices, &workspace.root.join("dist")).map(drop)
}

fn build_and_run(workspace: &Workspace, profile: Profile, script: &str, arguments: &[&str]) -> Result<()> {
    build(workspace, profile)?;
    run(workspace.command("node").arg(script).args(arguments))
}
