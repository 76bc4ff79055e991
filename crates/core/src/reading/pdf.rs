//! Getting at the PDF that a tab shows.

use serde::Deserialize;
use serde_json::json;
use tabreins_conversion::{Format, Job};
use tabreins_protocol::ErrorCode;

use super::Order;
use crate::{
    Result,
    gate::{Permitted, Read},
    page::Page,
};

const MAX_PDF_BYTES: usize = 25_000_000;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ShownFile {
    Base64(String),
    Missing(String),
    TooLarge,
}

impl Page {
    pub(super) async fn pdf_job(&self, top: &Permitted<Read>, order: Order<'_>) -> Result<Job> {
        if order.target.is_some() || matches!(order.format, Format::Csv | Format::Html) {
            return Err(
                ErrorCode::Unsupported.with("a PDF is read whole and as text. Leave out `target` and `format`.")
            );
        }
        self.call.awaiting("the PDF's bytes");
        let args = json!({"mayRequest": order.may_request, "maxBytes": MAX_PDF_BYTES});
        match self.probe(top, "shownFile", &args).await? {
            ShownFile::Base64(base64) => Ok(Job::Pdf { base64 }),
            ShownFile::Missing(why) => Err(ErrorCode::Unsupported
                .with(format!("the PDF's address does not give the file again ({why}). `screenshot` shows it."))),
            ShownFile::TooLarge => {
                Err(ErrorCode::TooLarge.with("the PDF is over 25 MB. `navigate` with `download` saves it."))
            }
        }
    }
}
