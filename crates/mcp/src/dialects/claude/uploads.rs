//! Uploading files, and screenshots that were taken earlier.

use std::collections::VecDeque;

use serde_json::{Value, json};
use tabreins_protocol::quote::{quoted, shortened};
use tabreins_protocol::wire::Attachment;
use tabreins_protocol::{ErrorCode, Part, Request, TabId, ToolError, record};

use crate::dialects::translation::{judged, needed};
use crate::dialects::{CallContext, DialectResult};

const SCREENSHOTS_KEPT: usize = 10;

record!(FileUpload { paths: Vec<String> = "", target as "ref": String = "", tab as "tabId": Option<TabId> = "" });
record!(UploadImage {
    image as "imageId": String = "As a screenshot's result gives it",
    target as "ref": Option<String> = "",
    coordinate: Option<[f64; 2]> = "Instead of ref",
    filename: Option<String> = "",
    tab as "tabId": Option<TabId> = "",
});

/// The latest screenshots, each with its id as its path.
#[derive(Default)]
pub struct RecentScreenshots {
    taken: u64,
    kept: VecDeque<Attachment>,
}

impl RecentScreenshots {
    /// If the part is a picture, answers with its id.
    pub fn keep(&mut self, part: &Part) -> Option<String> {
        let Part::Image { mime, data, .. } = part else { return None };
        self.taken += 1;
        let (id, name) = (format!("ss_{}", self.taken), format!("screenshot.{}", mime.trim_start_matches("image/")));
        self.kept.truncate(SCREENSHOTS_KEPT - 1);
        self.kept.push_front(Attachment::new(id.clone(), name, mime.clone(), data.clone()));
        Some(id)
    }

    fn find(&self, id: &str) -> Result<Attachment, ToolError> {
        self.kept.iter().find(|picture| picture.path.eq_ignore_ascii_case(id.trim())).cloned().ok_or_else(|| {
            let id = quoted(&shortened(id, 60));
            ErrorCode::NotFound
                .with(format!("{id} is none of the last {SCREENSHOTS_KEPT} screenshots. Take a new one."))
        })
    }
}

pub async fn file_upload(cx: CallContext<'_>, FileUpload { paths, target, tab }: FileUpload) -> DialectResult {
    cx.ask("upload", json!({"target": target, "paths": paths, "tab": tab})).await
}

pub async fn upload_image(cx: CallContext<'_>, it: UploadImage) -> DialectResult {
    let mut picture = cx.memory().screenshots.find(&it.image)?;
    picture.name = it.filename.unwrap_or(picture.name);
    give(cx, picture, it.target, it.coordinate, it.tab).await
}

/// Uploads a picture that is in memory.
pub async fn give(
    cx: CallContext<'_>,
    picture: Attachment,
    target: Option<String>,
    at: Option<[f64; 2]>,
    tab: Option<TabId>,
) -> DialectResult {
    let target: Value = match target {
        Some(target) => target.into(),
        None => {
            let at = needed(at, "`ref` or `coordinate`")?;
            cx.ask("point", json!({"at": at, "tab": tab})).await?.data()
        }
    };
    let request = Request::parse("upload", json!({"target": target, "paths": [picture.path], "tab": tab}))?;
    judged(cx.session.perform_with(&request, vec![picture], cx.report).await)
}
