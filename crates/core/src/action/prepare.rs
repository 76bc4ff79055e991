//! Finding an element, and a point at which a pointer would really reach it.

use futures::future::{OptionFuture, join};
use tabreins_protocol::{ErrorCode, Target, ToolError};

use super::Action;
use crate::{
    Result,
    frame::{Frame, NodeId, Point, Spot},
    gate::{Act, Permitted, Read},
    probe::{Aim, Aimed, ElementUnder, IsBehindLayer, ScrollPlace, TriedPoint},
    view::Element,
};

/// A sticky bar covers one place in the viewport, but not all of these.
const SCROLL_PLACES: [ScrollPlace; 3] = [ScrollPlace::Center, ScrollPlace::End, ScrollPlace::Start];

/// What lies at a point of the screen.
pub(crate) struct Hit {
    pub frame: Frame,
    pub node: NodeId,
    pub spot: Spot,
    pub disabled: bool,
}

pub(crate) fn disabled(element: &Element) -> ToolError {
    ErrorCode::Disabled.with(format!("{element} is disabled. See what the page needs first."))
}

impl Aimed {
    pub(crate) fn clear_point(&self) -> Option<Point> {
        self.tried.iter().filter(|it| it.cover.is_none()).min_by_key(|it| it.nested).map(|it| it.point)
    }
}

impl Action {
    /// Runs `work` on the target's element, finding it afresh for each attempt.
    pub(crate) async fn with_target<T>(
        &self,
        target: &Target,
        work: impl AsyncFn(Element, usize) -> Result<T>,
    ) -> Result<T> {
        let attempt = async |attempt| work(self.noted(target, self.locate(target).await?), attempt).await;
        self.call.retry(|error| self.patience_for(target, error), attempt).await
    }

    /// One attempt to find the target. Where a ref tells its node beforehand, `ask` is sent with the look that confirms it.
    pub(crate) async fn locate_asking<T>(
        &self,
        target: &Target,
        ask: impl AsyncFn(&Permitted<Read>, NodeId) -> Result<T>,
    ) -> Result<(Element, Option<T>)> {
        // What is asked before the person has decided would be out of date afterwards.
        let known = self.gate.check::<Act>(&self.call, &self.top()?).ok().map(|top| top.reading());
        let known = known.and_then(|top| Some((self.node_of_ref(top.frame(), target)?, top)));
        let asked = OptionFuture::from(known.as_ref().map(|(node, top)| ask(top, *node)));
        let (element, answer) = join(self.locate(target), asked).await;
        Ok((self.noted(target, element?), answer.and_then(Result::ok)))
    }

    pub(crate) async fn shown_element(&self, target: &Target) -> Result<Element> {
        self.with_target(target, async |element, _| Ok(element)).await
    }

    /// Like [`Self::shown_element`], for a tool that can use one that nobody sees.
    pub(crate) async fn any_element(&self, target: &Target) -> Result<Element> {
        let element = self.call.retry(|error| self.patience(error), async |_| self.locate_even_hidden(target).await);
        Ok(self.noted(target, element.await?))
    }

    /// A flow names the element by role and name, since its ref will not hold on a later visit.
    fn noted(&self, target: &Target, element: Element) -> Element {
        let stable_targets = &mut self.progress.borrow_mut().recorded.stable_targets;
        if target.first_ref().is_some() && stable_targets.iter().all(|(known, _)| known != target) {
            stable_targets.extend(self.stable_target(&element).map(|stable| (target.clone(), stable)));
        }
        element
    }

    /// A spot at which a press reaches the element. The page is scrolled only if there is none as it stands.
    pub(crate) async fn aim(&self, element: &Element, attempt: usize, must_be_enabled: bool) -> Result<Spot> {
        match self.aim_from(element, None, must_be_enabled).await {
            Err(error) if matches!(error.code, ErrorCode::NotVisible | ErrorCode::Covered) => {
                self.aim_from(element, Some(SCROLL_PLACES[attempt % SCROLL_PLACES.len()]), must_be_enabled).await
            }
            aimed => aimed,
        }
    }

    /// Typing needs no pointer, so a field under its own placeholder will do, but not one behind a dialog or banner.
    pub(crate) async fn reach_field(&self, element: &Element, attempt: usize) -> Result<()> {
        match self.aim(element, attempt, true).await {
            Err(error) if matches!(error.code, ErrorCode::Covered | ErrorCode::NotVisible | ErrorCode::Disabled) => {
                let is_behind = self.ask_in(&element.frame, IsBehindLayer { node: element.node }).await?;
                if is_behind { Err(error) } else { Ok(()) }
            }
            aimed => aimed.map(drop),
        }
    }

    pub(crate) async fn aim_from(
        &self,
        element: &Element,
        scroll: Option<ScrollPlace>,
        must_be_enabled: bool,
    ) -> Result<Spot> {
        let aimed = self.ask_in(&element.frame, Aim { node: element.node, scroll }).await?;
        match (aimed.clear_point(), aimed.tried.first()) {
            _ if aimed.disabled && must_be_enabled => Err(disabled(element)),
            (Some(point), _) => self.spot_on_screen(element, point).await,
            (None, Some(TriedPoint { around: true, .. })) if aimed.inert => Err(ErrorCode::Disabled.with(format!(
                "{element} takes no pointer input (pointer-events: none). See what the page needs first."
            ))),
            (None, Some(TriedPoint { cover: Some(cover), .. })) => {
                Err(self.covered(element, &element.frame, *cover).await)
            }
            _ if aimed.drawn => Err(out_of_view(element)),
            _ => Err(ErrorCode::NotVisible.with(format!("{element} has no size on the page. Reveal it first."))),
        }
    }

    async fn covered(&self, element: &Element, frame: &Frame, cover: NodeId) -> ToolError {
        let cover = self.describe(frame, cover).await.map_or("another element".into(), |cover| cover.to_string());
        ErrorCode::Covered.with(format!("{element} is under {cover}. Close that first."))
    }

    async fn spot_on_screen(&self, element: &Element, point: Point) -> Result<Spot> {
        let mut spot = Spot(vec![(element.frame.id.clone(), point)]);
        let mut frame = element.frame.clone();
        while let Some((parent, outer)) = self.point_in_parent(&frame, spot.outer()).await? {
            if let Some(cover) = outer.cover {
                return Err(self.covered(element, &parent, cover).await);
            } else if !outer.in_view {
                return Err(out_of_view(element));
            }
            spot.0.push((parent.id.clone(), outer.point));
            frame = parent;
        }
        Ok(spot)
    }

    /// Looks under a point of the last viewport screenshot.
    pub(crate) async fn hit_in_picture(&self, [x, y]: [f64; 2]) -> Result<(Hit, Element)> {
        let scale = self.tab.picture_scale.get().unwrap_or(1.0);
        let hit = self.hit(Point { x: x * scale, y: y * scale }).await?.ok_or_else(|| {
            ErrorCode::InvalidArgument
                .with(format!("[{x}, {y}] is outside the viewport. Take a screenshot and use its pixels."))
        })?;
        self.describe(&hit.frame, hit.node).await.map(|element| (hit, element))
    }

    /// Looks under a point of the top frame, through any frames there. The gate judges each.
    pub(crate) async fn hit(&self, mut point: Point) -> Result<Option<Hit>> {
        let (mut frame, mut spot) = (self.top()?, Spot(Vec::new()));
        loop {
            let pass = self.admit(&frame).await?;
            spot.0.insert(0, (frame.id.clone(), point));
            let Some(under) = self.ask(&pass, ElementUnder { point }).await? else { return Ok(None) };
            let child = OptionFuture::from(under.in_frame.map(|_| self.child_frame(&pass, under.node))).await;
            let Some(inside) = child.transpose()?.flatten().zip(under.in_frame) else {
                return Ok(Some(Hit { frame, node: under.node, spot, disabled: under.disabled }));
            };
            (frame, point) = inside;
        }
    }
}

fn out_of_view(element: &Element) -> ToolError {
    ErrorCode::NotVisible.with(format!("{element} cannot be scrolled into view. Open whatever holds it first."))
}
