//! The browser's own `select`.

use tabreins_protocol::{ErrorCode, order::Order, quote::quoted};

use super::{
    Expected, ReadyField,
    matching::{Fit, listed, pick, several},
};
use crate::{
    Result,
    probe::{Field, SelectOptions},
};

impl Field {
    pub(super) fn selected(&self) -> Vec<usize> {
        (0..self.options.len()).filter(|&at| self.options[at].selected).collect()
    }

    fn labels(&self, options: &[usize]) -> String {
        listed(options.iter().map(|&at| self.options[at].label.as_str()))
    }

    /// A render may reorder the options, so they are compared by value.
    pub(super) fn values(&self, options: &[usize]) -> Vec<&str> {
        options.iter().map(|&at| self.options[at].value.as_str()).collect()
    }
}

impl ReadyField<'_> {
    pub(super) async fn set_select(&self) -> Result<Expected> {
        let options: Vec<_> =
            self.field.options.iter().map(|it| (it.label.as_str(), Some(it.value.as_str()))).collect();
        let find = |wanted: &str| pick(&options, wanted, Fit::Whole, &self.element.to_string());
        let by_commas = || self.value.split([',', '\n']).map(|part| part.trim().to_owned()).collect();
        let mut chosen = match (find(&self.value), several(&self.value)) {
            (Err(_), items) if self.field.multiple || items.as_ref().is_some_and(|items| items.len() == 1) => {
                let items = items.unwrap_or_else(by_commas);
                items.iter().filter(|wanted| !wanted.is_empty()).map(|wanted| find(wanted)).collect::<Result<_>>()?
            }
            (one, _) => vec![one?],
        };
        chosen.order();
        chosen.dedup();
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

    pub(super) fn read_select(&self, wanted: &[usize], now: &Field) -> Result<String> {
        let selected = now.selected();
        if now.values(&selected) != self.field.values(wanted) {
            return Err(self.refused(&format!("it became {}", now.labels(&selected))));
        }
        let mut removed = self.field.selected();
        removed.retain(|at| self.field.multiple && !wanted.contains(at));
        let labels = if selected.is_empty() { "nothing".into() } else { now.labels(&selected) };
        let removed =
            if removed.is_empty() { String::new() } else { format!(" Removed {}.", self.field.labels(&removed)) };
        Ok(format!("Selected {labels} in {}.{removed}", self.element))
    }
}
