//! Finding an element, and a point at which a pointer would really reach it.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tabreins_protocol::{ErrorCode, Target, ToolError};

use super::Page;
use crate::{
    Result,
    driver::{Frame, NodeId, Point, Spot},
    view::Element,
};

const APPEARING: Duration = Duration::from_secs(2);
const BECOMING_READY: Duration = Duration::from_millis(1100);
/// A sticky bar covers one place in the viewport, but not all of these.
const SCROLL_POSITIONS: [&str; 3] = ["center", "end", "start"];

#[derive(Deserialize)]
struct Aim {
    drawn: bool,
    disabled: bool,
    /// It has `pointer-events: none`.
    inert: bool,
    tried: Vec<Try>,
}

#[derive(Deserialize)]
struct Try {
    #[serde(flatten)]
    point: Point,
    cover: Option<NodeId>,
    /// What was hit contains the element.
    around: bool,
    /// Another control inside the element would take the press.
    nested: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct OutOfFrame {
    pub point: Point,
    in_view: bool,
    cover: Option<NodeId>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Under {
    node: NodeId,
    disabled: bool,
    in_frame: Option<Point>,
}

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

impl Page {
    /// How long an obstacle is waited out.
    pub(crate) fn patience(&self, error: &ToolError) -> Duration {
        match error.code {
            ErrorCode::NotFound if self.patient.get() => Duration::MAX,
            ErrorCode::NotFound => APPEARING,
            ErrorCode::NotVisible | ErrorCode::Covered | ErrorCode::Disabled => BECOMING_READY,
            _ => Duration::ZERO,
        }
    }

    /// Runs `work` on the target's element, finding it afresh for each attempt.
    pub(crate) async fn with_target<T>(
        &self,
        target: &Target,
        work: impl AsyncFn(Element, usize) -> Result<T>,
    ) -> Result<T> {
        // Only a ref names one element for good. Any other target may match again after a render.
        let patience = |error: &ToolError| match error.code {
            ErrorCode::StaleRef if target.first_ref().is_none() => BECOMING_READY,
            _ => self.patience(error),
        };
        self.call.retry(patience, async |attempt| work(self.locate_for_flow(target).await?, attempt).await).await
    }

    pub(crate) async fn shown_element(&self, target: &Target) -> Result<Element> {
        self.with_target(target, async |element, _| Ok(element)).await
    }

    /// Like [`Self::shown_element`], for a tool that can use one that nobody sees.
    pub(crate) async fn any_element(&self, target: &Target) -> Result<Element> {
        let element =
            self.call.retry(|error| self.patience(error), async |_| self.locate_even_hidden(target).await).await?;
        self.note_for_flow(target, &element).await;
        Ok(element)
    }

    async fn locate_for_flow(&self, target: &Target) -> Result<Element> {
        let element = self.locate(target).await?;
        self.note_for_flow(target, &element).await;
        Ok(element)
    }

    async fn note_for_flow(&self, target: &Target, element: &Element) {
        let wanted =
            target.first_ref().is_some() && !self.stable_targets.borrow().iter().any(|(known, _)| known == target);
        if wanted && let Ok(stable) = self.stable_target(element).await {
            self.stable_targets.borrow_mut().push((target.clone(), stable));
        }
    }

    /// A spot at which a press reaches the element. The page is scrolled only if there is none as it stands.
    pub(crate) async fn aim(&self, element: &Element, attempt: usize, must_be_enabled: bool) -> Result<Spot> {
        match self.aim_from(element, None, must_be_enabled).await {
            Err(error) if matches!(error.code, ErrorCode::NotVisible | ErrorCode::Covered) => {
                self.aim_from(element, Some(SCROLL_POSITIONS[attempt % SCROLL_POSITIONS.len()]), must_be_enabled).await
            }
            aimed => aimed,
        }
    }

    /// Typing needs no pointer, so a field under its own placeholder will do, but not one behind a dialog or banner.
    pub(crate) async fn reach_field(&self, element: &Element, attempt: usize) -> Result<()> {
        match self.aim(element, attempt, true).await {
            Err(error) if matches!(error.code, ErrorCode::Covered | ErrorCode::NotVisible | ErrorCode::Disabled) => {
                let pass = self.readable(&element.frame)?;
                let walled: bool = self.probe(&pass, "walledOff", &json!({"node": element.node})).await?;
                if walled { Err(error) } else { Ok(()) }
            }
            aimed => aimed.map(drop),
        }
    }

    pub(crate) async fn aim_from(
        &self,
        element: &Element,
        scroll: Option<&str>,
        must_be_enabled: bool,
    ) -> Result<Spot> {
        let pass = self.readable(&element.frame)?;
        let aim: Aim = self.probe(&pass, "aim", &json!({"node": element.node, "scroll": scroll})).await?;
        if aim.disabled && must_be_enabled {
            return Err(disabled(element));
        }
        let clear = aim.tried.iter().filter(|it| it.cover.is_none()).min_by_key(|it| it.nested);
        match (clear, aim.tried.first()) {
            (Some(clear), _) => self.spot_on_screen(element, clear.point).await,
            (None, Some(Try { around: true, .. })) if aim.inert => Err(ErrorCode::Disabled.with(format!(
                "{element} takes no pointer input (pointer-events: none). See what the page needs first."
            ))),
            (None, Some(Try { cover: Some(cover), .. })) => Err(self.covered(element, &element.frame, *cover).await),
            _ if aim.drawn => Err(out_of_view(element)),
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
        while let Some((parent, outer)) = self.out_of_frame(&frame, spot.outer()).await? {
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

    /// Where a point of a frame lies in its parent, if it has one.
    pub(crate) async fn out_of_frame(&self, frame: &Frame, point: Point) -> Result<Option<(Frame, OutOfFrame)>> {
        let Some(parent) = &frame.parent else { return Ok(None) };
        let parent = self.frame(parent)?;
        let pass = self.readable(&parent)?;
        let owner = self.driver().frame_owner(&pass, &frame.id).await?;
        Ok(Some((parent, self.probe(&pass, "outOfFrame", &json!({"node": owner, "point": point})).await?)))
    }

    /// Looks under a point of the last viewport screenshot.
    pub(crate) async fn hit_in_picture(&self, [x, y]: [f64; 2]) -> Result<Hit> {
        let scale = self.tab.picture_scale.get().unwrap_or(1.0);
        self.hit(Point { x: x * scale, y: y * scale }).await?.ok_or_else(|| {
            ErrorCode::InvalidArgument
                .with(format!("[{x}, {y}] is outside the viewport. Take a screenshot and use its pixels."))
        })
    }

    /// Looks under a point of the top frame, through any frames there. The gate judges each.
    pub(crate) async fn hit(&self, mut point: Point) -> Result<Option<Hit>> {
        let (mut frame, mut spot) = (self.top()?, Spot(Vec::new()));
        loop {
            let pass = self.admit(&frame).await?;
            spot.0.insert(0, (frame.id.clone(), point));
            let Some(under) = self.probe::<Option<Under>>(&pass, "under", &point).await? else { return Ok(None) };
            let child = match under.in_frame {
                Some(inner) => self.child_frame(&pass, under.node).await?.map(|child| (child, inner)),
                None => None,
            };
            match child {
                Some(inside) => (frame, point) = inside,
                None => return Ok(Some(Hit { frame, node: under.node, spot, disabled: under.disabled })),
            }
        }
    }
}

fn out_of_view(element: &Element) -> ToolError {
    ErrorCode::NotVisible.with(format!("{element} cannot be scrolled into view. Open whatever holds it first."))
}
