//! The files that tools read and write. That happens here, in the agent's own process, and only in permitted folders.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf, is_separator};

use tabreins_protocol::outcome::Base64;
use tabreins_protocol::{ErrorCode, Outcome, Part, Request, ToolError, limits};

use crate::uploads::Uploads;
use crate::{Home, appending, home};

#[derive(Clone)]
pub struct Files {
    working: PathBuf,
    /// With links resolved.
    permitted: Vec<PathBuf>,
    /// Holds tokens and secrets, so it is closed even inside a permitted folder.
    state: PathBuf,
    reach: FileAccess,
}

#[derive(Clone)]
enum FileAccess {
    Folders,
    /// For an answer from another machine, which is not trusted to name files here.
    Only(Vec<String>),
    Nothing,
}

fn refusal(path: &str, why: impl std::fmt::Display) -> ToolError {
    ErrorCode::FileError.with(format!("{path:?} {why}"))
}

/// On Windows, a path whose links are resolved starts with `\\?\`, which few programs take.
fn shown(path: &Path) -> String {
    dunce::simplified(path).display().to_string()
}

impl Files {
    /// With no folders named, permits the working one unless it is the user's home or above it.
    pub fn new(named: &[PathBuf], working: &Path, home: &Home) -> Result<Self, ToolError> {
        let resolve = |folder: &PathBuf| {
            let missing = |error| ErrorCode::InvalidArgument.with(format!("--files {}: {error}.", folder.display()));
            working.join(folder).canonicalize().map_err(missing)
        };
        let mut permitted = named.iter().map(resolve).collect::<Result<Vec<_>, _>>()?;
        if named.is_empty() {
            let user = std::env::home_dir().and_then(|user| user.canonicalize().ok()).unwrap_or_default();
            permitted.extend(
                working.canonicalize().ok().filter(|folder| !user.starts_with(folder) && folder.parent().is_some()),
            );
        }
        let state = without_links(home.path()).unwrap_or_else(|_| home.path().to_owned());
        Ok(Self { working: working.to_owned(), permitted, state, reach: FileAccess::Folders })
    }

    /// For a door that does not run on the agent's machine.
    pub fn none() -> Self {
        Self { working: PathBuf::new(), permitted: Vec::new(), state: PathBuf::new(), reach: FileAccess::Nothing }
    }

    /// Only the paths that this call asked to have written.
    pub(crate) fn limited_to(&self, request: &Request) -> Self {
        Self { reach: FileAccess::Only(request.paths_written().into_iter().map(Into::into).collect()), ..self.clone() }
    }

    /// Opens what the call uploads, and refuses a bad path to save to before anything has happened.
    pub(crate) fn prepare(&self, request: &Request) -> Result<Uploads, ToolError> {
        for step in request.each() {
            let traits = step.traits();
            for path in step.paths_written() {
                let place = self.resolve(path)?;
                match (path.ends_with(is_separator) || place.is_dir(), place.exists()) {
                    (true, _) if !traits.is_download => return Err(refusal(path, "is a folder. Add a file name.")),
                    _ if traits.appends => {
                        appending::may_grow(&place).map_err(|why| refusal(path, why))?;
                    }
                    (_, true) if !place.is_dir() => {
                        return Err(refusal(path, "already exists, and nothing is overwritten. Choose another name."));
                    }
                    _ => {}
                }
            }
        }
        let mut room = limits::UPLOAD_BYTES;
        let mut uploads = Uploads::default();
        request.paths_read().into_iter().try_for_each(|path| self.attach(path, &mut room, &mut uploads))?;
        Ok(uploads)
    }

    fn attach(&self, path: &str, room: &mut u64, uploads: &mut Uploads) -> Result<(), ToolError> {
        let place = self.resolve(path)?;
        let unreadable = |error: io::Error| refusal(path, format!("cannot be read at {}: {error}.", shown(&place)));
        let metadata = fs::metadata(&place).map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(refusal(path, "is not a file. Name each file to upload."));
        }
        let too_large =
            || ErrorCode::TooLarge.with(format!("with {path:?} the upload is over 100 MB. Send less at once."));
        *room = room.checked_sub(metadata.len()).ok_or_else(too_large)?;
        let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mime = mime_guess::from_path(&name).first_or_octet_stream().to_string();
        fs::File::open(&place).and_then(|file| uploads.add(path.to_owned(), name, mime, file)).map_err(unreadable)
    }

    /// Writes the files that an outcome carries, and puts their names in their place.
    pub(crate) fn store_results(&self, mut outcome: Outcome) -> Outcome {
        for part in &mut outcome.parts {
            let saved = match part {
                Part::FileToSave { path, data } => self.store(path, None, |file| write(data, file)),
                Part::PrivateFileToSave { path, data } => {
                    self.store_with(home::private_file(), path, None, |file| write(data, file))
                }
                Part::TextToAppend { path, text, first_rows, has_header } => self.resolve(path).and_then(|place| {
                    let bytes = appending::append(&place, text, first_rows.as_deref(), *has_header)
                        .map_err(|error| refusal(path, format!("was not added to: {error}.")))?;
                    Ok(Part::Saved { path: shown(&place), bytes })
                }),
                Part::DownloadToSave { path, name, data } => self.store(path, Some(name), |file| write(data, file)),
                Part::DownloadToMove { path, .. } if !matches!(self.reach, FileAccess::Folders) => {
                    Err(refusal(path, "was not written: the download is on another machine."))
                }
                Part::DownloadToMove { path, from, name } => self
                    .store(path, Some(name), |file| io::copy(&mut File::open(&from)?, file))
                    .inspect(|_| drop(fs::remove_file(&from)))
                    .map_err(|error| error.and(format!("The download is at {from:?}."))),
                _ => continue,
            };
            match saved {
                Ok(saved) => *part = saved,
                Err(error) => drop(outcome.error.get_or_insert(error)),
            }
        }
        outcome
    }

    /// For doors that cannot show pictures: saves each as `STEM.jpeg` or the like in the first permitted folder.
    pub fn store_pictures(&self, mut outcome: Outcome, stem: &str) -> Outcome {
        let folder = self.permitted.first().unwrap_or(&self.working);
        for part in &mut outcome.parts {
            if let Part::Image { mime, data, .. } = part {
                let path = folder.join(stem).with_added_extension(mime.trim_start_matches("image/"));
                *part = Part::FileToSave { path: shown(&path), data: data.clone() };
            }
        }
        self.store_results(outcome)
    }

    fn store(
        &self,
        path: &str,
        name: Option<&str>,
        fill: impl Fn(&mut File) -> io::Result<u64>,
    ) -> Result<Part, ToolError> {
        self.store_with(File::options(), path, name, fill)
    }

    fn store_with(
        &self,
        options: OpenOptions,
        path: &str,
        name: Option<&str>,
        fill: impl Fn(&mut File) -> io::Result<u64>,
    ) -> Result<Part, ToolError> {
        let mut place = self.resolve(path)?;
        if let Some(name) = name.filter(|_| path.ends_with(is_separator) || place.is_dir()) {
            // The server chose this name.
            let name = name.rsplit(['/', '\\']).next().unwrap_or_default().trim_start_matches('.');
            place.push(if name.is_empty() { "download" } else { name });
        }
        let failed = |error: io::Error| refusal(path, format!("could not be written: {error}."));
        let (place, mut file) = create_beside_others(options, &place).map_err(failed)?;
        let bytes = fill(&mut file).inspect_err(|_| drop(fs::remove_file(&place))).map_err(failed)?;
        Ok(Part::Saved { path: shown(&place), bytes })
    }

    /// Where a path really leads, if that is permitted.
    fn resolve(&self, path: &str) -> Result<PathBuf, ToolError> {
        match &self.reach {
            FileAccess::Nothing => {
                let way_out = "Leave it out, or connect with `tabreins mcp --hub URL`, which runs where the files are.";
                return Err(ErrorCode::Unsupported
                    .with(format!("{path:?} is a path, and over HTTP no tool takes one."))
                    .and(way_out));
            }
            FileAccess::Only(asked) if !asked.iter().any(|asked| asked == path) => {
                return Err(refusal(path, "was not written: the call did not ask for it."));
            }
            _ => {}
        }
        if path.trim().is_empty() {
            return Err(ErrorCode::InvalidArgument.with("a path is empty. Name a file."));
        }
        let in_user_home = path.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        let place = without_links(&in_user_home.unwrap_or_else(|| self.working.join(path)))
            .map_err(|error| refusal(path, format!("leads nowhere: {error}.")))?;
        let roots = self.permitted.iter().filter(|root| !place.starts_with(&self.state) || self.opens_state(root));
        let inside: Vec<&Path> = roots.filter_map(|root| place.strip_prefix(root).ok()).collect();
        let hidden = |rest: &&Path| rest.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        if inside.is_empty() {
            let folders: Vec<String> = self.permitted.iter().map(|root| shown(root)).collect();
            let folders = if folders.is_empty() { "none".to_owned() } else { folders.join(", ") };
            Err(refusal(
                path,
                format!("is outside the permitted folders ({folders}). The person can add one with --files."),
            ))
        } else if inside.iter().all(hidden) {
            Err(refusal(path, "is hidden, or in a hidden folder. The person can permit it by name with --files."))
        } else {
            Ok(place)
        }
    }

    fn opens_state(&self, root: &Path) -> bool {
        root.starts_with(&self.state)
    }
}

fn write(data: &Base64, file: &mut File) -> io::Result<u64> {
    io::copy(&mut data.decode().map_err(io::Error::other)?.as_slice(), file)
}

/// Resolves the part of a path that exists. The rest must be plain names.
fn without_links(path: &Path) -> io::Result<PathBuf> {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok()).ok_or(ErrorKind::NotFound)?;
    let mut resolved = existing.canonicalize()?;
    for component in path.strip_prefix(existing).map_err(io::Error::other)?.components() {
        let Component::Normal(name) = component else { return Err(io::Error::other("`..` follows a missing folder")) };
        resolved.push(name);
    }
    Ok(resolved)
}

/// If the name was taken while the call ran, `report.pdf` becomes `report-2.pdf`, so that neither file is lost.
fn create_beside_others(mut options: OpenOptions, wanted: &Path) -> io::Result<(PathBuf, File)> {
    fs::create_dir_all(wanted.parent().unwrap_or(wanted))?;
    let (mut place, mut copy) = (wanted.to_owned(), 1);
    loop {
        match options.write(true).create_new(true).open(&place) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => copy += 1,
            file => return Ok((place, file?)),
        }
        let stem = wanted.file_stem().unwrap_or_default().to_string_lossy();
        place = wanted
            .with_file_name(format!("{stem}-{copy}"))
            .with_added_extension(wanted.extension().unwrap_or_default());
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use serde_json::{Value, json};
    use tabreins_protocol::wire::Attachment;

    use super::*;

    /// A working folder beside one that is not permitted.
    fn scene() -> (tempfile::TempDir, Files) {
        let root = tempfile::tempdir().unwrap();
        for file in ["work/a.txt", "work/.env", "work/.git/config", "work/state/secrets.json", "outside/key"] {
            fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
            fs::write(root.path().join(file), file).unwrap();
        }
        for (link, to) in [("work/out", "outside"), ("work/env", "work/.env"), ("work/dangling", "outside/new")] {
            std::os::unix::fs::symlink(root.path().join(to), root.path().join(link)).unwrap();
        }
        let files = Files::new(&[], &root.path().join("work"), &Home::at(root.path().join("work/state"))).unwrap();
        (root, files)
    }

    fn prepare(files: &Files, tool: &str, args: Value) -> Result<Vec<Attachment>, ErrorCode> {
        let uploads = files.prepare(&Request::parse(tool, args).unwrap());
        uploads.and_then(|mut uploads| uploads.take_attachments(false)).map_err(|error| error.code)
    }

    #[test]
    fn nothing_outside_or_hidden_is_uploaded() {
        let (_root, files) = scene();
        let upload = |path: &str| prepare(&files, "upload", json!({"target": "ref_1", "paths": [path]}));
        for path in ["../outside/key", "out/key", "env", ".env", ".git/config", "state/secrets.json", "/dev/zero", "."]
        {
            assert_eq!(upload(path).unwrap_err(), ErrorCode::FileError, "{path}");
        }
        let sent = &upload("../work/a.txt").unwrap()[0];
        assert_eq!((&*sent.name, &*sent.mime, &sent.data), ("a.txt", "text/plain", &Base64::encode("work/a.txt")));
    }

    #[test]
    fn a_bad_path_to_save_to_is_refused_before_the_call_even_in_a_batch() {
        let (_root, files) = scene();
        let save = |path: &str| prepare(&files, "batch", json!({"steps": [{"tool": "read", "args": {"save": path}}]}));
        for path in ["a.txt", "out/new", "dangling", "new/../../outside/new", ".git/hooks/x", "shots/"] {
            assert_eq!(save(path).unwrap_err(), ErrorCode::FileError, "{path}");
        }
        assert!(save("new/folder/page.md").is_ok());
    }

    #[test]
    fn an_upload_past_the_limit_is_refused_unread() {
        let (root, files) = scene();
        File::create(root.path().join("work/big")).unwrap().set_len(limits::UPLOAD_BYTES + 1).unwrap();
        assert_eq!(
            prepare(&files, "upload", json!({"target": "ref_1", "paths": "big"})).unwrap_err(),
            ErrorCode::TooLarge
        );
    }

    #[test]
    fn a_server_cannot_choose_where_its_download_goes_or_what_it_replaces() {
        let (root, files) = scene();
        let from = root.path().join("outside/key").display().to_string();
        let outcome =
            files.store_results(Part::DownloadToMove { path: "./".into(), from, name: "../.a.txt".into() }.into());
        let content = |file: &str| fs::read_to_string(root.path().join(file)).ok();
        assert_eq!(outcome.error, None);
        assert_eq!(content("work/a.txt").unwrap(), "work/a.txt");
        assert_eq!((content("work/a-2.txt").unwrap().as_str(), content("outside/key")), ("outside/key", None));
    }
}
