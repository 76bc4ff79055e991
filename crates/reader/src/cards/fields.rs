//! Cutting one card into its fields: the texts and pictures that stand apart from each other.

use dom_query::NodeRef;

use crate::{
    records::{first_link, on_one_line},
    text,
};

const FORMATTING: [&str; 7] = ["strong", "em", "code", "del", "sub", "sup", "br"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    #[default]
    Text,
    Heading,
    Term,
    Time,
    Button,
    Picture,
}

/// Where a field stands in its card, by which it is known in the others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub kind: Kind,
    /// The tags from the card inwards.
    pub path: String,
    /// Of the elements that hold nothing but this field, innermost first.
    pub classes: Vec<String>,
    pub label: Option<String>,
}

#[derive(Clone, Default)]
pub struct Field {
    pub place: Place,
    /// A picture's description.
    pub text: String,
    /// A picture's own address.
    pub source: String,
    pub link: String,
    /// What the markup calls it, as with `itemprop` or `aria-label`.
    pub name: Option<String>,
    /// It is the first of two fields in one element, as a label is.
    pub leads_pair: bool,
}

#[derive(Default)]
pub struct Card {
    pub fields: Vec<Field>,
    /// Of a link around all of it.
    pub link: String,
    pub classes: String,
}

impl Card {
    /// `holder` is a bare element around the card's own.
    pub fn of(holder: &NodeRef) -> Self {
        let mut card = Self::default();
        let mut root = *holder;
        while let [only] = root.element_children()[..]
            && !has_own_words(&root)
            && (root.id == holder.id || kind_of(&only) == Kind::Text && root.class().is_none() || only.has_name("a"))
        {
            root = only;
            card.link = root.attr("href").map_or(card.link, String::from);
            card.classes += &format!(" {}", root.class().unwrap_or_default());
        }
        card.cut(root, &Field::default(), true);
        card
    }

    /// `around` has what the outer elements say about the fields in this one.
    fn cut(&mut self, element: NodeRef, around: &Field, is_card: bool) {
        let (start, mut own) = (self.fields.len(), around.clone());
        if !is_card {
            let tag = element.node_name().unwrap_or_default();
            own.place.path += &if FORMATTING.contains(&&*tag) { String::new() } else { format!("/{tag}") };
            own.link = element.attr("href").map_or(own.link, String::from);
        }
        if kind_of(&element) != Kind::Text {
            own.place.kind = kind_of(&element);
        }
        if own.place.kind == Kind::Picture {
            let attribute = |name| element.attr(name).map(String::from).unwrap_or_default();
            self.fields.push(Field { text: attribute("alt"), source: attribute("src"), ..own.clone() });
        } else {
            self.cut_children(element, &own);
        }
        match &mut self.fields[start..] {
            _ if is_card => {}
            [only] => {
                only.place
                    .classes
                    .extend(element.class().iter().flat_map(|it| it.split_whitespace()).map(String::from));
                let name = ["data-label", "itemprop", "aria-label"].iter().find_map(|name| element.attr(name));
                only.name = only.name.take().or(name.map(|name| on_one_line(&name)));
            }
            [first, _] => first.leads_pair = true,
            _ => {}
        }
    }

    /// Inline elements are fields of their own, unless they are part of a sentence.
    fn cut_children(&mut self, element: NodeRef, own: &Field) {
        let is_sentence = has_own_words(&element)
            || own.place.kind == Kind::Heading && element.element_children().iter().all(|it| it.class().is_none());
        let is_inline = |node: &NodeRef| {
            let is_formatting = FORMATTING.iter().any(|tag| node.has_name(tag));
            let stands_apart = || matches!(kind_of(node), Kind::Button | Kind::Picture) || text::is_block(*node);
            !node.is_element() || is_sentence && (is_formatting || !stands_apart())
        };
        let children = element.children();
        for run in children.chunk_by(|a, b| is_inline(a) && is_inline(b)) {
            if !is_inline(&run[0]) {
                self.cut(run[0], own, false);
                continue;
            }
            let text = text::of_all(run).trim().to_owned();
            // A dot or a dash between two fields is none.
            if text.contains(char::is_alphanumeric)
                || !text.is_empty() && children.len() == 1 && !"·•|-–—/".contains(&text)
            {
                let link = run.iter().find_map(first_link).unwrap_or_else(|| own.link.clone());
                self.fields.push(Field { text, link, ..own.clone() });
            }
        }
    }
}

/// A currency's sign counts, as it belongs to the figure beside it.
fn has_own_words(element: &NodeRef) -> bool {
    let is_word = |c: char| !c.is_whitespace() && !"·•|-–—/,".contains(c);
    element.children_it(false).any(|child| child.is_text() && child.text().contains(is_word))
}

fn kind_of(element: &NodeRef) -> Kind {
    match &*element.node_name().unwrap_or_default() {
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Kind::Heading,
        "dt" => Kind::Term,
        "th" if element.next_element_sibling().is_some_and(|next| next.has_name("td")) => Kind::Term,
        "time" => Kind::Time,
        "button" => Kind::Button,
        "img" => Kind::Picture,
        _ => Kind::Text,
    }
}
