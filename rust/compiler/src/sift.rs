//! Sifts Godot's messages: out go those that only follow from another file's error, and those that come of what the
//! shadow copy lacks. Every other one stays as Godot worded it.

use std::collections::BTreeSet;

use gdlore_project::{FileId, Location};
use gdlore_syntax::gdscript::{Token, TokenKind, tokenize};
use gdlore_syntax::resource::escaped_offset;
use gdlore_syntax::{BOM, LineIndex};
use rustc_hash::FxHashSet;

use crate::cache::Verdicts;
use crate::outline::{Reference, depth_change, reference};
use crate::plan::{Language, Plan, Unit};
use crate::{Diagnostic, Verdict};

pub(crate) fn verdict(plan: &Plan, units: &[&Unit], wanted_files: &FxHashSet<FileId>, verdicts: &Verdicts) -> Verdict {
    let judged = || units.iter().filter_map(|&unit| Some((unit, verdicts.get(&unit.key)?.as_slice())));
    let broken: FxHashSet<_> =
        judged().filter(|(unit, all)| breaks_users(plan, unit, all)).map(|(unit, _)| unit.file_id).collect();
    let sieve = Sieve { plan, shaken: plan.graph.reaching(broken.iter().copied(), |_| true), broken };

    let (mut diagnostics, mut blocked) = (BTreeSet::new(), BTreeSet::new());
    let wanted = |unit: &Unit| wanted_files.contains(&unit.file_id);
    let bases = plan.with_bases(wanted_files);
    for (unit, all) in judged().filter(|(_, all)| !all.is_empty()) {
        let (kept, is_blocked) = sieve.sift(unit, all);
        blocked.extend((is_blocked && wanted(unit)).then_some(&unit.file));
        // A file that was not asked for has its say only if it keeps one that was from loading.
        let is_cause = bases.contains(&unit.file_id) || sieve.broken.contains(&unit.file_id);
        let told = kept.into_iter().filter(|diagnostic| wanted(unit) || (is_cause && diagnostic.is_error()));
        diagnostics.extend(told.map(|diagnostic| place(plan, unit, diagnostic)));
    }

    let found: BTreeSet<_> = units.iter().filter(|unit| wanted(unit)).map(|unit| &unit.file).collect();
    let waiting = units.iter().filter(|unit| wanted(unit) && !verdicts.contains_key(&unit.key)).map(|unit| &unit.file);
    let unchecked: BTreeSet<_> = waiting.chain(blocked.iter().copied()).collect();
    Verdict {
        diagnostics: diagnostics.into_iter().collect(),
        files_found: found.len(),
        files_checked: found.len() - unchecked.len(),
        blocked: blocked.into_iter().cloned().collect(),
        ..Verdict::default()
    }
}

/// Whether a script has an error of its own in the part that other scripts see.
fn breaks_users(plan: &Plan, unit: &Unit, diagnostics: &[Diagnostic]) -> bool {
    let mut errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).peekable();
    let Some(outline) = plan.outlines.get(&unit.file_id).filter(|_| !unit.is_tool_probe && errors.peek().is_some())
    else {
        return false;
    };
    let lines = LineIndex::new(plan.project.file(unit.file_id).text());
    let bodies: Vec<_> =
        outline.bodies.iter().map(|body| lines.position(body.start).line..=lines.position(body.end).line).collect();
    let follows = |line| diagnostics.iter().any(|other| other.line == line && other.is_follow_on());
    errors.any(|error| {
        !follows(error.line) && (outline.is_damaged || !bodies.iter().any(|body| body.contains(&error.line)))
    })
}

/// The file and the line of a message, where Godot's line is one of an include or of an embedded text.
fn place(plan: &Plan, unit: &Unit, diagnostic: &Diagnostic) -> (String, Diagnostic) {
    let mut diagnostic = diagnostic.clone();
    if let Some(include) = diagnostic.include.take() {
        return (include, diagnostic);
    }
    if let Some(literal) = unit.literal {
        let text = plan.project.file(unit.file_id).text();
        let start = LineIndex::new(&unit.text).line_span(diagnostic.line).unwrap_or_default().start;
        let offset = literal.start + 1 + escaped_offset(&literal.of(text)[1..], start as usize) as u32;
        diagnostic.line = LineIndex::new(text).position(offset).line;
    }
    (unit.file.clone(), diagnostic)
}

struct Sieve<'p> {
    plan: &'p Plan<'p>,
    broken: FxHashSet<FileId>,
    /// The broken scripts, and those whose outlines lead to one.
    shaken: FxHashSet<FileId>,
}

impl Sieve<'_> {
    /// The messages to keep, and whether Godot was kept from judging all of the unit.
    fn sift<'d>(&self, unit: &Unit, all: &'d [Diagnostic]) -> (Vec<&'d Diagnostic>, bool) {
        if unit.is_tool_probe {
            return (
                all.iter().filter(|diagnostic| diagnostic.message.contains("has the \"@tool\" annotation")).collect(),
                false,
            );
        }
        let project = self.plan.project;
        let uses_broken = unit.uses.iter().any(|used| self.shaken.contains(used));
        let is_caused_elsewhere = |diagnostic: &Diagnostic| {
            (diagnostic.is_follow_on() && uses_broken)
                || (self.plan.may_lack_classes && diagnostic.missing_global().is_some())
                || diagnostic.missing_path().is_some_and(|path| project.locate(&unit.file, path) == Location::Unknown)
        };
        let (foreign, mut kept): (Vec<_>, Vec<_>) = all.iter().partition(|diagnostic| is_caused_elsewhere(diagnostic));
        if unit.language == Language::GdScript && kept.iter().any(|diagnostic| diagnostic.is_about_types()) {
            let vague = self.vague_lines(unit, &foreign.iter().map(|diagnostic| diagnostic.line).collect());
            kept.retain(|diagnostic| !(diagnostic.is_about_types() && vague.contains(&diagnostic.line)));
        }
        (kept, !foreign.is_empty())
    }

    /// The lines of the statements that work with a value whose real type Godot could not learn.
    fn vague_lines(&self, unit: &Unit, failed_lines: &FxHashSet<u32>) -> FxHashSet<u32> {
        let mut names = FxHashSet::default();
        for &used in unit.uses.iter().filter(|&&used| used != unit.file_id) {
            if let Some(outline) = self.plan.outlines.get(&used) {
                self.spread(used, &outline.text, &FxHashSet::default(), &mut names);
            }
        }
        self.spread(unit.file_id, &unit.text, failed_lines, &mut names)
    }

    /// Adds to `names` whatever a text declares from something vague, and gives the lines that use something vague.
    fn spread<'t>(
        &self,
        id: FileId,
        text: &'t str,
        failed_lines: &FxHashSet<u32>,
        names: &mut FxHashSet<&'t str>,
    ) -> FxHashSet<u32> {
        if failed_lines.is_empty()
            && self.broken.is_empty()
            && self.plan.vague_names.is_empty()
            && self.plan.vague_files.is_empty()
        {
            return FxHashSet::default();
        }
        let text = text.trim_start_matches(BOM);
        let (tokens, index) = (tokenize(text), LineIndex::new(text));
        let is_vague_file =
            |used: &FileId| *used != id && (self.plan.vague_files.contains(used) || self.broken.contains(used));
        let mut vague = FxHashSet::default();
        // A member can be used above its declaration.
        for _ in 0..2 {
            for statement in statements(&tokens) {
                let lines = index.position(statement[0].span.start).line
                    ..=index.position(statement[statement.len() - 1].span.end).line;
                let is_vague_name = |name| names.contains(name) || self.plan.vague_names.contains(name);
                let leads_to_vague = |reference: Reference| self.plan.resolve(id, reference).iter().any(is_vague_file);
                let is_vague = lines.clone().any(|line| failed_lines.contains(&line))
                    || statement
                        .iter()
                        .any(|token| token.kind == TokenKind::Identifier && is_vague_name(token.span.of(text)))
                    || (0..statement.len()).filter_map(|at| reference(text, statement, at)).any(leads_to_vague);
                if is_vague {
                    vague.extend(lines);
                    let declared = statement
                        .windows(2)
                        .find(|pair| matches!(pair[0].kind, TokenKind::Var | TokenKind::Const | TokenKind::For));
                    names.extend(declared.map(|pair| pair[1].span.of(text)));
                }
            }
        }
        vague
    }
}

/// Splits at each line end outside brackets.
fn statements(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut depth = 0;
    tokens.chunk_by(move |last, next| {
        depth += depth_change(last.kind);
        depth > 0 || !next.starts_line
    })
}
