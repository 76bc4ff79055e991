//! Submitting a form as a person would, unless the browser would refuse to.

use tabreins_protocol::{ErrorCode, quote::quoted};

use super::{Expected, FieldKind, ReadyField};
use crate::{
    Result,
    action::disabled,
    probe::{DescribeField, Form, FormOf, InvalidField, SubmitForm},
};

impl ReadyField<'_> {
    pub(super) async fn form(&self) -> Result<Option<Form>> {
        self.action.ask(&self.judged.reading(), FormOf { node: self.field.node }).await
    }

    /// `first_look` is the form as it was when the fields were read back.
    pub(super) async fn submit(&self, expected: &Expected, first_look: Option<Result<Option<Form>>>) -> Result<()> {
        let (action, element, node) = (self.action, &self.element, self.field.node);
        let look = async |attempt| match &first_look {
            Some(form) if attempt == 0 => self.submittable(form.clone()?).await,
            _ => self.submittable(self.form().await?).await,
        };
        let form = action.call.retry(|error| action.patience(error), look).await;
        let takes_enter = !self.field.is_multiline()
            && (self.kind == FieldKind::Text
                || (self.kind == FieldKind::Picker && matches!(expected, Expected::Text(_) | Expected::Typed(_))));
        match form.map_err(|error| error.and("Nothing was submitted."))?.map(|form| form.button) {
            // Enter presses the form's button, also when suggestions or a calendar lie over it.
            Some(Some(_)) | None if takes_enter => self.press_enter().await,
            Some(Some(button)) if button.drawn => {
                let button = action.describe(&element.frame, button.node).await?;
                action.click(&button, Some(&format!("Clicked {button} to submit."))).await
            }
            Some(None) if takes_enter && self.field.is_search() => self.press_enter().await,
            Some(_) => {
                action
                    .change(action.judge(element).await?.last("Submitted the form.".into()), SubmitForm { node })
                    .await
            }
            // A chat box sends on Enter.
            None if self.field.is_multiline() => self.press_enter().await,
            None => Err(ErrorCode::NotFound
                .with(format!("{element} is in no form, so nothing was submitted. `click` the page's button."))),
        }
    }

    async fn press_enter(&self) -> Result<()> {
        let judged = self.action.judge(&self.element).await?;
        self.take_focus(&judged, false).await?;
        self.action.press_key(judged.last(format!("Pressed Enter in {} to submit.", self.element)), "Enter").await
    }

    async fn submittable(&self, form: Option<Form>) -> Result<Option<Form>> {
        let (action, frame) = (self.action, &self.element.frame);
        let Some(form) = form else { return Ok(None) };
        if let Some(InvalidField { node, message }) = form.invalid.first() {
            let field = action.describe(frame, *node).await?;
            let held = if field.sensitive {
                action.ask_in(frame, DescribeField { node: field.node }).await?.value
            } else {
                String::new()
            };
            let message = action.hider().about_field(message, &held);
            return Err(ErrorCode::Rejected.with(format!("the form refuses {field}: {}", quoted(&message))));
        }
        match form.button.as_ref().filter(|button| button.disabled) {
            Some(button) => Err(disabled(&action.describe(frame, button.node).await?)),
            None => Ok(Some(form)),
        }
    }
}
