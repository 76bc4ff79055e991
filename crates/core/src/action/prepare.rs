//! Finding an element, and a point at which a pointer would really reach it.

use futures::future::{OptionFuture, join};
use tabreins_protocol::{ErrorCode, Target, ToolError};

use super::Action;
use crate::{
    Result,
    frame::{Frame, NodeId, Point, Spot},
    gate::{Act, Permitted, Read},
    probe::{Aim, AimAtOffset, Aimed, ElementUnder, IsBehindLayer, ScrollPlace, TriedPoint},
    sessions::RecordedElement,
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

/// Where on an element the pointer is to go.
pub(crate) enum Aiming {
    Anywhere,
    /// From its top left corner.
    Offset(Point),
    /// The element was found through this node, which lies at this spot.
    Found(NodeId, Spot),
}

impl Aiming {
    pub fn at_offset(offset: Option<[f64; 2]>) -> Self {
        offset.map_or(Self::Anywhere, |[x, y]| Self::Offset(Point { x, y }))
    }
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
        let elements = &mut self.progress.borrow_mut().recorded.elements;
        if elements.iter().all(|known| known.written != *target)
            && let Some((tree, index)) = self.last_seen(&element.frame, element.node)
        {
            let stable = target.first_ref().and_then(|_| tree.stable_target(index));
            elements.push(RecordedElement { written: target.clone(), stable, fingerprint: tree.fingerprint(index) });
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

    /// Like [`Self::aim`], for one place on the element.
    pub(crate) async fn reach(
        &self,
        element: &Element,
        aiming: &Aiming,
        attempt: usize,
        must_be_enabled: bool,
    ) -> Result<Spot> {
        let offset = match aiming {
            Aiming::Anywhere => return self.aim(element, attempt, must_be_enabled).await,
            Aiming::Found(_, spot) => return Ok(spot.clone()),
            Aiming::Offset(offset) => *offset,
        };
        let aim = async |scroll| {
            let found = self.ask_in(&element.frame, AimAtOffset { node: element.node, offset, scroll }).await?;
            let (Point { x, y }, width, height) = (offset, found.width.ceil(), found.height.ceil());
            if found.aimed.drawn && !((0.0..=width).contains(&x) && (0.0..=height).contains(&y)) {
                return Err(ErrorCode::InvalidArgument
                    .with(format!("`offset` [{x}, {y}] is outside {element}, which is {width} by {height} px.")));
            }
            self.spot_of(element, &found.aimed, must_be_enabled).await
        };
        match aim(None).await {
            Err(error) if matches!(error.code, ErrorCode::NotVisible | ErrorCode::Covered) => {
                aim(Some(SCROLL_PLACES[attempt % SCROLL_PLACES.len()])).await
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
        self.spot_of(element, &aimed, must_be_enabled).await
    }

    async fn spot_of(&self, element: &Element, aimed: &Aimed, must_be_enabled: bool) -> Result<Spot> {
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
        let error = ErrorCode::Covered.with(format!("{element} is under {cover}. Close that first."));
        let limit = "Without a debugger, a menu that is closing can stay until `tabs show` brings its tab forward.";
        if self.driver().is_synthetic() { error.and(limit) } else { error }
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

    /// A point of the last viewport screenshot, in the top frame.
    pub(crate) fn point_in_picture(&self, [x, y]: [f64; 2]) -> Point {
        let scale = self.tab.picture_scale.get().unwrap_or(1.0);
        Point { x: x * scale, y: y * scale }
    }

    /// The other way round, as an agent would write it.
    pub(crate) fn place_in_picture(&self, Point { x, y }: Point) -> [f64; 2] {
        let scale = self.tab.picture_scale.get().unwrap_or(1.0);
        [x, y].map(|it| (it / scale).round())
    }

    /// Looks under a point of the last viewport screenshot.
    pub(crate) async fn hit_in_picture(&self, at: [f64; 2]) -> Result<(Hit, Element)> {
        self.element_at_point(self.point_in_picture(at)).await
    }

    pub(crate) async fn element_at_point(&self, point: Point) -> Result<(Hit, Element)> {
        let hit = self.hit_in_view(point).await?;
        let mut element = self.describe(&hit.frame, hit.node).await?;
        // The gate judges the element's frame, which must be the one that takes the input.
        if element.frame.id != hit.frame.id {
            element = self.element_at(&hit.frame, hit.node).await?;
        }
        Ok((hit, element))
    }

    pub(super) async fn hit_in_view(&self, point: Point) -> Result<Hit> {
        self.hit(point).await?.ok_or_else(|| {
            let [x, y] = self.place_in_picture(point);
            ErrorCode::InvalidArgument
                .with(format!("[{x}, {y}] is outside the viewport. Take a screenshot and use its pixels."))
        })
    }

    /// Looks under a point of the top frame, through any frames there. The gate judges each.
    pub(crate) async fn hit(&self, point: Point) -> Result<Option<Hit>> {
        self.hit_through_frames(point, true).await
    }

    /// For a point that is only on the pointer's way, and so not worth a question to the person.
    pub(super) async fn hit_unasked(&self, point: Point) -> Result<Option<Hit>> {
        self.hit_through_frames(point, false).await
    }

    async fn hit_through_frames(&self, mut point: Point, may_ask: bool) -> Result<Option<Hit>> {
        let (mut frame, mut spot) = (self.top()?, Spot(Vec::new()));
        loop {
            let pass = if may_ask { self.admit(&frame).await? } else { self.readable(&frame)? };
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
