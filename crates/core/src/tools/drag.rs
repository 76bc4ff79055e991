//! `mouse` with `drag`: pressing, holding for as long as the page wants, carrying and letting go.

use std::time::Duration;

use tabreins_protocol::{ErrorCode, ToolError, tools::Mouse};

use super::list_slot;
use crate::{
    Result,
    action::{Action, Aiming, Carrier},
    frame::{NodeId, Point, Spot},
    probe::{DropPoint, ListItems},
    view::Element,
};

pub(super) const STEPS: u32 = 8;
/// Pages take a few pixels of movement as the start of a drag, and look at where it leads only afterwards.
const LIFT_PX: f64 = 6.0;
/// A list that measures a hold by the clock sets no timer that could be waited for.
const USUAL_HOLD: Duration = Duration::from_millis(300);
/// A timer that runs for longer than this waits for a long press, which means something else.
const LONGEST_HOLD: Duration = Duration::from_millis(550);
/// For a list to make room under the pointer.
const LONGEST_REARRANGING: Duration = Duration::from_millis(300);
const LAST_PX: f64 = 2.0;
/// How often the pointer follows a target that has moved while it came.
const MOST_APPROACHES: usize = 3;

/// Lets go of the button when the drag fails or is cut short.
struct UnfinishedDrag<'a>(&'a Action);

impl Drop for UnfinishedDrag<'_> {
    fn drop(&mut self) {
        drop(self.0.driver().let_go_of_button());
    }
}

pub async fn drag(action: &Action, args: &Mouse) -> Result<()> {
    action.require_free_mouse()?;
    let carrier = Carrier::new(action, args.modifiers.unwrap_or_default());
    let written = args.at.iter().chain(args.path.iter().flat_map(|path| &path.0)).chain(&args.to_at);
    let mut points: Vec<Point> = written.map(|at| action.point_in_picture(*at)).collect();
    // All of the way is found and judged first, so that a drag to nowhere never starts.
    let goal = match &args.to {
        Some(target) => Some(action.shown_element(target).await?),
        None => None,
    };
    if let Some(goal) = &goal {
        carrier.admit(goal).await?;
        // One that is only out of view is scrolled to with the button held.
        if let (Err(error), None) = (action.aim_from(goal, None, false).await, args.offset)
            && error.code == ErrorCode::Covered
        {
            return Err(error);
        }
    }
    for point in &points {
        carrier.admit_point(*point).await?;
    }
    let start = args.target.is_none().then(|| points.remove(0));
    let end = match (&goal, points.last()) {
        (Some(goal), _) => Some(goal.clone()),
        (None, Some(point)) => Some(action.element_at_point(*point).await?.1),
        (None, None) => None,
    };

    if let Some(end) = &end {
        action.confirm_drop(end).await?;
    }

    let _unfinished = UnfinishedDrag(action);
    let (dragged, grip) = press(&carrier, args, start, None).await?;
    end.iter()
        .filter(|_| args.path.is_none() || goal.is_some())
        .try_for_each(|end| carrier.require_within_reach(end))?;
    let landing = match &goal {
        Some(goal) if args.offset.is_none() => Some(Landing::plain(action, &dragged, grip.inner(), goal).await?),
        goal => goal.as_ref().map(|goal| Landing::on(goal, args.offset)),
    };
    hold(&carrier, args).await?;
    let carried = follow(&carrier, args, &points, landing.as_ref()).await;
    carried.map_err(|error| error.and("The button was let go where it went down."))?;
    let did = match (end, args.path.as_ref()) {
        (None, _) => format!("Held the button on {dragged} for {} ms.", args.hold_ms.unwrap_or_default()),
        (Some(end), None) => format!("Dragged {dragged} to {end}."),
        (Some(end), Some(path)) => format!("Dragged from {dragged} through {} points to {end}.", path.0.len()),
    };
    carrier.release(did).await
}

/// Puts the button down on the call's target, or else at `point`. With `did`, that is the action's last input.
pub(super) async fn press(
    carrier: &Carrier<'_>,
    args: &Mouse,
    point: Option<Point>,
    did: Option<&dyn Fn(&Element) -> String>,
) -> Result<(Element, Spot)> {
    let (action, button) = (carrier.action, args.button.unwrap_or_default());
    let press_on = async |element: Element, aiming: Aiming, attempt| {
        let spot = carrier.press(&element, &aiming, button, did.map(|did| did(&element)), attempt).await?;
        Ok((element, spot))
    };
    // In a drag, the offset is of its end.
    let offset = args.offset.filter(|_| args.to.is_none());
    if let Some(target) = &args.target {
        return action
            .with_target(target, async |it, attempt| press_on(it, Aiming::at_offset(offset), attempt).await)
            .await;
    }
    let attempt = async |attempt| {
        let (hit, element) = action.element_at_point(point.unwrap_or_default()).await?;
        press_on(element, Aiming::Found(hit.node, hit.spot), attempt).await
    };
    action.call.retry(|error| action.patience(error), attempt).await
}

/// Some lists take a press as a drag only once it has been held still for a moment.
async fn hold(carrier: &Carrier<'_>, args: &Mouse) -> Result<()> {
    let clock = carrier.action.call.clock();
    match args.hold_ms {
        Some(ms) => clock.sleep(Duration::from_millis(ms.into())).await,
        None if args.path.is_some() => {}
        None => {
            let usual = clock.sleep(if args.to.is_some() { USUAL_HOLD } else { Duration::ZERO });
            carrier.let_page_react(LONGEST_HOLD).await?;
            usual.await;
        }
    }
    Ok(())
}

async fn follow(carrier: &Carrier<'_>, args: &Mouse, points: &[Point], landing: Option<&Landing<'_>>) -> Result<()> {
    let (action, start) = (carrier.action, carrier.held()?.at);
    let end = match landing {
        Some(landing) => Some(landing.measure(action, Measuring::AsItStands).await?),
        None => points.last().copied(),
    };
    let Some(end) = end else { return Ok(()) };
    action.note_for_gif(start, Some(end)).await;
    if args.path.is_none() {
        let lifted = start.towards(end, (LIFT_PX / start.distance_to(end)).min(1.0));
        carrier.go_to(lifted, 1).await?;
        carrier.go_to(lifted, 1).await?;
    }
    for point in points {
        carrier.go_to(*point, (STEPS / points.len() as u32).max(1)).await?;
    }
    match landing {
        Some(landing) => landing.carry_to(carrier).await,
        // A drop target hears `dragover` only after `dragenter`.
        None => carrier.go_to(end, 1).await,
    }
}

/// The place in an element at which the button is to come up.
pub(super) struct Landing<'a> {
    goal: &'a Element,
    node: NodeId,
    /// Without one, wherever the element can be reached.
    offset: Option<Point>,
    /// The place is one in a list, and stays where it is when the item there makes way.
    is_slot: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Measuring {
    AsItStands,
    /// The page is scrolled with the button held, if the place is out of view or so near an edge that it would be.
    First,
    Again,
}

impl<'a> Landing<'a> {
    pub fn on(goal: &'a Element, offset: Option<[f64; 2]>) -> Self {
        Self { goal, node: goal.node, offset: offset.map(|[x, y]| Point { x, y }), is_slot: false }
    }

    /// In a list, the dragged item takes the place of the goal's.
    async fn plain(action: &Action, dragged: &Element, grip: Point, goal: &'a Element) -> Result<Self> {
        if dragged.frame.id == goal.frame.id
            && let Some(items) =
                action.ask_in(&goal.frame, ListItems { dragged: dragged.node, goal: goal.node }).await?
        {
            return Ok(Self { goal, node: items.node, offset: Some(list_slot::offset(&items, grip)), is_slot: true });
        }
        Ok(Self::on(goal, None))
    }

    /// The place as a point of the top frame.
    async fn measure(&self, action: &Action, measuring: Measuring) -> Result<Point> {
        let (scroll, keep) = (measuring == Measuring::First, measuring == Measuring::Again && self.is_slot);
        let asked = DropPoint { node: self.node, offset: self.offset, scroll, keep };
        let (mut frame, mut point) = (self.goal.frame.clone(), action.ask_in(&self.goal.frame, asked).await?);
        while let Some((parent, outer)) = action.point_in_parent(&frame, point).await? {
            (frame, point) = (parent, outer.point);
        }
        Ok(point)
    }

    pub async fn carry_to(&self, carrier: &Carrier<'_>) -> Result<()> {
        let mut end = self.measure(carrier.action, Measuring::First).await?;
        // A list goes by the pointer's direction, so the last pixels are travelled once it has rearranged itself.
        let (start, last_px) = (carrier.held()?.at, if self.is_slot { LAST_PX } else { 0.0 });
        let way = Point { x: (end.x - start.x).signum() * last_px, y: (end.y - start.y).signum() * last_px };
        let short_of = |end: Point| Point { x: end.x - way.x, y: end.y - way.y };
        for approach in 0..MOST_APPROACHES {
            carrier
                .go_to(short_of(end), if approach == 0 { STEPS } else { 2 })
                .await
                .map_err(|error| self.unreached(error))?;
            carrier.let_page_react(LONGEST_REARRANGING).await?;
            let before = end;
            end = self.measure(carrier.action, Measuring::Again).await?;
            if before.distance_to(end) < 1.0 {
                break;
            }
        }
        // A drop target hears `dragover` only after `dragenter`.
        carrier.go_to(end, if self.is_slot { 2 } else { 1 }).await
    }

    fn unreached(&self, error: ToolError) -> ToolError {
        match error.code {
            ErrorCode::InvalidArgument => {
                ErrorCode::NotVisible.with(format!("that point of {} cannot be scrolled into view.", self.goal))
            }
            _ => error,
        }
    }
}
