//! A console call's arguments as one line of text.

pub const ENTRY_CHARS: usize = 2_000;

/// Fills in the first argument's `%s`, `%d` and the like, as the console does.
pub fn formatted(mut rest: impl ExactSizeIterator<Item = String>) -> String {
    let template = rest.next().unwrap_or_default();
    let (mut text, mut characters) = (String::new(), template.chars().peekable());
    while let Some(character) = characters.next() {
        let specifier = characters.next_if(|next| character == '%' && rest.len() > 0 && "sdifoOc".contains(*next));
        match specifier {
            Some('c') => drop(rest.next()),
            Some(_) => text.extend(rest.next()),
            None => text.push(character),
        }
    }
    rest.fold(text, |text, argument| text + " " + &argument)
}
