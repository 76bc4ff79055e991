//! Editors of code and rich text, which are replaced whole and read back whole.

use futures::future::try_join3;

use super::{
    Expected, ReadyField,
    kept::{Kept, kept},
};
use crate::{
    Result,
    probe::{DescribeEditor, Editor, Field},
};

/// Emptying an editor and pasting into it are each a step of its history, and it may add one of its own.
const MOST_UNDOS: usize = 3;
/// An editor may handle a paste, or draw it, a few frames later.
const READINGS: usize = 3;

/// What an editor was seen to hold.
struct Held {
    text: String,
    /// Only the lines that it draws could be read.
    is_partial: bool,
    /// Its spaces and line breaks are known as they are, and matter.
    is_exact: bool,
}

impl ReadyField<'_> {
    pub(super) async fn set_editor(&self) -> Result<Expected> {
        let (action, judged) = (self.action, &self.judged);
        let (before, ..) = try_join3(
            self.editor(),
            action.before_typing(judged, self.private.as_ref()),
            self.take_focus(judged, true),
        )
        .await?;
        if before.is_terminal {
            return Err(self.unfit("It is a terminal, and holds no text to replace. Use `keyboard`."));
        }
        // An editor keeps a selection of its own, and a long document is not all in the page.
        action.press_key(judged, "mod+a").await?;
        // In rich text, what replaces a selection would take on its formatting.
        if self.value.is_empty() || !before.draws_itself {
            action.press_key(judged, "Backspace").await?;
        }
        // Typed code is indented and has its brackets closed, and Enter may send a chat message.
        if !self.value.is_empty() && (before.draws_itself || before.is_code || self.value.contains('\n')) {
            action.paste(judged, &self.value, &self.value).await?;
        } else if !self.value.is_empty() {
            self.insert(&self.value).await?;
        }
        action.after_typing(judged, self.private.as_ref()).await?;
        self.check_editor(&before).await
    }

    /// Reading all of an editor takes its focus and keys, so it is done before any other field is set.
    async fn check_editor(&self, before: &Editor) -> Result<Expected> {
        let mut failure = String::new();
        for _ in 0..READINGS {
            self.action.settle().await?;
            let Some(now) = self.action.unless_leaving(self.editor()).await? else { break };
            if !now.is_partial && !now.draws_itself && !now.is_code {
                break;
            }
            match self.verdict(&self.held(now).await?) {
                Ok(did) => return Ok(Expected::Seen(did)),
                Err(state) => failure = state,
            }
            self.action.next_frame(&self.judged).await?;
        }
        if failure.is_empty() {
            return Ok(Expected::Document(self.value.clone()));
        }
        let error = self.refused(&failure);
        Err(if self.undo_until(before).await? { error.and("It is left as it was.") } else { error })
    }

    async fn held(&self, now: Editor) -> Result<Held> {
        let asks = now.is_partial || now.draws_itself;
        let whole = if asks { self.action.whole_text(&self.judged, &now, "ArrowRight").await? } else { None };
        let (is_partial, is_exact) = (now.is_partial && whole.is_none(), now.is_code && (!asks || whole.is_some()));
        let text = whole.unwrap_or(now.text);
        if let Some(private) = &self.private {
            self.action.hide_held(private, self.element.node, &text).await?;
        }
        Ok(Held { text, is_partial, is_exact })
    }

    /// What to say of the editor, or how it differs from what it was given.
    fn verdict(&self, held: &Held) -> Result<String, String> {
        let element = &self.element;
        let unspaced = |text: &str| text.split_whitespace().collect::<String>();
        let (wanted, found) = (unspaced(&self.value), unspaced(&held.text));
        let difference = first_difference(&self.value, &held.text)
            .map(|(number, line)| format!("its line {number} became {}", self.shown(line)));
        match difference {
            _ if held.is_partial && !found.is_empty() && wanted.ends_with(&found) => {
                Ok(format!("Filled {element}. Only the lines that it draws could be read back."))
            }
            None => Ok(format!("Filled {element}.")),
            Some(_) if wanted == found && !held.is_exact => Ok(format!("Filled {element}.")),
            Some(difference) if wanted == found => {
                Ok(format!("Filled {element}, which changed the spacing: {difference}."))
            }
            Some(_) if held.is_partial => Err(format!("it showed {}", self.shown(&held.text))),
            Some(difference) => Err(difference),
        }
    }

    async fn undo_until(&self, before: &Editor) -> Result<bool> {
        // Of a long text, what is drawn depends on where the caret is.
        for _ in 0..MOST_UNDOS * usize::from(!before.is_partial) {
            if self.editor().await?.text == before.text {
                return Ok(true);
            }
            self.action.press_key(&self.judged, "mod+z").await?;
            self.action.next_frame(&self.judged).await?;
        }
        Ok(!before.is_partial && self.editor().await?.text == before.text)
    }

    async fn editor(&self) -> Result<Editor> {
        self.action.ask(&self.judged.reading(), DescribeEditor { node: self.field.node }).await
    }

    pub(super) async fn read_editor(&self, wanted: &str, now: &Field) -> Result<String> {
        // An editor's text has line breaks and spaces of its own making.
        let words =
            |text: &str| text.replace(['\u{200b}', '\u{feff}'], "").split_whitespace().collect::<Vec<_>>().join(" ");
        match kept(&words(wanted), &words(&now.value)) {
            Kept::Exactly => Ok(format!("Filled {}.", self.element)),
            Kept::Reformatted => Ok(format!("Filled {}, which now holds {}.", self.element, self.shown(&now.value))),
            Kept::No => Err(self.refused(&format!("it now holds {}", self.shown(&now.value)))),
        }
    }
}

/// The first line of `held` that is not as wanted, with its number. White space at the very end does not count.
fn first_difference<'a>(wanted: &str, held: &'a str) -> Option<(usize, &'a str)> {
    let (mut wanted, mut held) = (wanted.trim_end().lines(), held.trim_end().lines());
    let pairs = std::iter::from_fn(|| Some((wanted.next(), held.next())).filter(|pair| *pair != (None, None)));
    pairs
        .zip(1..)
        .find(|((wanted, held), _)| wanted != held)
        .map(|((_, held), number)| (number, held.unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::first_difference;

    #[test]
    fn the_first_line_that_differs_is_named() {
        assert_eq!(first_difference("a\n  b\n", "a\r\n  b"), None);
        assert_eq!(first_difference("a\n  b\nc", "a\n    b\n  c"), Some((2, "    b")));
        assert_eq!(first_difference("a\nb", "a"), Some((2, "")));
    }
}
