//! Text as one paste, which an editor neither indents nor completes.

use tabreins_protocol::{ErrorCode, Part, limits};

use crate::{
    Result,
    action::Action,
    frame::Frame,
    gate::Act,
    probe::{DescribeField, PasteText},
    view::Element,
};

pub(super) async fn paste(
    action: &Action,
    frame: &Frame,
    element: Option<&Element>,
    place: &str,
    (written, repeat): (&str, usize),
) -> Result<()> {
    if written.len() * repeat > limits::MESSAGE_BYTES {
        return Err(ErrorCode::TooLarge.with("that is over 10 MB of text. Paste it in parts."));
    }
    let (judged, field) = match element {
        Some(element) => {
            let judged = action.judge::<Act>(element).await?;
            let field = action.ask(&judged.reading(), DescribeField { node: element.node }).await?;
            field.check_writable(element, "")?;
            (judged, Some(field))
        }
        None => (action.judge_frame(frame).await?, None),
    };
    let pieces = action.gate.expand_secrets(&action.call, frame, written).await?;
    let private = action.private_input(&judged, 0, &pieces);
    let text = pieces.into_iter().map(|piece| piece.text).collect::<String>().replace("\r\n", "\n").repeat(repeat);
    action.before_typing(&judged, private.as_ref()).await?;
    judged.last(format!("Pasted in {place}."));
    match field {
        Some(field) if field.is_multiline() => action.paste(&judged, &text, &text).await?,
        // The browser does the same to what is pasted into one line.
        Some(field) if field.tag == "input" => {
            action.paste(&judged, &text, &text.trim_end_matches('\n').replace('\n', " ")).await?
        }
        _ if action.change(&judged, PasteText { text }).await? => {}
        _ => action.say(Part::Note("No field has the focus, and the page did not claim the paste.".into())),
    }
    action.after_typing(&judged, private.as_ref()).await
}
