//! Pasting and copying by the page's own handlers. The system's clipboard is the person's, and is never touched.

use super::{Action, Judged};
use crate::{
    Result,
    driver::Keystroke,
    gate::Act,
    probe::{CopySelected, Editor, NextFrame, PasteText},
};

impl Action {
    /// Gives the text to what has the focus, in one piece. If the page leaves it to the browser, `inserted` goes in.
    pub(crate) async fn paste(&self, judged: &Judged<Act>, text: &str, inserted: &str) -> Result<()> {
        if self.change(judged, PasteText { text: text.into() }).await? {
            return Ok(());
        }
        self.send_keys(judged, &[Keystroke::Insert(inserted.into())]).await
    }

    /// All the text of the focused editor, if it gives that up. The arrow key `leave` then ends the selection.
    pub(crate) async fn whole_text(
        &self,
        judged: &Judged<Act>,
        editor: &Editor,
        leave: &str,
    ) -> Result<Option<String>> {
        self.press_key(judged, "mod+a").await?;
        let copied = self.change(judged, CopySelected {}).await?;
        self.press_key(judged, leave).await?;
        // An editor that did not select all copies one line. What it draws may include a few hints of its own.
        let size = |text: &str| text.split_whitespace().map(str::len).sum::<usize>();
        Ok(copied.filter(|copied| 2 * size(copied) >= size(&editor.text)).map(|copied| copied.replace("\r\n", "\n")))
    }

    pub(crate) async fn next_frame(&self, judged: &Judged<Act>) -> Result<()> {
        self.ask(&judged.reading(), NextFrame {}).await
    }
}
