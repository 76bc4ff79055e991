//! Getting at the PDF that a tab shows.

use tabreins_conversion::{Format, ReadJob};
use tabreins_protocol::ErrorCode;

use super::ToRead;
use crate::{
    Result,
    gate::{Permitted, Read},
    probe::{FetchFile, FetchedFile},
    reading::Reader,
};

const MAX_PDF_BYTES: usize = 25_000_000;

impl Reader<'_> {
    pub(super) async fn pdf_job(&self, top: &Permitted<Read>, order: ToRead<'_>) -> Result<ReadJob> {
        if order.target.is_some() || order.format.has_rows() || order.format == Format::Html {
            return Err(
                ErrorCode::Unsupported.with("a PDF is read whole and as text. Leave out `target` and `format`.")
            );
        }
        self.call.awaiting("the PDF's bytes");
        match self.ask(top, FetchFile { may_request: order.may_request, max_bytes: MAX_PDF_BYTES }).await? {
            FetchedFile::Base64(base64) => Ok(ReadJob::Pdf { base64 }),
            FetchedFile::Missing(why) => Err(ErrorCode::Unsupported
                .with(format!("the PDF's address does not give the file again ({why}). `screenshot` shows it."))),
            FetchedFile::TooLarge => {
                Err(ErrorCode::TooLarge.with("the PDF is over 25 MB. `navigate` with `download` saves it."))
            }
        }
    }
}
