//! Pressing a mouse button on an element, and knowing whether it landed.

use futures::future::try_join;
use serde::Deserialize;
use serde_json::json;
use tabreins_protocol::{ErrorCode, Part, keys::Modifiers, tools::Button};

use super::Page;
use crate::{
    Result,
    driver::{Pointer, Spot},
    gate::{Act, Permitted},
    tools::screenshot::film_press,
    view::Element,
};

#[derive(Clone, Copy)]
pub(crate) struct Press {
    pub button: Button,
    pub count: u32,
    pub held: Modifiers,
}

impl Default for Press {
    fn default() -> Self {
        Self { button: Button::Left, count: 1, held: Modifiers::default() }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Hit,
    Missed,
    Unseen,
}

impl Page {
    /// One attempt. A miss reaches nothing in the page, so it is safe to try again.
    pub(crate) async fn press_on(&self, element: &Element, press: Press, attempt: usize) -> Result<()> {
        let pass = self.admit::<Act>(&element.frame).await?;
        let (reading, node) = (pass.reading(), json!({"node": element.node}));
        let spot = self.aim(element, attempt, true).await?;
        film_press(self, spot.outer(), None).await;
        try_join(self.begin_action(&element.frame), self.probe::<()>(&reading, "guardPress", &node)).await?;
        self.press_at(&pass, &spot, press).await?;
        match self.unless_leaving(self.probe(&reading, "pressVerdict", &())).await? {
            Some(Verdict::Missed) => Err(ErrorCode::Covered.with(format!(
                "{element} moved or was covered as the pointer came, so nothing was clicked. Try again."
            ))),
            Some(Verdict::Unseen) if element.role != "iframe" => {
                self.say(Part::Note(format!("The press was sent to where {element} is, but was not seen to arrive.")));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    pub(crate) async fn press_at(&self, pass: &Permitted<Act>, spot: &Spot, press: Press) -> Result<()> {
        let Press { button, count, held } = press;
        let clicks = (1..=count).flat_map(|count| [Pointer::Down { button, count }, Pointer::Up { button, count }]);
        let steps: Vec<_> = [Pointer::Move { held: None }].into_iter().chain(clicks).collect();
        self.call.sending_input();
        self.driver().point(pass, spot, held.on_platform(self.driver().on_mac()), &steps).await
    }
}
