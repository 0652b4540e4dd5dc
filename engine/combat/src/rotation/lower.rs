//! From bound lines to bytecode: the one path to both back ends. Called lists are written out in place.

use super::bind::{Bound, Line, Operation};
use super::bytecode::{NOTHING, Op, Program, Skip};
use super::term::Term;
use super::tree::{Binary, Test, Unary};
use crate::state::{Word, word};

const OPS_MAX: usize = 50_000;
const RIVAL_OPS_MAX: usize = 4 * OPS_MAX;

/// When a decision is made, which settles the lines that it may choose.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Free,
    OnGcd,
    Casting,
}

impl Mode {
    pub(crate) const ALL: [Self; 3] = [Self::Free, Self::OnGcd, Self::Casting];

    pub(crate) fn allows(self, line: &Line) -> bool {
        match (self, &line.operation) {
            (Self::Free, _) | (_, Operation::Call(_) | Operation::Run(_)) => true,
            (Self::OnGcd, _) => line.off_gcd,
            (Self::Casting, _) => line.while_casting,
        }
    }
}

/// How a rotation's lines are gone through.
#[derive(Clone, Copy)]
struct Scan {
    mode: Mode,
    is_traced: bool,
    /// The line of a running channel. Its list ends there, and what is chosen is not yet taken up.
    rivals_of: Option<u32>,
}

impl Bound {
    /// Scans `lines` from the top.
    pub(crate) fn lower(&self, lines: &[u32], mode: Mode, is_traced: bool) -> Result<Program, String> {
        self.scan(lines, Scan { mode, is_traced, rivals_of: None })
    }

    fn scan(&self, lines: &[u32], scan: Scan) -> Result<Program, String> {
        let mut writer = Writer::default();
        writer.list(self, lines, scan)?;
        Ok(writer.finish())
    }

    /// Gives each line with options for its channel the lines that could take its place.
    pub(super) fn find_rivals(&mut self) -> Result<(), String> {
        let mut written = 0;
        for list in 0..self.lists.len() {
            for number in self.lists[list].clone() {
                let Some(own) = &self.lines[number as usize].channelling else { continue };
                let lines = if own.looks_everywhere { &self.main } else { &self.lists[list] };
                let rivals =
                    self.scan(lines, Scan { mode: Mode::Free, is_traced: false, rivals_of: Some(number) })?;
                written += rivals.0.len();
                if written > RIVAL_OPS_MAX {
                    return Err(format!(
                        "the lines before those that chain or interrupt come to over {RIVAL_OPS_MAX} operations"
                    ));
                }
                if let Some(own) = &mut self.lines[number as usize].channelling {
                    own.rivals = rivals;
                }
            }
        }
        Ok(())
    }
}

impl Term {
    pub(crate) fn lower(&self) -> Result<Program, String> {
        let mut writer = Writer::default();
        writer.value(self, 0)?;
        Ok(writer.finish())
    }
}

/// Until the end, jumps name a label, which is a position in `labels`.
#[derive(Default)]
struct Writer {
    ops: Vec<Op>,
    labels: Vec<u32>,
}

impl Writer {
    fn list(&mut self, bound: &Bound, lines: &[u32], scan: Scan) -> Result<(), String> {
        let lines = lines.iter().take_while(|&&number| Some(number) != scan.rivals_of);
        for &number in lines.filter(|&&number| scan.mode.allows(&bound.lines[number as usize])) {
            let line = &bound.lines[number as usize];
            let skipped = self.label();
            let note = |skip| scan.is_traced.then_some(Op::Note { line: number, skip });
            for (skip, test) in &line.tests {
                self.ops.extend(note(*skip));
                self.jump_if(test, false, skipped, 0)?;
            }
            self.ops.extend(note(Skip::None));
            if let Some((word, until)) = line.cooldown.as_ref().filter(|_| scan.rivals_of.is_none()) {
                self.store(*word, until)?;
            }
            match &line.operation {
                Operation::Cast(_) | Operation::CancelCast | Operation::CancelAura(_) => {
                    self.ops.push(Op::Return { line: number })
                }
                Operation::Set(word, value) => self.store(*word, value)?,
                Operation::Call(list) => self.list(bound, &bound.lists[*list], scan)?,
                Operation::Run(list) => {
                    self.list(bound, &bound.lists[*list], scan)?;
                    self.ops.push(Op::Return { line: NOTHING });
                }
                Operation::Wait(secs) => {
                    self.store(word!(player.wait_secs), secs)?;
                    self.ops.push(Op::Return { line: number });
                }
            }
            self.place(skipped);
            if self.ops.len().max(self.labels.len()) > OPS_MAX {
                return Err(format!(
                    "with its lists written out, the rotation has over {OPS_MAX} operations"
                ));
            }
        }
        Ok(())
    }

    fn store(&mut self, word: Word, term: &Term) -> Result<(), String> {
        self.value(term, 0)?;
        self.ops.push(Op::Store { at: 0, word });
        Ok(())
    }

    fn value(&mut self, term: &Term, at: u8) -> Result<(), String> {
        let op = match term {
            Term::Fixed(value) => Op::Fixed { at, bits: value.to_bits() },
            Term::Load(word) => Op::Load { at, word: *word },
            Term::Unary(operator, operand) => {
                self.value(operand, at).map(|()| Op::Unary { at, operator: *operator })?
            }
            Term::Binary(operator, operands) => {
                self.pair(operands, at).map(|()| Op::Binary { at, operator: *operator })?
            }
            Term::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                let second = self.label();
                let end = self.label();
                self.jump_if(condition, false, second, at)?;
                self.value(then, at)?;
                self.ops.push(Op::Jump { to: end });
                self.place(second);
                self.value(otherwise, at)?;
                self.place(end);
                return Ok(());
            }
        };
        self.ops.push(op);
        Ok(())
    }

    fn pair(&mut self, [left, right]: &[Term; 2], at: u8) -> Result<(), String> {
        self.value(left, at)?;
        self.value(right, at.checked_add(1).ok_or("an expression nests too deeply")?)
    }

    /// Works out no more of a condition than it takes to know.
    fn jump_if(&mut self, term: &Term, wanted: bool, to: u32, at: u8) -> Result<(), String> {
        match term {
            Term::Fixed(value) => self.ops.extend(((*value != 0.0) == wanted).then_some(Op::Jump { to })),
            Term::Unary(Unary::Not, operand) => self.jump_if(operand, !wanted, to, at)?,
            Term::Binary(operator @ (Binary::And | Binary::Or), operands) => {
                let decisive = *operator == Binary::Or;
                let past = self.label();
                self.jump_if(&operands[0], decisive, if decisive == wanted { to } else { past }, at)?;
                self.jump_if(&operands[1], wanted, to, at)?;
                self.place(past);
            }
            Term::Binary(Binary::Compare(Test::Unequal), operands) if operands[1].fixed() == Some(0.0) => {
                self.jump_if(&operands[0], wanted, to, at)?;
            }
            Term::Binary(Binary::Compare(test), operands) => {
                self.pair(operands, at)?;
                self.ops.push(Op::Compare { at, test: *test, wanted, to });
            }
            _ => {
                self.value(term, at)?;
                self.ops.push(Op::Branch { at, wanted, to });
            }
        }
        Ok(())
    }

    fn label(&mut self) -> u32 {
        self.labels.push(0);
        self.labels.len() as u32 - 1
    }

    fn place(&mut self, label: u32) {
        self.labels[label as usize] = self.ops.len() as u32;
    }

    fn finish(mut self) -> Program {
        for op in &mut self.ops {
            if let Op::Branch { to, .. } | Op::Compare { to, .. } | Op::Jump { to } = op {
                *to = self.labels[*to as usize];
            }
        }
        Program(self.ops)
    }
}
