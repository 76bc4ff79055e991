//! What is asked along with the wait for the page to settle, so that it needs no wait of its own afterwards.

use futures::future::{OptionFuture, join};

use super::{Element, Viewer, capture::LookSpec};
use crate::{
    frame::NodeId,
    probe::{DescribeSettledField, Field},
};

impl Viewer {
    pub(crate) async fn look_once_settled(&self) {
        let looking = OptionFuture::from(self.is_remembered().then(|| self.read_top(LookSpec::CHANGES, true)));
        let node = self.field_ahead.borrow().as_ref().map(|(node, _)| *node);
        let describe = async |node| self.ask_in(&self.top()?, DescribeSettledField { node }).await;
        let (reading, field) = join(looking, OptionFuture::from(node.map(describe))).await;
        self.field_ahead.replace(node.map(|node| (node, field.and_then(Result::ok))));
        if let Some(Ok(reading)) = reading {
            self.ahead.replace(Some((reading, true)));
        }
    }

    /// For when input is sent or time passes.
    pub(crate) fn outdate_last_look(&self) {
        self.title_seen.take();
        self.ahead.borrow_mut().iter_mut().for_each(|(_, is_current)| *is_current = false);
        self.field_ahead.borrow_mut().iter_mut().for_each(|(_, field)| *field = None);
    }

    /// For a field that will be read back after the next wait.
    pub(crate) fn read_once_settled(&self, field: &Element) {
        self.field_ahead.replace(field.frame.parent.is_none().then_some((field.node, None)));
    }

    /// The field as it was when the page settled, unless anything has happened since.
    pub(crate) fn take_settled_field(&self, element: &Element, node: NodeId) -> Option<Field> {
        let is_in_top = self.top().is_ok_and(|top| top.document == element.frame.document);
        self.field_ahead.borrow_mut().take_if(|(read, _)| is_in_top && *read == node)?.1
    }
}
