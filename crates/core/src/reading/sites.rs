//! Rules for sites whose content an extractor of articles would miss. They are in `sites.json`.

use serde::Deserialize;
use tabreins_protocol::{ErrorCode, SitePattern, order::Order};
use url::Url;

use crate::{Result, reading::Reader, view::Look};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Site {
    pub name: String,
    hosts: Vec<SitePattern>,
    /// What the address's path starts with.
    #[serde(default)]
    path: String,
    /// A selector that shows the site's software on a customer's own host.
    marker: Option<String>,
    /// Selectors for the content, without which the rule does not apply.
    content: String,
    /// Selectors for what goes with the content, such as its title.
    with: Option<String>,
    without: Option<String>,
    /// The site draws its documents.
    #[serde(default)]
    pub canvas: bool,
    /// Takes the place of the last part of a document's path, to give it as text.
    export: Option<String>,
}

impl Site {
    pub fn export_of(&self, page: &Url) -> Option<Url> {
        let (document, _) = page.path().split_once("/edit")?;
        let mut export = page.join(&format!("{document}/{}", self.export.as_ref()?)).ok()?;
        // These name the sheet, the tab and the account.
        let in_fragment = url::form_urlencoded::parse(page.fragment().unwrap_or_default().as_bytes());
        for name in ["gid", "tab", "authuser"] {
            let value = in_fragment.chain(page.query_pairs()).find(|(key, _)| key == name);
            export.query_pairs_mut().extend_pairs(value);
        }
        Some(export)
    }
}

fn sites() -> Result<Vec<Site>> {
    serde_json::from_str(include_str!("sites.json")).map_err(|cause| ErrorCode::Internal.with(cause.to_string()))
}

impl Reader<'_> {
    pub(super) async fn site_of(&self, look: &Look) -> Result<Option<Site>> {
        let Ok(url) = Url::parse(&self.top()?.url) else { return Ok(None) };
        let mut sites = sites()?;
        let is_here = |site: &Site| url.path().starts_with(&site.path) && site.hosts.iter().any(|it| it.matches(&url));
        if let Some(place) = sites.iter().position(is_here) {
            return Ok(Some(sites.swap_remove(place)));
        }
        for site in sites {
            if !self.all_matching(look, site.marker.as_deref()).await?.is_empty() {
                return Ok(Some(site));
            }
        }
        Ok(None)
    }

    /// The nodes to read and those to leave out, unless the rule finds no text.
    pub(super) async fn chosen_by(&self, site: &Site, look: &Look) -> Result<Option<(Vec<usize>, Vec<usize>)>> {
        let mut roots = self.all_matching(look, Some(&site.content)).await?;
        if roots.iter().all(|root| look.tree().text_of(*root).is_empty()) {
            return Ok(None);
        }
        roots.extend(self.all_matching(look, site.with.as_deref()).await?);
        roots.order();
        Ok(Some((roots, self.all_matching(look, site.without.as_deref()).await?)))
    }

    /// In the page's order.
    async fn all_matching(&self, look: &Look, selector: Option<&str>) -> Result<Vec<usize>> {
        let Some(selector) = selector else { return Ok(Vec::new()) };
        let mut found = self.select(look, selector).await?;
        found.order();
        Ok(found)
    }
}
