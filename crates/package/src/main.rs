//! `./build.sh package`: the files of a release.

mod archive;
mod claude;
mod crx;
mod npm;
mod platform;
mod registry;

use std::collections::BTreeMap;
use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use ring::digest::{SHA256, digest};
use tabreins_protocol::ExtensionId;
use url::Url;
use xtask::{Choices, FLAVOURS, Profile, Workspace};

use crate::crx::Signer;
use crate::platform::Platform;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The MCP registry takes 100 characters at most.
const DESCRIPTION: &str =
    "Lets an AI agent work in the browser you are signed in to, in the background, under your control";
const UPDATES: &str = "updates.xml";

/// Each file's name and content.
type Files = BTreeMap<String, Vec<u8>>;

/// Builds optimised, and writes the binary, the packages for npm, Claude and the stores, and their checksums to dist/package
#[derive(Parser)]
#[command(bin_name = "./build.sh package")]
#[command(after_help = "It also takes a build's --bridge-origin, --bridge-scripts and --new-tab.")]
struct Flags {
    /// Also make a CRX, signed with this RSA key. It must lie outside the repository
    #[arg(long, value_name = "FILE", requires = "url")]
    key: Option<PathBuf>,
    /// The folder from which the CRX and updates.xml will be served
    #[arg(long, requires = "key", value_parser = folder_url)]
    url: Option<Url>,
    /// An id that a store gave the extension, for the binary to accept; repeatable
    #[arg(long, value_name = "ID")]
    extension_id: Vec<ExtensionId>,
}

fn folder_url(text: &str) -> Result<Url> {
    let url = Url::parse(&format!("{}/", text.trim().trim_end_matches('/')))?;
    ensure!(matches!(url.scheme(), "https" | "http"), "it must start with https://");
    Ok(url)
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let mut arguments = arguments.iter().map(String::as_str).collect();
    let mut choices = Choices::take_from(&mut arguments)?;
    let flags = Flags::parse_from(arguments);
    let workspace = Workspace::current()?;
    let signer = flags.key.as_deref().map(|key| signer(&workspace, key)).transpose()?;
    let store_ids = flags.extension_id.iter().map(ToString::to_string);
    choices.published_ids = store_ids.chain(signer.as_ref().map(Signer::extension_id)).collect();

    let built = workspace.target.join("unpackaged");
    let binary = xtask::build(&workspace, Profile::Release, &choices, &built)?;
    let binary_name = format!("tabreins-{VERSION}-{ARCH}-{OS}{EXE_SUFFIX}");
    let mut files = Files::from([(binary_name.clone(), fs::read(&binary)?)]);
    if let Some(platform) = Platform::current() {
        files.extend(npm::packages(&workspace, &binary, platform)?);
        files.insert(format!("tabreins-{VERSION}-{platform}.mcpb"), claude::bundle(&workspace, &binary, platform)?);
    } else {
        eprintln!("No npm package and no bundle: there are none for {OS} on {ARCH}.");
    }
    files.insert(format!("tabreins-claude-plugin-{VERSION}.zip"), claude::plugin(&workspace)?);
    files.insert("server.json".into(), format!("{:#}\n", registry::listing()).into());
    for name in FLAVOURS.iter().map(|flavour| flavour.name) {
        if name == "bridge" && choices.bridge.is_none() {
            eprintln!("No bridge zip: name the web apps that it trusts with --bridge-origin.");
        } else {
            files.insert(
                format!("tabreins-{name}-{VERSION}.zip"),
                archive::extension(&xtask::store_copy(&workspace, &built, name)?, None)?,
            );
        }
    }
    if let Some((signer, url)) = signer.zip(flags.url) {
        let name = format!("tabreins-{VERSION}.crx");
        files.insert(UPDATES.into(), signer.update_manifest(&url.join(&name)?, VERSION).into());
        files.insert(name, signer.sign(&archive::extension(&built.join("chrome"), Some(&url.join(UPDATES)?))?)?);
        eprintln!("The CRX's id is {}.", signer.extension_id());
    } else {
        eprintln!("No CRX: it needs --key and --url.");
    }

    let out = workspace.root.join("dist/package");
    write_with_checksums(&files, &out)?;
    Ok(fs::set_permissions(out.join(binary_name), fs::metadata(binary)?.permissions())?)
}

fn signer(workspace: &Workspace, key: &Path) -> Result<Signer> {
    let place = key.canonicalize().with_context(|| format!("could not read {}", key.display()))?;
    let is_inside = place.starts_with(workspace.root.canonicalize()?);
    ensure!(!is_inside, "{} is inside the repository, where it could be committed. Move it out.", key.display());
    Signer::read(key)
}

fn write_with_checksums(files: &Files, out: &Path) -> Result<()> {
    if out.exists() {
        fs::remove_dir_all(out)?;
    }
    fs::create_dir_all(out)?;
    let mut sums = String::new();
    for (name, content) in files {
        fs::write(out.join(name), content)?;
        let sum: String = digest(&SHA256, content).as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        sums += &format!("{sum}  {name}\n");
    }
    print!("{sums}");
    Ok(fs::write(out.join("SHA256SUMS"), sums)?)
}
