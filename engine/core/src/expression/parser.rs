//! A recursive-descent parser that checks types and emits operations as it goes.

use std::ops::Range;

use super::arguments::{Call, require};
use super::assembler::{Named, Origin, Term};
use super::calls;
use super::functions::{AND, COMPARISONS, NEGATE, NOT, OR, POWER, PRODUCTS, SQUARE, SUMS};
use super::lexer::{Token, Tokens};
use super::scope::Scope;
use super::{Mistake, Type, text_code};
use crate::document::suggestion;

/// Keeps the parser's recursion small enough for any thread's stack.
const NESTING_MAX: usize = 64;

struct Parser<'a, 'names> {
    scope: &'a mut Scope<'names>,
    /// The remaining ones, last one first.
    tokens: Tokens<'a>,
    depth: usize,
}

type Parsed = Result<Term, Mistake>;

pub(super) fn parse<'a>(scope: &'a mut Scope<'_>, mut tokens: Tokens<'a>) -> Parsed {
    tokens.reverse();
    let mut parser = Parser { scope, tokens, depth: 0 };
    let term = parser.expression()?;
    if parser.peek() == Token::End { Ok(term) } else { Err(parser.unexpected("an operator")) }
}

impl<'a> Parser<'a, '_> {
    fn expression(&mut self) -> Parsed {
        self.chain(&[("or", OR)], Type::Flag, |this| this.chain(&[("and", AND)], Type::Flag, Self::negation))
    }

    fn negation(&mut self) -> Parsed {
        let Some(keyword) = self.eat("not") else { return self.comparison() };
        let operand = self.nested(Self::negation)?;
        let span = keyword.start..operand.span.end;
        self.emit(("not", NOT), &[operand], Type::Flag, span)
    }

    fn comparison(&mut self) -> Parsed {
        let left = self.sum()?;
        let Some(operator) = self.eat_operator(&COMPARISONS) else { return Ok(left) };
        let right = self.sum()?;
        let span = left.span.start..right.span.end;
        if self.eat_operator(&COMPARISONS).is_some() {
            return Err(Mistake::new("comparisons do not chain; write `a < b and b < c`", &span));
        }
        let of_texts =
            left.kind == Type::Text && right.kind == Type::Text && matches!(operator.0, "==" | "!=");
        if !of_texts {
            return Ok(Term { kind: Type::Flag, ..self.emit(operator, &[left, right], Type::Number, span)? });
        }
        self.check_label(&left, &right)?;
        self.check_label(&right, &left)?;
        // Texts have no distance, and so no edge.
        self.scope.assembler.emit(("", operator.1), &[left, right], Type::Flag, span)
    }

    /// A misspelt label would be false for ever.
    fn check_label(&self, input: &Term, literal: &Term) -> Result<(), Mistake> {
        let (Origin::Input(input), Origin::Text(text)) = (&input.origin, &literal.origin) else {
            return Ok(());
        };
        let Some(labels) = self.scope.labels.get(input).filter(|labels| !labels.contains(text)) else {
            return Ok(());
        };
        let hint = suggestion(text, labels.iter().map(String::as_str));
        Err(Mistake::new(format!("the choice has no value `{text}`{hint}"), &literal.span))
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
        self.emit(("-", NEGATE), &[operand], Type::Number, span)
    }

    fn power(&mut self) -> Parsed {
        let base = self.atom()?;
        if self.eat("^").is_none() {
            return Ok(base);
        }
        let exponent = self.nested(Self::signed)?;
        let span = base.span.start..exponent.span.end;
        if exponent.origin == Origin::Number(2.0) {
            self.emit(("^2", SQUARE), &[base], Type::Number, span)
        } else {
            self.emit(("^", POWER), &[base, exponent], Type::Number, span)
        }
    }

    fn atom(&mut self) -> Parsed {
        let token = self.peek();
        if matches!(token, Token::End | Token::Symbol(_))
            && !matches!(token, Token::Symbol("(" | "true" | "false"))
        {
            return Err(self.unexpected("a number, a name or `(`"));
        }
        let span = self.advance();
        match token {
            Token::Number(number) => Ok(Term { span, ..self.scope.assembler.number(number) }),
            Token::Text(text) => {
                let code = self.scope.assembler.number(text_code(text));
                Ok(Term { kind: Type::Text, origin: Origin::Text(text.to_owned()), span, ..code })
            }
            Token::Name(name) if self.eat("(").is_some() => self.call(name, span),
            Token::Name(name) => self.scope.read(name, span),
            Token::Symbol("(") => {
                let inner = self.nested(Self::expression)?;
                Ok(Term { span: span.start..self.close()?, ..inner })
            }
            _ => {
                let flag = self.scope.assembler.number(f64::from(token == Token::Symbol("true")));
                Ok(Term { kind: Type::Flag, span, ..flag })
            }
        }
    }

    fn call(&mut self, name: &str, name_span: Range<usize>) -> Parsed {
        let function = calls::find(self.scope, name).map_err(|message| Mistake::new(message, &name_span))?;
        let mut operands = vec![self.nested(Self::expression)?];
        while self.eat(",").is_some() {
            // Folding as it goes keeps a long list from holding a column for each.
            if let Some(pairwise) = function.pairwise().filter(|_| operands.len() == 2) {
                operands = vec![self.emit(pairwise, &operands, Type::Number, name_span.clone())?];
            }
            operands.push(self.nested(Self::expression)?);
        }
        let span = name_span.start..self.close()?;
        function.emit(self.scope, Call { name, operands, span })
    }

    /// Operands joined by operators of one precedence, from left to right.
    fn chain(&mut self, operators: &[Named], kind: Type, operand: fn(&mut Self) -> Parsed) -> Parsed {
        let mut left = operand(self)?;
        while let Some(operator) = self.eat_operator(operators) {
            let right = operand(self)?;
            let span = left.span.start..right.span.end;
            left = self.emit(operator, &[left, right], kind, span)?;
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

    /// For an operator that takes and gives values of one kind.
    fn emit(&mut self, operator: Named, terms: &[Term], kind: Type, span: Range<usize>) -> Parsed {
        terms.iter().try_for_each(|term| require(kind, term))?;
        self.scope.assembler.emit(operator, terms, kind, span)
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
            Token::Name(text) | Token::Symbol(text) | Token::Text(text) => format!("`{text}`"),
            Token::End => "the end".to_owned(),
        };
        Mistake::new(format!("expected {expected}, found {found}"), &self.advance())
    }
}
