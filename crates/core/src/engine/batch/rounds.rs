//! What a batch that repeats keeps from round to round: the pages that its reads have gathered.

use std::{cell::RefCell, rc::Rc};

use tabreins_protocol::{
    Outcome, Part, ToolArgs,
    quote::quoted,
    tools::{Batch, MouseAction, Read, ReadFormat},
};

use super::StepNumber;
use crate::{
    Result,
    paging::{Collector, Ending, Verdict},
};

#[derive(Default)]
pub(super) struct Rounds {
    reads: Vec<PagedRead>,
}

/// A step that appends to a file or reads a table, among steps that turn the page.
struct PagedRead {
    step: usize,
    file: Option<String>,
    collector: Rc<RefCell<Collector>>,
    /// The output for pages that may yet turn out to be repeats.
    held: Vec<(StepNumber, Outcome)>,
    pages_given: usize,
    ended: Option<String>,
}

impl Rounds {
    pub fn of(batch: &Batch) -> Self {
        let actions = || batch.steps.iter().map(|step| &step.request.args);
        if batch.repeat.unwrap_or(1) == 1 || !actions().any(|args| args.traits().turns_page) {
            return Self::default();
        }
        let scrolls = actions().any(|it| matches!(it, ToolArgs::Mouse(mouse) if mouse.action == MouseAction::Scroll));
        let gathers = |read: &Read| read.append || read.save.is_none() && read.format == Some(ReadFormat::Csv);
        let reads = (1..).zip(actions()).filter_map(|(step, action)| match action {
            ToolArgs::Read(read) if gathers(read) && read.cursor.is_none() => {
                let (file, collector) = (read.save.clone(), Rc::new(RefCell::new(Collector::new(scrolls))));
                Some(PagedRead { step, file, collector, held: Vec::new(), pages_given: 0, ended: None })
            }
            _ => None,
        });
        Self { reads: reads.collect() }
    }

    pub fn gather(&self) -> bool {
        !self.reads.is_empty()
    }

    pub fn collector(&self, step: usize) -> Option<Rc<RefCell<Collector>>> {
        self.reads.iter().find(|read| read.step == step).map(|read| read.collector.clone())
    }

    /// Takes a step's output, and answers with what is now known to belong in the result, in order.
    pub fn pass(&mut self, at: StepNumber, outcome: Outcome) -> Vec<(StepNumber, Outcome)> {
        let Some(read) = self.reads.iter_mut().find(|read| read.step == at.number) else { return vec![(at, outcome)] };
        let verdict = read.collector.borrow_mut().verdict.take();
        read.ended = None;
        match verdict {
            Some(Verdict::New | Verdict::HeldBack) if outcome.error.is_none() => {
                read.held.push((at, outcome));
                return read.release();
            }
            Some(Verdict::Ended(why)) => read.ended = Some(why),
            _ => {}
        }
        read.release().into_iter().chain([(at, outcome)]).collect()
    }

    /// Why the rounds are over, if no read finds anything new.
    pub fn ended(&self) -> Option<String> {
        self.reads.iter().map(|read| read.ended.clone()).collect::<Option<Vec<_>>>()?.pop()
    }

    /// Answers with the output that was held back and does belong in the result, and whether the whole can be trusted.
    pub fn close(&mut self, ending: Ending) -> (Vec<(StepNumber, Outcome)>, Result<()>) {
        let closed: Vec<Result<()>> = self.reads.iter().map(|read| read.collector.borrow_mut().close(ending)).collect();
        (self.reads.iter_mut().flat_map(PagedRead::release).collect(), closed.into_iter().collect())
    }

    pub fn totals(&self) -> impl Iterator<Item = Part> {
        self.reads.iter().map(|read| {
            let file = read.file.as_ref().map(|file| format!(" for {}", quoted(file))).unwrap_or_default();
            Part::Note(format!("The rounds collected {}{file}.", read.collector.borrow().total()))
        })
    }
}

impl PagedRead {
    fn release(&mut self) -> Vec<(StepNumber, Outcome)> {
        let kept = self.collector.borrow().pages_kept();
        let due = kept - std::mem::replace(&mut self.pages_given, kept);
        let released = self.held.drain(..due.min(self.held.len())).collect();
        if self.ended.is_some() {
            self.held.clear();
        }
        released
    }
}
