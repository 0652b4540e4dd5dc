//! A rotation as it was written, before any name is looked up.

use std::collections::BTreeMap;

use muster_engine_core::{Field, InputError};

pub(super) const MAIN: &str = "default";
pub(super) const PRECOMBAT: &str = "precombat";
pub(super) const ACTIONS_MAX: usize = 2000;
/// Keeps every walk over an expression within any thread's stack.
pub(super) const NODES_MAX: usize = 500;

#[derive(Debug, Default)]
pub(crate) struct Rotation {
    /// With their starting values, which must be settled before the pull.
    pub(super) variables: BTreeMap<String, Expression>,
    pub(super) lists: BTreeMap<String, Vec<Action>>,
}

#[derive(Debug)]
pub(super) struct Action {
    pub(super) kind: Kind,
    pub(super) condition: Option<Expression>,
    pub(super) off_gcd: bool,
    pub(super) while_casting: bool,
    pub(super) line_cooldown_secs: f64,
    pub(super) channel: ChannelOptions,
    /// An option that picks among targets, which matters only if there are several.
    pub(super) targeting: Option<String>,
    pub(super) unmodelled_options: Vec<String>,
    pub(super) text: String,
}

#[derive(Debug)]
pub(super) enum Kind {
    Cast(String),
    Call(String),
    Run(String),
    /// Without a value, the variable goes back to its starting one.
    Set(String, Option<Expression>),
    Wait(Expression),
    WaitUntil(Expression),
    /// Waits while only its cost holds the next action back.
    PoolForNext,
    UseItem,
    CancelCast,
    CancelAura(String),
}

#[derive(Debug, Clone)]
pub(super) enum Expression {
    Number(f64),
    Read(String),
    Unary(Unary, Box<Self>),
    Binary(Binary, Box<[Self; 2]>),
    If(Box<[Self; 3]>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Negate,
    Not,
    Abs,
    Floor,
    Ceil,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
    And,
    Or,
    Xor,
    Compare(Test),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Test {
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
}

impl Rotation {
    pub(crate) fn read(field: Field<'_>) -> Result<Self, InputError> {
        match field.text() {
            Ok(text) => Self::from_text(text).map_err(|error| error.under(&["model", "rotation"])),
            Err(_) => Self::from_json(field),
        }
    }
}

impl Action {
    pub(super) fn new(kind: Kind, text: String) -> Self {
        Self {
            kind,
            condition: None,
            off_gcd: false,
            while_casting: false,
            line_cooldown_secs: 0.0,
            channel: ChannelOptions::default(),
            targeting: None,
            unmodelled_options: Vec::new(),
            text,
        }
    }

    /// Whether it reads the variable for any purpose but to update it.
    pub(super) fn depends_on(&self, variable: &str) -> bool {
        let value = match &self.kind {
            Kind::Set(own, _) if own == variable => return false,
            Kind::Set(_, value) => value.as_ref(),
            Kind::Wait(value) | Kind::WaitUntil(value) => Some(value),
            _ => None,
        };
        let is_it = |part: &Expression| matches!(part, Expression::Read(name) if name.strip_prefix("variable.") == Some(variable));
        [value, self.condition.as_ref()]
            .into_iter()
            .flatten()
            .chain(self.channel.conditions())
            .any(|whole| whole.count(&is_it) > 0)
    }
}

impl Kind {
    /// `operation` is one of a variable's, such as `add`.
    pub(super) fn update(variable: &str, operation: &str, value: Option<Expression>) -> Result<Self, String> {
        let own = || Expression::Read(format!("variable.{variable}"));
        let value = || value.ok_or_else(|| format!("`{operation}` needs a `value`"));
        let binary = match operation {
            "reset" => return Ok(Self::Set(variable.to_owned(), None)),
            "set" => return Ok(Self::Set(variable.to_owned(), Some(value()?))),
            "floor" | "ceil" => {
                let unary = if operation == "floor" { Unary::Floor } else { Unary::Ceil };
                return Ok(Self::Set(variable.to_owned(), Some(Expression::Unary(unary, Box::new(own())))));
            }
            "add" => Binary::Add,
            "sub" => Binary::Subtract,
            "mul" => Binary::Multiply,
            "div" => Binary::Divide,
            "mod" => Binary::Remainder,
            "min" => Binary::Min,
            "max" => Binary::Max,
            _ => {
                return Err(format!(
                    "`{operation}` is none of set, reset, add, sub, mul, div, mod, min, max, floor and ceil"
                ));
            }
        };
        Ok(Self::Set(variable.to_owned(), Some(Expression::binary(binary, own(), value()?))))
    }
}

impl Expression {
    pub(super) fn binary(operator: Binary, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new([left, right]))
    }

    /// Of itself and all its parts.
    pub(super) fn count(&self, counts: &impl Fn(&Self) -> bool) -> usize {
        let parts = match self {
            Self::Number(_) | Self::Read(_) => &[],
            Self::Unary(_, operand) => std::slice::from_ref(&**operand),
            Self::Binary(_, operands) => &operands[..],
            Self::If(operands) => &operands[..],
        };
        usize::from(counts(self)) + parts.iter().map(|part| part.count(counts)).sum::<usize>()
    }
}

/// As written. Each condition is asked after a tick.
#[derive(Debug, Default)]
pub(super) struct ChannelOptions {
    pub(super) cancel_if: Option<Expression>,
    /// Cancels only for another action, which must come earlier in the list.
    pub(super) interrupt_if: Option<Expression>,
    pub(super) early_chain_if: Option<Expression>,
    pub(super) chains: bool,
    /// It waits neither for the global cooldown nor for the player to see the channel end.
    pub(super) interrupts_at_once: bool,
    /// Any list may hold the other action.
    pub(super) looks_everywhere: bool,
}
