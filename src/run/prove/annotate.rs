//! Joins what a process has traced to the leaks that it reported.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use crate::evidence::Evidence;
use crate::model::event::{Leak, Leaks};
use crate::model::proof::{Birth, Callee, Move, Proof, Traced};
use crate::model::{Address, Frame, Symbol, Way};
use crate::names::qualified_name;
use crate::run::tracer::Trace;
use crate::run::tracer::wire::{Block, Function, Mark, Module, outside, side, size_bit};
use crate::triage::Triage;

pub(super) fn annotate(report: &mut Leaks, trace: &Trace, triage: &Triage<'_>) {
    let mut evidence = triage.machine.inquiry(&triage.rules.entries.conventions);
    let callees: Arc<[_]> =
        trace.functions.iter().map(|it| trace.callee(it, &mut evidence)).collect();
    let gone = trace.modules.iter().filter(|(module, _)| module.is_unloaded == 1);
    let unloaded: Arc<[_]> = gone.map(|(_, path)| path.clone()).collect();
    let mut records = Vec::from_iter(report.records.iter().flat_map(|record| trace.split(record)));
    let addresses = |record: &Leak| Vec::from_iter(record.objects.iter().map(|it| it.address.0));
    let homes = records
        .iter()
        .enumerate()
        .flat_map(|(at, it)| addresses(it).into_iter().map(move |it| (it, at)));
    let holds = trace.holds(&homes.collect(), records.len());
    let unseen = trace.unseen(&records);

    for (record, holds) in records.iter_mut().zip(holds) {
        let blocks = addresses(record).into_iter().map(|it| Some(&trace.blocks.get(&it)?.0));
        let blocks: Vec<_> = blocks.collect::<Option<_>>().unwrap_or_default();
        let Some(first) = blocks.first() else { continue };
        let callee =
            |function: u64| (function as usize).checked_sub(1).filter(|&at| at < callees.len());
        let birth = match first.born_in {
            outside::LOADER => Birth::Loader,
            outside::THREAD => Birth::Thread,
            function => callee(function).map_or(Birth::Program, Birth::Call),
        };
        let moves = blocks.iter().flat_map(|block| marks(block));
        let moves = moves.map(|it| Move {
            way: it.way,
            callee: callee(it.function.into()),
            position: it.position.into(),
        });
        let is_unseen = record.frames.iter().any(|it| unseen.contains(&it.symbol.module));
        let traced = Traced {
            birth,
            born_at: matches!(birth, Birth::Call(_)).then(|| trace.site(first.born_at)),
            has_freed_twin: callee(first.born_in)
                .is_some_and(|at| has_twin(&trace.functions[at], first)),
            moves: moves.collect(),
            handed_at: blocks
                .iter()
                .find(|it| it.handed_at != 0)
                .map(|it| trace.site(it.handed_at)),
            holds,
            callees: Arc::clone(&callees),
            unloaded: Arc::clone(&unloaded),
            gap: (trace.end.gaps > 0)
                .then_some("some calls or blocks could not be noted")
                .or(is_unseen
                    .then_some("your code also calls this library in a way that is not seen")),
        };
        record.proof = Some(Proof::Traced(traced).into());
    }
    report.records = records;
}

/// A call that leaves blocks of many sizes to be freed later has one like any by chance.
fn has_twin(maker: &Function, block: &Block) -> bool {
    const FEW: u32 = 4;
    maker.freed_sizes & size_bit(block.size) != 0 && maker.freed_sizes.count_ones() <= FEW
}

fn marks(block: &Block) -> impl Iterator<Item = Mark> + use<> {
    block.marks.into_iter().filter_map(Mark::of)
}

impl Trace {
    fn module_at(&self, address: u64) -> Option<&(Module, String)> {
        self.modules.iter().rev().find(|(module, _)| module.whole.contains(address))
    }

    /// `printed`, with the module that `address` lies in.
    fn locate(&self, address: u64, printed: &Symbol) -> Symbol {
        let Some((module, path)) = self.module_at(address) else { return printed.clone() };
        Symbol {
            module: Some(path.clone()),
            offset: Some(Address(address - module.base)),
            ..printed.clone()
        }
    }

    /// The call that returns to `address`, as a stack shows it.
    fn site(&self, address: u64) -> Arc<Symbol> {
        self.locate(address.saturating_sub(1), &Symbol::default()).into()
    }

    fn callee(&self, function: &Function, evidence: &mut dyn Evidence) -> Callee {
        let mut symbol = self.locate(function.address, &Symbol::default());
        let is_callback =
            self.module_at(function.address).is_some_and(|(it, _)| it.side == side::PROJECT);
        let exported = || {
            let (library, site) =
                (evidence.binary(&symbol)?, evidence.binary(&self.site(function.site)));
            let is_imported =
                |name: &&str| site.as_ref().is_some_and(|it| it.surface().imports.contains(*name));
            library.surface().names_at(symbol.offset?.0).max_by_key(is_imported).map(str::to_owned)
        };
        // Most that are bound are never called.
        if function.calls > 0 {
            let described =
                |calls: Vec<Symbol>| calls.last()?.function.as_deref().map(qualified_name);
            symbol.function = exported().or_else(|| evidence.calls_at(&symbol).and_then(described));
        }
        let arguments = function.passes_table;
        Callee {
            function: symbol.into(),
            is_callback,
            site: self.site(function.site),
            calls: function.calls,
            always_returned: function.returns == function.calls,
            gives_block: function.gives_block != 0,
            steady_result: (function.varies == 0).then_some(function.result as i32),
            takes_table: (arguments != 0).then(|| arguments.trailing_zeros() as usize),
        }
    }

    /// One record for each call that allocated some of the blocks, which a cut stack does not tell
    /// apart. Their frames name their modules, and are without the tracer's own.
    fn split(&self, record: &Leak) -> Vec<Leak> {
        let own = record
            .frames
            .iter()
            .filter(|it| it.address.is_none_or(|it| !self.end.own_code.contains(it.0)));
        let locate = |it: &Frame| Frame {
            symbol: self.locate(it.address.map_or(0, |it| it.0), &it.symbol).into(),
            ..*it
        };
        let empty = Leak {
            frames: own.map(locate).collect(),
            bytes: 0,
            blocks: 0,
            objects: Vec::new(),
            ..record.clone()
        };
        let mut parts = BTreeMap::new();
        for object in &record.objects {
            let call =
                self.blocks.get(&object.address.0).map(|(block, _)| (block.born_in, block.born_at));
            let part = parts.entry(call).or_insert_with(|| empty.clone());
            (part.bytes, part.blocks) = (part.bytes + object.size, part.blocks + 1);
            part.objects.push(*object);
        }
        if record.objects.len() as u64 != record.blocks {
            vec![Leak { objects: Vec::new(), ..record.clone() }]
        } else {
            parts.into_values().collect()
        }
    }

    /// For each of `count` records, those that share its fate. `homes` has the record of each block.
    fn holds(&self, homes: &HashMap<u64, usize>, count: usize) -> Vec<BTreeSet<usize>> {
        let mut holds = vec![BTreeSet::new(); count];
        for (address, (holder, pointees)) in &self.blocks {
            for (held, (block, _)) in pointees.iter().filter_map(|it| self.blocks.get_key_value(it))
            {
                let Some((&from, &to)) = homes.get(address).zip(homes.get(held)) else { continue };
                holds[from].insert(to);
                // The call that makes an object may also make the node by which its library lists it.
                let is_handed =
                    marks(block).any(|it| matches!(it.way, Way::Returned | Way::Stored));
                if is_handed && block.born_at != 0 && holder.born_at == block.born_at {
                    holds[to].insert(from);
                }
            }
        }
        holds
    }

    /// The libraries that allocated one of the `records` while the program was in no traced call.
    fn unseen(&self, records: &[Leak]) -> Vec<Option<String>> {
        let is_programs = |record: &&Leak| {
            let block = record.objects.first().and_then(|it| self.blocks.get(&it.address.0));
            block.is_some_and(|(block, _)| block.born_in == outside::PROGRAM)
        };
        let callers = records
            .iter()
            .filter(is_programs)
            .filter_map(|it| self.module_at(it.frames.get(1)?.address?.0));
        callers
            .filter(|(module, _)| module.side == side::LIBRARY)
            .map(|(_, path)| Some(path.clone()))
            .collect()
    }
}
