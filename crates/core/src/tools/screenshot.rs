//! `screenshot`.

use futures::future::OptionFuture;
use tabreins_protocol::tools::Screenshot;

use crate::{Result, action::Action, pictures};

pub async fn screenshot(action: &Action, args: &Screenshot) -> Result<()> {
    let element = OptionFuture::from(args.target.as_ref().map(|target| action.shown_element(target))).await;
    pictures::screenshot(action, args, element.transpose()?.as_ref()).await
}
