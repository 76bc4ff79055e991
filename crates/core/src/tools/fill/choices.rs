//! Fields that offer a choice: selects, checkboxes, radios, and lists that the page draws itself.

use std::time::Duration;

use futures::future::try_join_all;
use tabreins_protocol::{ErrorCode, Part, ToolError, quote::quoted, tools::truth};

use super::{
    Expected, ReadyField,
    matching::{listed, pick, plain},
};
use crate::{
    Result,
    probe::{Blur, DescribeOption, OptionFacts, SelectOptions, TextAround},
    view::Element,
};

/// After the page has settled, for options that come by a route that nothing follows.
const LATE_OPTIONS: Duration = Duration::from_millis(700);

impl ReadyField<'_> {
    pub(super) async fn set_select(&self) -> Result<Expected> {
        let options: Vec<_> =
            self.field.options.iter().map(|it| (it.label.as_str(), Some(it.value.as_str()))).collect();
        let find = |wanted: &str| pick(&options, wanted, false, &self.element.to_string());
        let mut chosen = match find(&self.value) {
            Err(_) if self.field.multiple => {
                let by_commas = |_| self.value.split([',', '\n']).map(|part| part.trim().to_owned()).collect();
                let several: Vec<String> = serde_json::from_str(&self.value).unwrap_or_else(by_commas);
                several.iter().filter(|wanted| !wanted.is_empty()).map(|wanted| find(wanted)).collect::<Result<_>>()?
            }
            one => vec![one?],
        };
        chosen.sort_unstable();
        if let Some(off) = chosen.iter().map(|&at| &self.field.options[at]).find(|option| option.disabled) {
            return Err(ErrorCode::Disabled.with(format!(
                "option {} of {} is disabled. Pick another.",
                quoted(&off.label),
                self.element
            )));
        }
        let choice = SelectOptions { node: self.field.node, chosen: chosen.clone() };
        self.action.settle_after(&self.judged, self.action.change(&self.judged, choice)).await?;
        Ok(Expected::Selected(chosen))
    }

    pub(super) async fn set_checked(&self) -> Result<Expected> {
        let names_itself = [&self.element.name, &self.field.value].iter().any(|own| plain(own) == plain(&self.value));
        let wanted =
            truth(&self.value).or(names_itself.then_some(true)).ok_or_else(|| self.unfit("Give true or false."))?;
        if self.field.checked != wanted {
            if self.kind == super::FieldKind::Radio && !wanted {
                return Err(self.unfit("A radio button is turned off by choosing another."));
            }
            self.action.click(&self.element, None).await?;
        }
        Ok(Expected::Checked(wanted))
    }

    pub(super) async fn open_and_pick(&self) -> Result<Expected> {
        let always_open = matches!(self.element.role.as_str(), "listbox" | "radiogroup" | "group");
        let opened = !always_open && !self.field.expanded;
        if opened && self.action.aim(&self.element, 0, true).await.is_ok() {
            self.action.click(&self.element, None).await?;
        } else if opened {
            // The widget's own input can be a speck under its decoration.
            self.take_focus(&self.judged, false).await?;
            self.action.press_key(&self.judged, "ArrowDown").await?;
        }
        match self.matching_option(false).await {
            Ok(option) => self.choose(&option).await,
            Err(error) if opened => self.action.press_key(&self.judged, "Escape").await.and(Err(error)),
            Err(error) => Err(error),
        }
    }

    pub(super) async fn type_and_pick(&self, submit_follows: bool) -> Result<Expected> {
        self.replace_text(&self.value).await?;
        let as_typed = Expected::Text(self.value.clone());
        if self.value.is_empty() || (self.field.is_search() && submit_follows) {
            return Ok(as_typed);
        }
        let error = match self.matching_option(!self.field.is_search()).await {
            Ok(option) => return self.choose(&option).await,
            Err(error) if matches!(error.code, ErrorCode::NotFound | ErrorCode::Ambiguous) => error,
            Err(error) => return Err(error),
        };
        if self.field.is_search() {
            return Ok(as_typed);
        }
        if !self.action.options_for(&self.element).await?.is_empty() {
            return Err(error.and("The text stays typed, with nothing picked."));
        }
        // A field that insists on one of its options drops other text when it loses the focus.
        self.action.change(&self.judged, Blur { node: self.field.node }).await?;
        self.action.say(Part::Note(format!("{} offered no options for that text.", self.element)));
        Ok(as_typed)
    }

    async fn matching_option(&self, by_start: bool) -> Result<Element> {
        self.action.settle().await?;
        let patience = |error: &ToolError| match error.code {
            ErrorCode::NotFound | ErrorCode::StaleRef if !self.field.is_search() => LATE_OPTIONS,
            _ => Duration::ZERO,
        };
        let attempt = async |_| {
            let mut options = self.action.options_for(&self.element).await?;
            if options.is_empty() {
                return Err(
                    ErrorCode::NotFound.with(format!("{} shows no options. `click` it and look.", self.element))
                );
            }
            let facts = try_join_all(options.iter().map(|option| self.option_facts(option))).await?;
            let offered: Vec<_> =
                options.iter().zip(&facts).map(|(it, facts)| (it.name.as_str(), facts.value.as_deref())).collect();
            let at = pick(&offered, &self.value, by_start, &self.element.to_string())?;
            Ok(options.swap_remove(at))
        };
        self.action.call.retry(patience, attempt).await
    }

    async fn option_facts(&self, option: &Element) -> Result<OptionFacts> {
        self.action.ask_in(&option.frame, DescribeOption { node: option.node }).await
    }

    /// A widget shows its choice as a marked option, in its own text, or beside itself.
    async fn choose(&self, option: &Element) -> Result<Expected> {
        self.action.click(option, None).await?;
        let picked = format!("Picked {} in {}", listed([option.name.as_str()].into_iter()), self.element);
        let around = self.action.ask(&self.judged.reading(), TextAround { node: self.field.node }).await;
        let Some(around) = self.action.unless_leaving(async { around }).await? else {
            return Ok(Expected::Seen(format!("{picked}, which then left the page.")));
        };
        let marked = self.option_facts(option).await.is_ok_and(|facts| facts.selected);
        let list_closed = self.action.options_for(&self.element).await?.is_empty();
        let (name, own) = (plain(&option.name), around.first().cloned().unwrap_or_default());
        let shown = around.iter().any(|text| plain(text).contains(&name));
        if marked || (shown && list_closed) || plain(&own) == name {
            Ok(Expected::Seen(format!("{picked}.")))
        } else if list_closed && !own.trim().is_empty() && own != self.field.value {
            Ok(Expected::Seen(format!("{picked}, which now shows {}.", self.shown(&own))))
        } else {
            Err(ErrorCode::Rejected.with(format!(
                "{option} was clicked, but {} shows {}. Look at the page.",
                self.element,
                self.shown(&own)
            )))
        }
    }
}
