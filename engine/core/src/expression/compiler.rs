//! A recursive-descent parser that checks types and emits operations as it goes.

use std::collections::BTreeMap;
use std::ops::Range;

use super::functions::{
    AND, COMPARISONS, CONSTANTS, FUNCTIONS, Kernel, MAX, MIN, NEGATE, NOT, OR, POWER, PRODUCTS, SQUARE, SUMS,
    edge_of,
};
use super::lexer::{Token, Tokens};
use super::program::Operation;
use super::{Mistake, Program, Type};
use crate::document::suggestion;

/// Keeps the parser's recursion small enough for any thread's stack.
const NESTING_MAX: usize = 64;

/// A column that holds a part of an expression.
#[derive(Debug, Clone)]
struct Term {
    column: usize,
    kind: Type,
    /// Nothing else reads the column, so it can be reused.
    is_scratch: bool,
    span: Range<usize>,
}

#[derive(Default)]
pub(super) struct Compiler<'a> {
    pub(super) program: Program,
    pub(super) names: BTreeMap<&'a str, (usize, Type)>,
    /// The names, in the order that they got their values.
    pub(super) order: Vec<&'a str>,
    constants: BTreeMap<u64, usize>,
    free_columns: Vec<usize>,
    /// The current expression's remaining tokens, last one first.
    tokens: Tokens<'a>,
    depth: usize,
}

/// A line of the tables of operators and functions.
type Named = (&'static str, Kernel);
type Parsed = Result<Term, Mistake>;

impl<'a> Compiler<'a> {
    /// Gives the next column to a value that comes from outside the metrics.
    pub(super) fn declare(&mut self, name: &'a str, kind: Type) {
        let column = self.new_column();
        self.names.insert(name, (column, kind));
        self.order.push(name);
    }

    pub(super) fn define(&mut self, name: &'a str, tokens: Tokens<'a>) -> Result<(), Mistake> {
        self.tokens = tokens.into_iter().rev().collect();
        let term = self.expression()?;
        if self.peek() != Token::End {
            return Err(self.unexpected("an operator"));
        }
        self.names.insert(name, (term.column, term.kind));
        self.order.push(name);
        Ok(())
    }

    fn expression(&mut self) -> Parsed {
        self.chain(&[("or", OR)], Type::Flag, |this| this.chain(&[("and", AND)], Type::Flag, Self::negation))
    }

    fn negation(&mut self) -> Parsed {
        let Some(keyword) = self.eat("not") else { return self.comparison() };
        let operand = self.nested(Self::negation)?;
        require(Type::Flag, &operand)?;
        let span = keyword.start..operand.span.end;
        Ok(self.emit(("not", NOT), &[operand], Type::Flag, span))
    }

    fn comparison(&mut self) -> Parsed {
        let left = self.sum()?;
        let Some(operator) = self.eat_operator(&COMPARISONS) else { return Ok(left) };
        let right = self.sum()?;
        let span = left.span.start..right.span.end;
        if self.eat_operator(&COMPARISONS).is_some() {
            return Err(Mistake::new("comparisons do not chain; write `a < b and b < c`", &span));
        }
        Ok(self.emit(operator, &[left, right], Type::Flag, span))
    }

    fn sum(&mut self) -> Parsed {
        self.chain(&SUMS, Type::Number, |this| this.chain(&PRODUCTS, Type::Number, Self::signed))
    }

    fn signed(&mut self) -> Parsed {
        if self.eat("+").is_some() {
            return self.nested(Self::signed);
        }
        let Some(minus) = self.eat("-") else { return self.power() };
        let operand = self.nested(Self::signed)?;
        let span = minus.start..operand.span.end;
        Ok(self.emit(("-", NEGATE), &[operand], Type::Number, span))
    }

    fn power(&mut self) -> Parsed {
        let base = self.atom()?;
        if self.eat("^").is_none() {
            return Ok(base);
        }
        let exponent = self.nested(Self::signed)?;
        let span = base.span.start..exponent.span.end;
        Ok(if self.constants.get(&2f64.to_bits()) == Some(&exponent.column) {
            self.emit(("^2", SQUARE), &[base], Type::Number, span)
        } else {
            self.emit(("^", POWER), &[base, exponent], Type::Number, span)
        })
    }

    fn atom(&mut self) -> Parsed {
        let token = self.peek();
        if !matches!(token, Token::Number(_) | Token::Name(_) | Token::Symbol("(" | "true" | "false")) {
            return Err(self.unexpected("a number, a name or `(`"));
        }
        let span = self.advance();
        match token {
            Token::Number(number) => Ok(self.constant(number, Type::Number, span)),
            Token::Name(name) if self.eat("(").is_some() => self.call(name, span),
            Token::Name(name) => self.lookup(name, span),
            Token::Symbol("(") => {
                let inner = self.nested(Self::expression)?;
                Ok(Term { span: span.start..self.close()?, ..inner })
            }
            _ => Ok(self.constant(f64::from(token == Token::Symbol("true")), Type::Flag, span)),
        }
    }

    fn lookup(&mut self, name: &str, span: Range<usize>) -> Parsed {
        if let Some(&(column, kind)) = self.names.get(name) {
            return Ok(Term { column, kind, is_scratch: false, span });
        }
        match CONSTANTS.iter().find(|(known, _)| *known == name) {
            Some(&(_, value)) => Ok(self.constant(value, Type::Number, span)),
            None => {
                let hint = suggestion(name, self.names.keys().copied());
                Err(Mistake::new(format!("unknown name `{name}`{hint}"), &span))
            }
        }
    }

    fn call(&mut self, name: &str, name_span: Range<usize>) -> Parsed {
        let Some(&(name, kernel)) = FUNCTIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))
        else {
            let hint = match name {
                "log" => "; write `ln` or `log10`".to_owned(),
                _ => suggestion(name, FUNCTIONS.iter().map(|(known, _)| *known)),
            };
            return Err(Mistake::new(format!("unknown function `{name}`{hint}"), &name_span));
        };
        let takes_any_number = matches!(name, "min" | "max" | "hypot");
        let mut operands = vec![self.nested(Self::expression)?];
        while self.eat(",").is_some() {
            if takes_any_number && operands.len() == 2 {
                operands = vec![self.emit((name, kernel), &operands, Type::Number, name_span.clone())];
            }
            operands.push(self.nested(Self::expression)?);
        }
        let span = name_span.start..self.close()?;
        let wanted = if name == "clamp" { 3 } else { kernel.operands() };
        if operands.len() != wanted {
            let given = operands.len();
            return Err(Mistake::new(format!("`{name}` takes {wanted} argument(s), but has {given}"), &span));
        }
        // Two operations, since it has two edges.
        if let ("clamp", [value, low, high]) = (name, operands.as_slice()) {
            let raised = self.emit(("max", MAX), &[value.clone(), low.clone()], Type::Number, span.clone());
            return Ok(self.emit(("min", MIN), &[raised, high.clone()], Type::Number, span));
        }
        self.program.calls_invalid |= name == "invalid";
        let mut kind = if name == "invalid" { Type::Flag } else { Type::Number };
        if let ("if", [test, yes, no]) = (name, operands.as_slice()) {
            require(Type::Flag, test)?;
            kind = if yes.kind == no.kind { yes.kind } else { Type::Number };
        }
        Ok(self.emit((name, kernel), &operands, kind, span))
    }

    /// Operands joined by operators of one precedence, from left to right.
    fn chain(&mut self, operators: &[Named], kind: Type, operand: fn(&mut Self) -> Parsed) -> Parsed {
        let mut left = operand(self)?;
        while let Some(operator) = self.eat_operator(operators) {
            let right = operand(self)?;
            require(kind, &left)?;
            require(kind, &right)?;
            let span = left.span.start..right.span.end;
            left = self.emit(operator, &[left, right], kind, span);
        }
        Ok(left)
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth == NESTING_MAX {
            return Err(Mistake::new(
                format!("expressions may nest {NESTING_MAX} deep at most"),
                &self.advance(),
            ));
        }
        self.depth += 1;
        let term = parse(self);
        self.depth -= 1;
        term
    }

    fn emit(&mut self, (name, kernel): Named, terms: &[Term], kind: Type, span: Range<usize>) -> Term {
        // The target is taken before the operands are freed, so it is never one of them.
        let target = self.free_columns.pop().unwrap_or_else(|| self.new_column());
        self.free_columns.extend(terms.iter().filter(|term| term.is_scratch).map(|term| term.column));
        let operands = std::array::from_fn(|index| terms.get(index).map_or(0, |term| term.column));
        self.program.operations.push(Operation { kernel, edge: edge_of(name), operands, target });
        Term { column: target, kind, is_scratch: true, span }
    }

    fn constant(&mut self, value: f64, kind: Type, span: Range<usize>) -> Term {
        let column = self.constants.get(&value.to_bits()).copied().unwrap_or_else(|| {
            let column = self.new_column();
            self.constants.insert(value.to_bits(), column);
            self.program.constants.push((column, value));
            column
        });
        Term { column, kind, is_scratch: false, span }
    }

    fn new_column(&mut self) -> usize {
        self.program.columns += 1;
        self.program.columns - 1
    }

    fn peek(&self) -> Token<'a> {
        self.tokens.last().map_or(Token::End, |(token, _)| *token)
    }

    fn advance(&mut self) -> Range<usize> {
        self.tokens.pop().map(|(_, span)| span).unwrap_or_default()
    }

    fn eat(&mut self, symbol: &str) -> Option<Range<usize>> {
        (self.peek() == Token::Symbol(symbol)).then(|| self.advance())
    }

    fn eat_operator(&mut self, operators: &[Named]) -> Option<Named> {
        operators.iter().copied().find(|(symbol, _)| self.eat(symbol).is_some())
    }

    /// Where the closing bracket ends.
    fn close(&mut self) -> Result<usize, Mistake> {
        self.eat(")").map(|span| span.end).ok_or_else(|| self.unexpected("`)`"))
    }

    fn unexpected(&mut self, expected: &str) -> Mistake {
        let found = match self.peek() {
            Token::Number(number) => format!("`{number}`"),
            Token::Name(text) | Token::Symbol(text) => format!("`{text}`"),
            Token::End => "the end".to_owned(),
        };
        Mistake::new(format!("expected {expected}, found {found}"), &self.advance())
    }
}

/// A flag counts as a number, but a number is never taken for a flag.
fn require(kind: Type, term: &Term) -> Result<(), Mistake> {
    if kind == Type::Flag && term.kind == Type::Number {
        return Err(Mistake::new(
            "expected true or false, found a number; compare it, as in `x > 0`",
            &term.span,
        ));
    }
    Ok(())
}
