//! The only code that sends input or changes a field. All of it takes what the judge returned.

use std::any::Any;

use tabreins_page::risk::Trigger;
use tabreins_protocol::{Level, keys::Modifiers};

use super::{Action, Judged, Press, progress::Stage};
use crate::{
    Result,
    driver::{Cookie, DragStep, Keystroke, Pointer, ScriptResult, ScriptRun},
    frame::{Frame, NodeId, Point, Spot},
    gate::{Access, Act, Full, Read},
    probe::{Operation, ProbeCall, SelectOptions, SubmitForm, read_answer},
};

/// For the operations that can work a control.
fn trigger_in(operation: &dyn Any) -> Option<(NodeId, Trigger)> {
    let chosen = || {
        operation.downcast_ref().and_then(|it: &SelectOptions| Some((it.node, Trigger::Choose(*it.chosen.first()?))))
    };
    operation.downcast_ref::<SubmitForm>().map(|SubmitForm { node }| (*node, Trigger::Submit)).or_else(chosen)
}

impl Action {
    /// Has the probe change something.
    pub async fn change<O: Operation<Level = Act> + Any>(
        &self,
        judged: &Judged<Act>,
        operation: O,
    ) -> Result<O::Answer> {
        if let Some((node, trigger)) = trigger_in(&operation) {
            self.confirm_change(judged.frame(), node, trigger).await?;
        }
        self.watch_for_probe(judged).await?;
        self.commit(judged, self.guard(judged, operation)).await
    }

    /// For an operation that protects the page or a field, and is no input itself.
    pub(super) async fn guard<O: Operation<Level = Act>>(
        &self,
        judged: &Judged<Act>,
        operation: O,
    ) -> Result<O::Answer> {
        read_answer(O::NAME, &self.input.change(ProbeCall::new(&judged.pass, &operation)).await?)
    }

    pub async fn send_keys(&self, judged: &Judged<Act>, keys: &[Keystroke]) -> Result<()> {
        if !judged.keys_are_confirmed.get() {
            self.confirm_keys(judged, keys).await?;
        }
        judged.keys_are_confirmed.set(false);
        self.commit(judged, self.input.send_keys(&judged.pass, keys)).await
    }

    /// Presses one key, written as an agent would write it.
    pub async fn press_key(&self, judged: &Judged<Act>, written: &str) -> Result<()> {
        self.send_keys(judged, &Keystroke::of(&written.parse()?, self.driver().on_mac())).await
    }

    /// Presses at a spot, whatever is there. [`Self::press`] makes sure of the element.
    pub(super) async fn press_at(
        &self,
        judged: &Judged<Act>,
        spot: &Spot,
        Press { button, count, held }: Press,
    ) -> Result<()> {
        self.note_for_gif(spot.outer(), None).await;
        self.tab.pointer.set(Some(spot.outer()));
        let clicks = (1..=count).flat_map(|count| [Pointer::Down { button, count }, Pointer::Up { button, count }]);
        let steps: Vec<_> = [Pointer::Move { held: None }].into_iter().chain(clicks).collect();
        self.commit(judged, self.input.point(&judged.pass, spot, held.on_platform(self.driver().on_mac()), &steps))
            .await
    }

    /// Moving the pointer and turning the wheel count as reading.
    pub async fn hover(&self, judged: &Judged<Read>, spot: &Spot, held: Modifiers, wheel: Option<Point>) -> Result<()> {
        self.tab.pointer.set(Some(spot.outer()));
        self.commit(judged, self.input.hover(&judged.pass, spot, held.on_platform(self.driver().on_mac()), wheel)).await
    }

    pub(super) async fn drag(&self, judged: &Judged<Act>, spot: &Spot, held: Modifiers, step: DragStep) -> Result<()> {
        self.tab.pointer.set(Some(spot.outer()));
        self.commit(judged, self.input.drag(&judged.pass, spot, held.on_platform(self.driver().on_mac()), step)).await
    }

    /// Without a text, the dialog is dismissed. Its page, `source`, is frozen and so cannot be told to watch.
    pub async fn answer_dialog(&self, judged: &Judged<Act>, source: &Frame, accepted: Option<&str>) -> Result<()> {
        match accepted {
            Some(answer) => self.confirm_answer(source, answer).await?,
            None => self.forget_approval(),
        }
        judged.is_watched.set(true);
        self.commit(judged, self.input.answer_dialog(accepted.map(|_| &judged.pass), accepted.unwrap_or(""))).await?;
        self.progress.borrow_mut().unsettled = Some(source.clone());
        Ok(())
    }

    /// Hands the input behind the latest file chooser to the probe.
    pub async fn hold_file_chooser(&self, judged: &Judged<Act>) -> Result<()> {
        self.input.hold_file_chooser(&judged.pass).await
    }

    /// A script awaits what it wants to, so nothing is watched or waited for.
    pub async fn run_script(&self, judged: &Judged<Full>, body: &str, element: Option<NodeId>) -> Result<ScriptResult> {
        self.left_field.take();
        let sent_before = self.call.input_so_far();
        self.call.sending_input();
        self.outdate_last_look();
        match self.input.evaluate(&judged.pass, body, element).await? {
            ScriptRun::Ended { result, title } => {
                // The page's own world can say anything, so it is believed only that the title is as it was.
                let heard = self.tab.place.borrow().as_ref().map(|place| place.title.clone());
                let title = title.filter(|title| title.is_empty() || Some(title) == heard.as_ref());
                self.title_seen.replace(title.map(|title| (judged.frame().clone(), title)));
                Ok(result)
            }
            ScriptRun::NotSent(error) => {
                self.call.take_back_input(sent_before);
                Err(error)
            }
        }
    }

    pub async fn set_cookies(&self, judged: &Judged<Full>, cookies: &[Cookie]) -> Result<()> {
        self.call.sending_input();
        self.input.set_cookies(&judged.pass, cookies).await
    }

    async fn commit<L: Access, T>(&self, judged: &Judged<L>, send: impl Future<Output = Result<T>>) -> Result<T> {
        self.watch(judged).await?;
        if let Some(did) = judged.last.take() {
            self.progress.borrow_mut().stage = Stage::SendingLast(did);
        }
        if L::LEVEL > Level::Read {
            self.left_field.take();
            self.progress.borrow_mut().has_acted = true;
            self.call.sending_input();
        }
        self.progress.borrow_mut().unsettled = Some(judged.frame().clone());
        self.outdate_last_look();
        send.await
    }
}
