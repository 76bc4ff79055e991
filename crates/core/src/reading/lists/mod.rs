//! Tables, grids and runs of cards as rows. One that draws or loads its rows as it scrolls is scrolled through.

mod gathered;
mod screens;
mod tables;
mod walk;

use futures::FutureExt;
use screens::{ScrolledList, list_gone};
pub(crate) use tables::incomplete;
use tabreins_conversion::{Converted, Format, ReadJob};
use tabreins_page::{Excerpt, List, ReadAttributes, snapshot::counted};
use tabreins_protocol::{ErrorCode, limits::LIST_ROWS};
use walk::Walked;

use super::{Reader, ToRead};
use crate::{
    Result, pictures,
    probe::{BeginListScroll, Details},
    view::Look,
};

const START: &str = "<!doctype html><body>";

impl Reader<'_> {
    /// Answers also with the nodes that hold the rows.
    pub(super) async fn rows(&self, look: &Look, root: usize, order: ToRead<'_>) -> Result<(Converted, Vec<usize>)> {
        let (tree, is_csv) = (look.tree(), order.format == Format::Csv);
        let tables = if is_csv { self.tables(look, root, order.for_file).await? } else { Vec::new() };
        if !tables.is_empty() {
            return Ok((self.table_rows(look, &tables, order).await?, tables));
        }
        let details = self.details(look, Details::Cards).await?;
        match tree.largest_list(root, &details).filter(|_| order.takes_cards) {
            Some(List::Table(table)) => {
                let table = tree.index_of(table).ok_or_else(list_gone)?;
                let tables: Vec<usize> = tree.header_table_before(table).into_iter().chain([table]).collect();
                Ok((self.table_rows(look, &tables, order).await?, tables))
            }
            Some(list) => Ok((self.card_rows(look, list, &details, order).await?, vec![root])),
            None => Err(ErrorCode::NotFound
                .with("no table, grid or run of like cards is shown there. Read it as markdown or text.")),
        }
    }

    async fn table_rows(&self, look: &Look, tables: &[usize], order: ToRead<'_>) -> Result<Converted> {
        let (tree, details) = (look.tree(), self.details(look, Details::Table).await?);
        let largest = tree.largest_table(tables).map(|(table, _)| table);
        let (mut html, mut notes, mut unscrolled) = (START.to_owned(), Vec::new(), Vec::new());
        let mut plain: Vec<usize> = Vec::new();
        let as_it_stands = |roots: &[usize]| {
            let excerpt =
                Excerpt { roots, left_out: &[], details: &details, as_tables: true, keeps_tags: false, bare: true };
            if roots.is_empty() { String::new() } else { tree.html(&excerpt).split_off(START.len()) }
        };
        for &table in tables {
            let may_scroll = !order.is_paged && (Some(table) == largest || tree.is_scripted_table(table));
            let list = List::Table(tree.key(table));
            let walked =
                if may_scroll { self.scrolled_through(look, list, &details).boxed_local().await? } else { None };
            let Some(Walked { gathered, cut }) = walked else {
                plain.push(table);
                unscrolled.push(table);
                continue;
            };
            // With its counts, the reader can tell whether all of it came into view.
            let counts =
                details.get(&tree.key(table)).into_iter().flatten().filter(|(name, _)| name.ends_with("count"));
            let counts = counts.filter(|(name, _)| name == "aria-colcount" || cut.is_none());
            let counts =
                counts.filter_map(|(name, count)| Some(format!(" {name}={}", count.trim().parse::<usize>().ok()?)));
            html += &as_it_stands(&std::mem::take(&mut plain));
            html += &format!("<table{}>{}</table>", String::from_iter(counts), gathered.rows_as_html(LIST_ROWS));
            notes.extend(cut);
        }
        html += &as_it_stands(&plain);
        if order.format == Format::Csv && tables.len() > 1 {
            notes.push(format!("{} tables, with a blank line between; `target` picks one.", tables.len()));
        }
        notes.extend(tree.omissions(&unscrolled));
        let mut converted =
            self.convert(&ReadJob::Page { html, title: String::new(), format: order.format, main: false }).await?;
        converted.notes.extend(notes);
        Ok(converted)
    }

    async fn card_rows(
        &self,
        look: &Look,
        list: List,
        details: &ReadAttributes,
        order: ToRead<'_>,
    ) -> Result<Converted> {
        let (tree, mut notes) = (look.tree(), Vec::new());
        if let List::Cards(cards) = &list {
            let drawn = tree.cards_of(cards, details).unwrap_or_default();
            if drawn.unlike > 0 {
                notes.push(format!("Left out: {} between the cards and unlike them.", counted(drawn.unlike, "part")));
            }
            if drawn.elsewhere > 0 {
                let cards = counted(drawn.elsewhere, "like card");
                notes.push(format!("Left out: {cards} in other groups; `target` takes one group, or what holds all."));
            }
            notes.extend(tree.omissions(&drawn.cards));
        }
        let walked = if order.is_paged {
            None
        } else {
            self.scrolled_through(look, list.clone(), details).boxed_local().await?
        };
        let cards: Vec<String> = match walked {
            Some(Walked { gathered, cut }) => {
                notes.extend(cut);
                gathered.body().take(LIST_ROWS).flat_map(|item| item.cells.values()).map(|it| it.html.clone()).collect()
            }
            None => tree
                .drawn_items(&list, details)
                .into_iter()
                .flatten()
                .flat_map(|it| it.cells)
                .map(|it| it.html)
                .collect(),
        };
        let html = cards.iter().fold(START.to_owned(), |html, card| html + "<div>" + card + "</div>");
        let mut converted = self.convert(&ReadJob::Cards { html, format: order.format }).await?;
        converted.notes.extend(notes);
        Ok(converted)
    }

    async fn scrolled_through(&self, look: &Look, list: List, details: &ReadAttributes) -> Result<Option<Walked>> {
        let tree = look.tree();
        let Some((item, cell)) = tree.middle_of(&list, details) else { return Ok(None) };
        let (_, pass) = look.passes.iter().find(|(document, _)| *document == item.document).ok_or_else(list_gone)?;
        self.tab.to_restore.borrow_mut().push(pass.clone());
        self.call.awaiting("the list to be scrolled through");
        let Some(start) = self.ask(pass, BeginListScroll { item: item.node, cell: cell.node }).await? else {
            return Ok(None);
        };
        let (loading_signs, (edges, redraws, unchanged)) = (tree.listing(&[]).loading_signs, Default::default());
        let walked = ScrolledList { reader: self, pass: pass.clone(), list, loading_signs, edges, redraws, unchanged }
            .walk(start)
            .await;
        pictures::restore_page(self).await;
        walked
    }
}
