//! Submitting a form as a person would, unless the browser would refuse to.

use serde::Deserialize;
use tabreins_protocol::{ErrorCode, ToolError, quote::quoted};

use super::{Entry, Field, Kind};
use crate::{Result, driver::NodeId, page::aim::disabled};

#[derive(Deserialize)]
struct Form {
    button: Option<SubmitButton>,
    invalid: Vec<Invalid>,
}

#[derive(Deserialize)]
struct SubmitButton {
    node: NodeId,
    disabled: bool,
    drawn: bool,
}

#[derive(Deserialize)]
struct Invalid {
    node: NodeId,
    message: String,
}

impl Entry<'_> {
    pub(super) async fn submit(&self) -> Result<()> {
        let (page, frame) = (self.page, &self.element.frame);
        let form = page.call.retry(|error| page.patience(error), async |_| self.submittable_form().await).await?;
        let takes_enter = !self.field.is_multiline()
            && (self.kind == Kind::Text || (self.kind == Kind::Autocomplete && self.field.is_search()));
        page.begin_action(frame).await?;
        match form.map(|form| form.button) {
            // Enter presses the form's button, also when suggestions or a calendar lie over it.
            Some(Some(_)) | None if takes_enter => self.press_enter().await?,
            Some(Some(button)) if button.drawn => {
                let button = page.describe(frame, button.node).await?;
                page.finishing_with(format!("Clicked {button} to submit."));
                self.press(&button).await?;
            }
            Some(None) if takes_enter && self.field.is_search() => self.press_enter().await?,
            Some(_) => {
                page.finishing_with("Submitted the form.".into());
                page.perform::<()>(&self.pass, "submitForm", &self.node()).await?;
            }
            // A chat box sends on Enter.
            None if self.field.is_multiline() => self.press_enter().await?,
            None => {
                let message =
                    format!("{} is in no form, so nothing was submitted. `click` the page's button.", self.element);
                return Err(ErrorCode::NotFound.with(message));
            }
        }
        page.finished();
        page.settle(Some(frame)).await
    }

    async fn press_enter(&self) -> Result<()> {
        self.take_focus(false).await?;
        self.page.finishing_with(format!("Pressed Enter in {} to submit.", self.element));
        self.page.press_key(&self.pass, "Enter").await
    }

    async fn submittable_form(&self) -> Result<Option<Form>> {
        let not_submitted = |error: ToolError| error.and("Nothing was submitted.");
        let frame = &self.element.frame;
        let form: Option<Form> =
            self.page.probe(&self.pass.reading(), "formOf", &self.node()).await.map_err(not_submitted)?;
        let Some(form) = form else { return Ok(None) };
        if let Some(Invalid { node, message }) = form.invalid.first() {
            let field = self.page.describe(frame, *node).await?;
            let held = if field.sensitive { Field::behind(self.page, &field).await?.value } else { String::new() };
            let message = self.page.hider().about_field(message, &held);
            return Err(not_submitted(
                ErrorCode::Rejected.with(format!("the form refuses {field}: {}", quoted(&message))),
            ));
        }
        match form.button.as_ref().filter(|button| button.disabled) {
            Some(button) => Err(not_submitted(disabled(&self.page.describe(frame, button.node).await?))),
            None => Ok(Some(form)),
        }
    }
}
