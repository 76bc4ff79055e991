//! The one rule that ties a saved file's name to its content: an ending that names a format gets that format.

use super::{
    Audit, Code, Evaluate, ImageFormat, Inspect, Read, ReadFormat, Record, RecordFormat, RecordGif, Screenshot,
    Storage, StorageAction, Teach, ToolArgs, argument::invalid,
};
use crate::{ErrorCode, ToolError};

/// What a tool writes into a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Markdown,
    Text,
    Html,
    Csv,
    Json,
    Xml,
    Script,
    /// A script's string, which may be in any text format.
    AnyText,
    Jpeg,
    Png,
    Pdf,
    Gif,
}

/// These promise text and no structure that a reader would check.
const LOOSE_TEXT: &str = "txt text log out bash bat c cfg conf cpp cs css go h ini java js jsx mjs php ps1 py rb rs \
    rst sh sql ts tsx";
const STRUCTURED_TEXT: &str = "csv tsv json jsonl ndjson geojson har ipynb yaml yml toml md markdown html htm xhtml \
    mht mhtml xml svg rss atom kml gpx rtf tex ics vcf eml srt vtt ps eps";
const BINARY: &str = "jpg jpeg jpe jfif png apng gif webp avif heic heif jxl jp2 bmp tif tiff ico icns psd tga qoi ppm \
    pgm pbm exr dng svgz emf wmf ai pdf xps djvu epub mobi doc docx docm dot dotx odt pages xls xlsx xlsm xlsb xlt \
    xltx ods numbers ppt pptx pptm pps ppsx odp odg vsd vsdx msg zip gz tgz bz2 xz zst br lz4 7z rar tar jar iso dmg \
    deb rpm apk crx xpi exe dll so wasm mp3 wav ogg oga opus flac aac m4a wma mp4 m4v mov avi mkv webm wmv flv mpg \
    mpeg ogv ttf otf woff woff2 parquet avro orc arrow feather sqlite sqlite3 db mdb accdb dbf sav dta rds h5 npy npz \
    pkl pickle bson cbor msgpack";

impl FileKind {
    /// Its own endings, and what it is called.
    fn described(self) -> (&'static str, &'static str) {
        match self {
            Self::Markdown => ("md markdown", "Markdown"),
            Self::Text => ("txt md markdown", "plain text"),
            Self::Html => ("html htm", "HTML"),
            Self::Csv => ("csv", "CSV"),
            Self::Json => ("json jsonl ndjson geojson har ipynb yaml yml", "JSON"),
            Self::Xml => ("xml", "XML"),
            Self::Script => ("js mjs ts mts", "a Playwright test"),
            Self::AnyText => ("txt json csv html md", "text"),
            Self::Jpeg => ("jpg jpeg jpe jfif", "JPEG"),
            Self::Png => ("png", "PNG"),
            Self::Pdf => ("pdf", "PDF"),
            Self::Gif => ("gif", "GIF"),
        }
    }

    fn is_named_by(self, path: &str) -> bool {
        lists(self.described().0, &ending(path))
    }

    /// An ending that names no known format promises nothing, and fits anything.
    pub fn fits(self, path: &str) -> bool {
        let ending = ending(path);
        match self {
            _ if self.is_named_by(path) => true,
            _ if lists(BINARY, &ending) => false,
            _ if lists(STRUCTURED_TEXT, &ending) => self == Self::AnyText,
            Self::Jpeg | Self::Png | Self::Pdf | Self::Gif => !lists(LOOSE_TEXT, &ending),
            _ => true,
        }
    }

    pub fn check(self, path: &str) -> Result<(), ToolError> {
        Self::choose(&[self], path).map(drop)
    }

    /// The one of `kinds` that the name asks for, or else the first, if that fits.
    fn choose(kinds: &[Self], path: &str) -> Result<Self, ToolError> {
        let named = kinds.iter().find(|kind| kind.is_named_by(path));
        named.or(kinds.first().filter(|kind| kind.fits(path))).copied().ok_or_else(|| {
            let offer = |kind: &Self| {
                let (endings, name) = kind.described();
                format!(".{} for {name}", endings.split(' ').next().unwrap_or_default())
            };
            let offers = kinds.iter().map(offer).collect::<Vec<_>>().join(", ");
            ErrorCode::FileError
                .with(format!("{path:?} would not hold what its ending says. These endings fit: {offers}."))
        })
    }
}

fn lists(endings: &str, ending: &str) -> bool {
    endings.split(' ').any(|known| known == ending)
}

/// Windows drops the dots and spaces that a name ends in.
fn ending(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end().trim_end_matches(['.', ' ']);
    name.rsplit_once('.').map(|(_, ending)| ending.to_ascii_lowercase()).unwrap_or_default()
}

/// The format that was `given`, or the one of `offered` that the name asks for. The first is the default.
fn format_for<F: Copy + PartialEq>(
    offered: &[(F, FileKind)],
    given: Option<F>,
    path: Option<&str>,
) -> Result<F, ToolError> {
    let allowed = || offered.iter().filter(|(format, _)| given.is_none_or(|given| given == *format));
    let kind = FileKind::choose(&allowed().map(|(_, kind)| *kind).collect::<Vec<_>>(), path.unwrap_or_default())?;
    Ok(allowed().find(|(_, other)| *other == kind).unwrap_or(&offered[0]).0)
}

impl Read {
    pub fn chosen_format(&self) -> Result<ReadFormat, ToolError> {
        let offered = [
            (ReadFormat::Markdown, FileKind::Markdown),
            (ReadFormat::Text, FileKind::Text),
            (ReadFormat::Html, FileKind::Html),
            (ReadFormat::Csv, FileKind::Csv),
            (ReadFormat::Json, FileKind::Json),
        ];
        format_for(&offered, self.format, self.save.as_deref())
    }

    /// Whether the file's name asks for one object on each line, in place of an array.
    pub fn saves_json_lines(&self) -> bool {
        self.save.as_deref().is_some_and(|path| lists("jsonl ndjson", &ending(path)))
    }
}

impl Screenshot {
    /// With `ocr`, this is the format of the picture that is read.
    pub fn chosen_format(&self) -> Result<ImageFormat, ToolError> {
        if self.ocr && self.format == Some(ImageFormat::Pdf) {
            return Err(invalid("`ocr` gives text, not a PDF. Leave one of them out."));
        } else if self.ocr {
            return FileKind::Text.check(self.save.as_deref().unwrap_or_default()).map(|()| ImageFormat::Png);
        }
        let offered =
            [(ImageFormat::Jpeg, FileKind::Jpeg), (ImageFormat::Png, FileKind::Png), (ImageFormat::Pdf, FileKind::Pdf)];
        let format = format_for(&offered, self.format, self.save.as_deref())?;
        if format == ImageFormat::Pdf && (self.save.is_none() || self.target.is_some() || self.region.is_some()) {
            return Err(invalid(
                "a PDF is the whole page and goes to a file. Give `save`, and no `target` or `region`.",
            ));
        }
        Ok(format)
    }
}

impl Record {
    pub fn chosen_format(&self) -> Result<RecordFormat, ToolError> {
        let offered = [
            (RecordFormat::Flow, FileKind::Json),
            (RecordFormat::Gif, FileKind::Gif),
            (RecordFormat::Playwright, FileKind::Script),
        ];
        format_for(&offered, self.format, self.save.as_deref())
    }
}

impl Evaluate {
    /// What the file holds for the script's value. A string is saved as it is, so that a script can write CSV.
    pub fn file_content(path: &str, value: &serde_json::Value) -> Result<String, ToolError> {
        let is_json = |text| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        match value.as_str() {
            Some(text) if ending(path) != "json" || is_json(text) => Ok(text.to_owned()),
            _ => FileKind::Json.check(path).map(|()| value.to_string()),
        }
    }
}

/// A download is not checked: its content is the server's, and its name the agent's.
pub(super) fn check(args: &ToolArgs) -> Result<(), ToolError> {
    match args {
        ToolArgs::Read(read) => read.chosen_format().map(drop),
        ToolArgs::Screenshot(screenshot) => screenshot.chosen_format().map(drop),
        ToolArgs::Record(record) => record.chosen_format().map(drop),
        ToolArgs::Audit(Audit { save: Some(path), .. })
        | ToolArgs::Inspect(Inspect { save: Some(path), .. })
        | ToolArgs::Teach(Teach { save: Some(path), .. })
        | ToolArgs::Storage(Storage { action: StorageAction::Save, path: Some(path), .. }) => {
            FileKind::Json.check(path)
        }
        ToolArgs::Evaluate(Evaluate { save: Some(path), .. }) | ToolArgs::Code(Code { save: Some(path), .. }) => {
            FileKind::choose(&[FileKind::AnyText, FileKind::Json], path).map(drop)
        }
        ToolArgs::RecordGif(RecordGif { save: Some(path), .. }) => FileKind::Gif.check(path),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::{Request, tools::TOOLS};

    fn parse(tool: &str, mut args: Value, path: &str) -> Result<Request, ToolError> {
        args["save"] = path.into();
        match tool {
            "evaluate" | "code" => args["script"] = "1".into(),
            "audit" => args["what"] = "performance".into(),
            "inspect" => args["what"] = "network".into(),
            _ => {}
        }
        Request::parse_any(tool, args)
    }

    #[test]
    fn no_tool_that_saves_takes_the_name_of_a_format_it_cannot_write() {
        let savers: Vec<_> = TOOLS.iter().filter(|tool| tool.params().any(|param| param.name == "save")).collect();
        assert_eq!(savers.len(), 7);
        for tool in savers {
            for path in ["x.webp", "t.XLSX", "a.png/b.Docx", "x.zip. "] {
                assert_eq!(parse(tool.name, json!({}), path).unwrap_err().code, ErrorCode::FileError, "{path}");
            }
            for path in ["no-ending", "x.webp/inside", "run.2024"] {
                assert!(parse(tool.name, json!({}), path).is_ok(), "{path}");
            }
        }
    }

    #[test]
    fn a_format_that_contradicts_the_name_is_refused_with_the_endings_that_fit() {
        for (tool, args, path, fitting) in [
            ("screenshot", json!({"format": "png"}), "x.jpg", ".png"),
            ("screenshot", json!({}), "x.txt", ".jpg for JPEG, .png for PNG, .pdf for PDF"),
            ("screenshot", json!({"ocr": true}), "x.png", ".txt"),
            ("read", json!({"format": "markdown"}), "x.csv", ".md"),
            ("read", json!({}), "c.pdf", ".csv"),
            ("record", json!({"format": "flow"}), "x.gif", ".json"),
            ("film", json!({"action": "export"}), "x.mp4", ".gif"),
        ] {
            assert!(parse(tool, args, path).unwrap_err().message.contains(fitting), "{path}");
        }
        assert!(parse("read", json!({"format": "csv"}), "x.txt").is_ok());
    }

    #[test]
    fn a_value_is_saved_only_in_the_format_that_its_file_names() {
        let content = |path, value| Evaluate::file_content(path, &value).ok();
        assert_eq!(content("x.csv", json!("a,b")).unwrap(), "a,b");
        assert_eq!(content("x.json", json!("[1]")).unwrap(), "[1]");
        assert_eq!(content("x.JSON", json!("a,b")).unwrap(), "\"a,b\"");
        assert_eq!(content("x.csv", json!([1])), None);
    }
}
