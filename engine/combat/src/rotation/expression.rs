//! SimC's expression syntax. It also takes spaces, `/`, and a few functions.

use super::tree::{Binary, Expression, NODES_MAX, Test, Unary};

const NESTING_MAX: usize = 32;

/// With how tightly each binds. Longer spellings come before their beginnings.
const OPERATORS: [(&str, u8, Binary); 20] = [
    ("||", 1, Binary::Or),
    ("|", 1, Binary::Or),
    ("^", 2, Binary::Xor),
    ("&&", 3, Binary::And),
    ("&", 3, Binary::And),
    ("<?", 5, Binary::Max),
    (">?", 5, Binary::Min),
    ("<=", 4, Binary::Compare(Test::AtMost)),
    (">=", 4, Binary::Compare(Test::AtLeast)),
    ("!=", 4, Binary::Compare(Test::Unequal)),
    ("==", 4, Binary::Compare(Test::Equal)),
    ("=", 4, Binary::Compare(Test::Equal)),
    ("<", 4, Binary::Compare(Test::Less)),
    (">", 4, Binary::Compare(Test::Greater)),
    ("+", 6, Binary::Add),
    ("-", 6, Binary::Subtract),
    ("*", 7, Binary::Multiply),
    ("%%", 7, Binary::Remainder),
    ("%", 7, Binary::Divide),
    ("/", 7, Binary::Divide),
];

pub(super) fn parse(text: &str) -> Result<Expression, String> {
    let mut parser = Parser { rest: text, depth: 0, nodes: 0 };
    let expression = parser.chain(0)?;
    if parser.rest.trim().is_empty() { Ok(expression) } else { Err(parser.expected("an operator")) }
}

pub(super) fn operator(spelling: &str) -> Option<Binary> {
    OPERATORS.iter().find(|(known, ..)| *known == spelling).map(|&(.., operator)| operator)
}

pub(super) fn function(name: &str, arguments: Vec<Expression>) -> Result<Expression, String> {
    fn exactly<const N: usize>(name: &str, arguments: Vec<Expression>) -> Result<[Expression; N], String> {
        arguments
            .try_into()
            .map_err(|given: Vec<_>| format!("`{name}` takes {N}, but got {} values", given.len()))
    }
    let unary = match name {
        "if" => return Ok(Expression::If(Box::new(exactly(name, arguments)?))),
        "min" => return Ok(Expression::Binary(Binary::Min, Box::new(exactly(name, arguments)?))),
        "max" => return Ok(Expression::Binary(Binary::Max, Box::new(exactly(name, arguments)?))),
        "not" => Unary::Not,
        "abs" => Unary::Abs,
        "floor" => Unary::Floor,
        "ceil" => Unary::Ceil,
        _ => return Err(format!("`{name}` is none of the functions if, not, min, max, abs, floor and ceil")),
    };
    let [operand] = exactly(name, arguments)?;
    Ok(Expression::Unary(unary, Box::new(operand)))
}

pub(super) fn too_long() -> String {
    format!("an expression may have {NODES_MAX} names, numbers and operators at most")
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    nodes: usize,
}

impl Parser<'_> {
    /// Operands joined by operators that bind more tightly than `above`.
    fn chain(&mut self, above: u8) -> Result<Expression, String> {
        let mut left = self.operand()?;
        loop {
            self.rest = self.rest.trim_start();
            let found = OPERATORS.iter().find(|(spelling, ..)| self.rest.starts_with(spelling));
            let Some(&(spelling, tightness, operator)) = found.filter(|found| found.1 > above) else {
                return Ok(left);
            };
            self.rest = &self.rest[spelling.len()..];
            self.nodes += 1;
            left = Expression::binary(operator, left, self.chain(tightness)?);
        }
    }

    fn operand(&mut self) -> Result<Expression, String> {
        self.depth += 1;
        self.nodes += 1;
        if self.depth > NESTING_MAX {
            return Err(format!("an expression may nest {NESTING_MAX} deep at most"));
        }
        if self.nodes > NODES_MAX {
            return Err(too_long());
        }
        let prefixes = [('!', Unary::Not), ('-', Unary::Negate), ('@', Unary::Abs)];
        let operand = if let Some((_, unary)) = prefixes.into_iter().find(|&(symbol, _)| self.eat(symbol)) {
            Expression::Unary(unary, Box::new(self.operand()?))
        } else if self.eat('+') {
            self.operand()?
        } else if self.eat('(') {
            let inner = self.chain(0)?;
            self.close()?;
            inner
        } else {
            self.word()?
        };
        self.depth -= 1;
        Ok(operand)
    }

    fn word(&mut self) -> Result<Expression, String> {
        let end = self.rest.find(|c: char| !c.is_ascii_alphanumeric() && !"_.$".contains(c));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        if word.is_empty() {
            return Err(self.expected("a number, a name or `(`"));
        }
        self.rest = rest;
        if word.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return word.parse().map(Expression::Number).map_err(|_| format!("`{word}` is not a number"));
        }
        let name = word.to_ascii_lowercase();
        if !self.eat('(') {
            return Ok(Expression::Read(name));
        }
        let mut arguments = vec![self.chain(0)?];
        while self.eat(',') {
            arguments.push(self.chain(0)?);
        }
        self.close()?;
        function(&name, arguments)
    }

    fn close(&mut self) -> Result<(), String> {
        if self.eat(')') { Ok(()) } else { Err(self.expected("`)`")) }
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.chars().take(20).collect::<String>() {
            next if next.is_empty() => format!("expected {what}, but the expression ends"),
            next => format!("expected {what} at `{next}`"),
        }
    }
}
