//! Sorts the code of a function into a tree of inlined calls and of the scopes of variables.
//!
//! Each local variable has a scope of its own, inside those of the variables declared before it.

use cortado_ir::{Function, Local, Module, Origin, Position};
use rustc_hash::FxHashMap;

use crate::lines::Span;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// The body of this function, inlined at this bare position.
    Call(Origin, Position),
    Variable(Local),
    /// One of several copies of some code. gdb sets a breakpoint on a line only once in each scope.
    Copy(u32),
}

pub(crate) struct Scope {
    pub(crate) kind: Kind,
    /// An earlier scope, unless it is directly in the function.
    pub(crate) parent: Option<usize>,
    /// The first has the entry, which is where a debugger breaks.
    pub(crate) ranges: Vec<(u32, u32)>,
    /// The first offset in it at which to stop.
    pub(crate) entry: Option<u32>,
}

#[derive(Default)]
struct Tree {
    scopes: Vec<Scope>,
    children: FxHashMap<(Option<usize>, Kind), usize>,
    first_of_kind: FxHashMap<Kind, usize>,
}

pub(crate) fn find(module: &Module, function: &Function, spans: &[Span]) -> Vec<Scope> {
    // Code with no snapshot has lost its variables, but is still part of a call that other code has found a place for.
    let (whole, displaced): (Vec<&Span>, _) =
        spans.iter().partition(|span| function.positions[span.position].snapshot.is_some());
    let mut tree = Tree::default();
    for span in whole.into_iter().chain::<Vec<_>>(displaced) {
        let mut scope = tree.innermost(module, function, span.position);
        while let Some(index) = scope {
            let Scope { ranges, entry, parent, .. } = &mut tree.scopes[index];
            ranges.push((span.start, span.end));
            *entry = entry.or(span.is_stop.then_some(span.start));
            scope = *parent;
        }
    }
    for Scope { ranges, entry, .. } in &mut tree.scopes {
        ranges.sort_unstable();
        ranges.dedup_by(|next, last| (last.1 == next.0).then(|| last.1 = next.1).is_some());
        let before_entry = ranges.partition_point(|&(_, end)| entry.is_some_and(|entry| end <= entry));
        ranges.rotate_left(before_entry);
    }
    tree.scopes
}

impl Tree {
    fn innermost(&mut self, module: &Module, function: &Function, position: Position) -> Option<usize> {
        let data = function.positions[position];
        let (origin, inlined_at) = (data.origin, data.inlined_at.map(|call| function.positions.bare(call)));
        let mut scope = data.inlined_at.zip(inlined_at).map(|(call, bare)| {
            let kind = Kind::Call(origin, bare);
            self.first_of_kind.get(&kind).copied().filter(|_| data.snapshot.is_none()).unwrap_or_else(|| {
                let caller = self.innermost(module, function, call);
                self.child(caller, kind)
            })
        });
        if let Some(declared) = module.declarations.functions.get(&origin) {
            let locals = declared.parameters..declared.locals.len() as u32;
            for index in function.bindings.at(&data).map(|binding| binding.local).filter(|index| locals.contains(index))
            {
                scope = Some(self.child(scope, Kind::Variable(Local { origin, inlined_at, index })));
            }
        }
        if data.copy == 0 { scope } else { Some(self.child(scope, Kind::Copy(data.copy))) }
    }

    fn child(&mut self, parent: Option<usize>, kind: Kind) -> usize {
        *self.children.entry((parent, kind)).or_insert_with(|| {
            self.first_of_kind.entry(kind).or_insert(self.scopes.len());
            self.scopes.push(Scope { kind, parent, ranges: Vec::new(), entry: None });
            self.scopes.len() - 1
        })
    }
}
