//! Rotations as a tree of tables, in JSON or TOML.

use muster_engine_core::{Field, InputError, Table};

use super::expression::{function, operator, parse, too_long};
use super::tree::ChannelOptions;
use super::tree::{ACTIONS_MAX, Action, Binary, Expression, Kind, MAIN, NODES_MAX, PRECOMBAT, Rotation};

const VERBS: [&str; 8] = ["cast", "call", "run", "set", "wait", "wait_until", "pool", "use_item"];
const OPTIONS: [&str; 8] =
    ["if", "op", "value", "off_gcd", "while_casting", "line_cooldown", "interrupt_if", "chain"];

impl Rotation {
    pub(super) fn from_json(field: Field<'_>) -> Result<Self, InputError> {
        let root = field.table(&["variables", "precombat", "actions", "lists"])?;
        let mut rotation = Self::default();
        for (name, start) in root.entries_of("variables")? {
            rotation.variables.insert(name.to_ascii_lowercase(), Expression::Number(start.number()?));
        }
        let fixed = [(MAIN, Some(root.require("actions")?)), (PRECOMBAT, root.get("precombat"))];
        let fixed = fixed.into_iter().filter_map(|(name, list)| Some((name, list?)));
        let mut count = 0;
        for (name, list) in fixed.chain(root.entries_of("lists")?) {
            let items = list.list()?;
            count += items.len().max(1);
            if count > ACTIONS_MAX {
                return Err(list.error(format!("a rotation may have {ACTIONS_MAX} actions at most")));
            }
            let actions = items.into_iter().map(action).collect::<Result<_, _>>()?;
            if rotation.lists.insert(name.to_ascii_lowercase(), actions).is_some() {
                return Err(list.error(format!("there is already a list called `{name}`")));
            }
        }
        Ok(rotation)
    }
}

fn action(field: Field<'_>) -> Result<Action, InputError> {
    let table = field.table(&[VERBS.as_slice(), &OPTIONS].concat())?;
    let verbs: Vec<_> = table.entries().filter(|(key, _)| VERBS.contains(key)).collect();
    let [(verb, object)] = verbs[..] else {
        return Err(field.error(format!("an action has exactly one of `{}`", VERBS.join("`, `"))));
    };
    let name = || object.text().map(str::to_ascii_lowercase);
    let kind = match verb {
        "cast" => Kind::Cast(name()?),
        "call" => Kind::Call(name()?),
        "run" => Kind::Run(name()?),
        "set" => {
            let operation = table.optional("op", Field::text)?.unwrap_or("set");
            Kind::update(&name()?, operation, table.optional("value", expression)?)
                .map_err(|why| field.error(why))?
        }
        "wait" => Kind::Wait(expression(object)?),
        "wait_until" => Kind::WaitUntil(expression(object)?),
        "pool" if object.flag()? => Kind::PoolForNext,
        "pool" => return Err(object.error("`pool` can only be true")),
        _ => name().map(|_| Kind::UseItem)?,
    };
    let flag = |key| Ok::<_, InputError>(table.optional(key, Field::flag)?.unwrap_or(false));
    Ok(Action {
        condition: table.optional("if", expression)?,
        off_gcd: flag("off_gcd")?,
        while_casting: flag("while_casting")?,
        line_cooldown_secs: table.optional("line_cooldown", Field::positive)?.unwrap_or(0.0),
        channel: ChannelOptions {
            cancel_if: table.optional("interrupt_if", expression)?,
            chains: flag("chain")?,
            ..ChannelOptions::default()
        },
        ..Action::new(kind, field.value().to_string())
    })
}

fn expression(field: Field<'_>) -> Result<Expression, InputError> {
    if let Ok(text) = field.text() {
        return parse(text).map_err(|why| field.error(why));
    }
    if let Ok(table) = field.open_table() {
        return node(field, table);
    }
    field.flag().map(f64::from).or_else(|_| field.number()).map(Expression::Number)
}

fn node(field: Field<'_>, table: Table<'_>) -> Result<Expression, InputError> {
    let entries: Vec<_> = table.entries().collect();
    let [(key, inner)] = entries[..] else {
        return Err(field.error(r#"expected a table of one key, such as {">": ["time", 5]}"#));
    };
    let chained = match key {
        "read" => return Ok(Expression::Read(inner.text()?.to_ascii_lowercase())),
        "var" => return Ok(Expression::Read(format!("variable.{}", inner.text()?.to_ascii_lowercase()))),
        "and" => Some(Binary::And),
        "or" => Some(Binary::Or),
        _ => operator(key),
    };
    let mut operands = Vec::new();
    let mut nodes = 0;
    for item in inner.list().unwrap_or_else(|_| vec![inner]) {
        operands.push(expression(item)?);
        nodes += 1 + operands[operands.len() - 1].count(&|_| true);
        if nodes > NODES_MAX {
            return Err(field.error(too_long()));
        }
    }
    match chained {
        None => function(key, operands).map_err(|why| field.error(why)),
        Some(Binary::Compare(_)) if operands.len() != 2 => {
            Err(inner.error(format!("`{key}` compares two values")))
        }
        Some(operator) => {
            let joined = operands.into_iter().reduce(|left, right| Expression::binary(operator, left, right));
            joined.ok_or_else(|| inner.error(format!("`{key}` needs a value")))
        }
    }
}
