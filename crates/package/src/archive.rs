//! Zip files whose bytes depend on nothing but what they hold.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use rawzip::{CompressionMethod, ZipArchiveWriter};
use serde_json::{Map, Value};
use url::Url;
use xtask::files_under;

const BEST_COMPRESSION: u8 = 9;

pub struct ZipEntry {
    pub name: String,
    pub content: Vec<u8>,
    pub is_program: bool,
}

impl ZipEntry {
    pub fn file(name: &str, content: Vec<u8>) -> Self {
        Self { name: name.to_owned(), content, is_program: false }
    }
}

/// A flavour of the extension. `update_url` is for a copy that is served outside a store. Stores refuse it.
pub fn extension(folder: &Path, update_url: Option<&Url>) -> Result<Vec<u8>> {
    let mut entries = Vec::new();
    for path in files_under(folder)? {
        let name = path.to_string_lossy().replace('\\', "/");
        let content = fs::read(folder.join(&path))?;
        let content = if name == "manifest.json" { published(&content, update_url)? } else { content };
        entries.push(ZipEntry::file(&name, content));
    }
    zip(entries)
}

pub fn zip(entries: impl IntoIterator<Item = ZipEntry>) -> Result<Vec<u8>> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for ZipEntry { name, content, is_program } in entries {
        let file = archive.new_file(name.as_str()).compression_method(CompressionMethod::DEFLATE);
        let (mut entry, checksum) = if is_program { file.unix_permissions(0o100_755) } else { file }.start()?;
        let mut writer = checksum.wrap(std::io::sink());
        writer.write_all(&content)?;
        let (_, descriptor) = writer.finish()?;
        entry.write_all(&miniz_oxide::deflate::compress_to_vec(&content, BEST_COMPRESSION))?;
        entry.finish(descriptor)?;
    }
    Ok(archive.finish()?)
}

/// `key` fixes the id of the unpacked extension. A published one takes its id from whoever signs it.
fn published(manifest: &[u8], update_url: Option<&Url>) -> Result<Vec<u8>> {
    let mut manifest: Map<String, Value> = serde_json::from_slice(manifest)?;
    manifest.shift_remove("key");
    manifest.extend(update_url.map(|url| ("update_url".to_owned(), url.as_str().into())));
    Ok(serde_json::to_vec_pretty(&manifest)?)
}
