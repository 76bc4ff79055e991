//! Which of the copied nodes say what they said before. A change reaches others through labels and through judging.

use super::{Tree, reuse::Copied};
use crate::words;

/// Labels that refer to labels are followed no further for a name.
const ROUNDS: usize = 5;

/// The nodes of a new tree whose subtree, name and hint are as in the earlier one.
#[derive(Default)]
pub(crate) struct Unchanged {
    copied: Vec<Copied>,
    is_unchanged: Vec<bool>,
}

impl Unchanged {
    /// Also makes `new` forget the names that may no longer hold.
    pub(super) fn between(old: &Tree, new: &mut Tree, copied: Vec<Copied>) -> Unchanged {
        let mut is_unchanged = vec![false; new.nodes.len()];
        copied.iter().for_each(|run| is_unchanged[run.to..run.to + run.count].fill(true));
        let mut unchanged = Unchanged { copied, is_unchanged };
        for index in std::mem::take(&mut new.revised) {
            if unchanged.former(index).is_some_and(|was| old.nodes[was].judgement() != new.nodes[index].judgement()) {
                unchanged.leave_out(new, index);
            }
        }

        let labelled: Vec<usize> = new.judged().filter(|at| new.may_be_named_from_outside(*at)).collect();
        for _ in 0..ROUNDS {
            let is_renamed = |index: &usize| {
                let labels = new.naming_parts(*index).map(|label| unchanged.former(label));
                unchanged.former(*index).is_some_and(|was| !labels.eq(old.naming_parts(was).map(Some)))
            };
            let renamed: Vec<usize> = labelled.iter().copied().filter(is_renamed).collect();
            if renamed.is_empty() {
                break;
            }
            renamed.into_iter().for_each(|index| unchanged.leave_out(new, index));
        }

        // A field without a name is told by what stands beside it, and a label's text is left out where a name says it.
        let mut affected = Vec::new();
        for index in labelled {
            match unchanged.former(index) {
                None => affected.extend(new.naming_parts(index)),
                Some(_) if !new.is_field(index) || words::has_words(&new.shared_name(index)) => {}
                Some(was) => affected.extend((old.caption(was) != new.caption(index)).then_some(index)),
            }
        }
        let is_as_it_was = |was: usize| new.index_of(old.key(was)).and_then(|at| unchanged.former(at)).is_some();
        let gone = old.judged().filter(|was| old.may_be_named_from_outside(*was) && !is_as_it_was(*was));
        affected.extend(gone.flat_map(|was| old.naming_parts(was)).filter_map(|label| new.index_of(old.key(label))));
        affected.into_iter().for_each(|index| unchanged.leave_out(new, index));
        unchanged
    }

    /// An unchanged element's index in the earlier tree.
    pub fn former(&self, index: usize) -> Option<usize> {
        self.is_unchanged.get(index).filter(|is_unchanged| **is_unchanged)?;
        let run = self.copied[self.copied.partition_point(|run| run.to <= index) - 1];
        Some(run.from + (index - run.to))
    }

    fn leave_out(&mut self, new: &mut Tree, index: usize) {
        let mut next = Some(index);
        while let Some(at) = next.filter(|at| std::mem::take(&mut self.is_unchanged[*at])) {
            new.nodes[at].name.take();
            next = new.parent(at);
        }
    }
}

impl Tree {
    fn may_be_named_from_outside(&self, index: usize) -> bool {
        self.is_field(index) || !self.fact(index).labels.is_empty() || !self.fact(index).labelled_by.is_empty()
    }

    fn naming_parts(&self, index: usize) -> impl Iterator<Item = usize> {
        self.labels_of(index).chain(self.referred(index, &self.fact(index).labelled_by))
    }
}
