//! SimC's action lists.

use std::collections::BTreeMap;

use muster_engine_core::InputError;

use super::expression::parse;
use super::tree::ChannelOptions;
use super::tree::{ACTIONS_MAX, Action, Expression, Kind, MAIN, Rotation};
use crate::simc::assignments;

const TARGETING_OPTIONS: [&str; 4] = ["cycle_targets", "max_cycle_targets", "target_if", "target"];
const POOL_SECS: f64 = 0.25;

impl Rotation {
    pub(crate) fn from_text(text: &str) -> Result<Self, InputError> {
        let mut lists = BTreeMap::<String, String>::new();
        let mut starts = BTreeMap::new();
        for assignment in assignments(text) {
            let assignment =
                assignment.map_err(|(span, message)| InputError::new(message).quoting(&text[span]))?;
            let name = match assignment.key.split_once('.') {
                Some(("actions", name)) => name,
                Some(("apl_variable", name)) => {
                    let start = Options([(name, &*assignment.value)].into()).number(name);
                    let start = start.map_err(|why| InputError::new(why).quoting(&text[assignment.span]))?;
                    starts.insert(name.to_ascii_lowercase(), start.unwrap_or_default());
                    continue;
                }
                None if assignment.key == "actions" => MAIN,
                _ => {
                    let message =
                        format!("expected `actions=…` or `actions.NAME=…`, found `{}`", assignment.key);
                    return Err(InputError::new(message).quoting(&text[assignment.span]));
                }
            };
            let list = lists.entry(name.to_ascii_lowercase()).or_default();
            if !assignment.appends {
                list.clear();
            }
            *list += &assignment.value;
        }

        let mut rotation = Self::default();
        let mut count = 0;
        for (name, list) in lists {
            let mut actions = Vec::new();
            for text in list.split('/').filter(|text| !text.is_empty()) {
                count += 1;
                if count > ACTIONS_MAX {
                    return Err(InputError::new(format!(
                        "a rotation may have {ACTIONS_MAX} actions at most"
                    )));
                }
                let blame = |message| super::bind::blame(&name, actions.len(), text, message);
                actions.push(action(text, &mut rotation.variables).map_err(blame)?);
            }
            rotation.lists.insert(name, actions);
        }
        for (name, start) in starts {
            let unknown = || InputError::new(format!("`apl_variable.{name}`: there is no such variable"));
            *rotation.variables.get_mut(&name).ok_or_else(unknown)? = Expression::Number(start);
        }
        Ok(rotation)
    }
}

fn action(text: &str, variables: &mut BTreeMap<String, Expression>) -> Result<Action, String> {
    let lowercase = text.to_ascii_lowercase();
    let mut parts = lowercase.split(',').filter(|part| !part.is_empty());
    let verb = parts.next().unwrap_or_default();
    let pairs = parts
        .map(|part| part.split_once('=').ok_or_else(|| format!("expected `option=value`, found `{part}`")));
    let mut options = Options(pairs.collect::<Result<_, _>>()?);

    let kind = match verb {
        "call_action_list" => Kind::Call(options.name()?),
        "run_action_list" => Kind::Run(options.name()?),
        "variable" | "cycling_variable" => variable(&mut options, variables)?,
        "wait" => Kind::Wait(options.expression("sec")?.unwrap_or(Expression::Number(1.0))),
        "pool_resource" if options.flag("for_next")? => Kind::PoolForNext,
        "pool_resource" => Kind::Wait(Expression::Number(options.number("wait")?.unwrap_or(POOL_SECS))),
        "use_item" | "use_items" => {
            options.0.retain(|&key, _| key == "if");
            Kind::UseItem
        }
        "cancel_action" => Kind::CancelCast,
        "cancel_buff" => Kind::CancelAura(options.name()?),
        spell => Kind::Cast(spell.to_owned()),
    };
    let mut action = Action::new(kind, text.to_owned());
    action.condition = options.expression("if")?;
    action.off_gcd = options.flag("use_off_gcd")?;
    action.while_casting = options.flag("use_while_casting")?;
    action.line_cooldown_secs = options.number("line_cd")?.unwrap_or(0.0);
    action.while_casting |= matches!(action.kind, Kind::CancelCast);
    action.channel = options.channel()?;
    if options.flag("moving")? {
        action.condition = Some(Expression::Number(0.0));
    }
    action.targeting = (verb == "cycling_variable").then(|| verb.to_owned());
    for (key, value) in options.0.into_iter().filter(|(key, value)| *key != "label" && *value != "0") {
        // `target_if` is a condition too, unless it only ranks the targets.
        let only_ranks = key != "target_if" || value.starts_with("min:") || value.starts_with("max:");
        if TARGETING_OPTIONS.contains(&key) && only_ranks {
            action.targeting = Some(key.to_owned());
        } else {
            action.unmodelled_options.push(key.to_owned());
        }
    }
    Ok(action)
}

fn variable(options: &mut Options<'_>, variables: &mut BTreeMap<String, Expression>) -> Result<Kind, String> {
    let name = options.name()?;
    let start = variables.entry(name.clone()).or_insert(Expression::Number(0.0));
    if let Some(default) = options.expression("default")? {
        *start = default;
    }
    let operation = options.0.remove("op").unwrap_or("set");
    let value = options.expression("value")?;
    if operation != "setif" {
        return Kind::update(&name, operation, value);
    }
    let parts = options.expression("condition")?.zip(value).zip(options.expression("value_else")?);
    let ((condition, value), otherwise) =
        parts.ok_or("`setif` needs `condition`, `value` and `value_else`")?;
    Ok(Kind::Set(name, Some(Expression::If(Box::new([condition, value, otherwise])))))
}

/// Those of an action's options that have not been read yet.
struct Options<'a>(BTreeMap<&'a str, &'a str>);

impl Options<'_> {
    fn name(&mut self) -> Result<String, String> {
        Ok(self.0.remove("name").ok_or("`name` is missing")?.to_owned())
    }

    fn channel(&mut self) -> Result<ChannelOptions, String> {
        let always = self.flag("interrupt")?.then_some(Expression::Number(1.0));
        Ok(ChannelOptions {
            cancel_if: self.expression("cancel_if")?,
            interrupt_if: always.or(self.expression("interrupt_if")?),
            early_chain_if: self.expression("early_chain_if")?,
            chains: self.flag("chain")?,
            interrupts_at_once: self.flag("interrupt_immediate")?,
            looks_everywhere: self.flag("interrupt_global")?,
        })
    }

    fn expression(&mut self, key: &str) -> Result<Option<Expression>, String> {
        self.0.remove(key).map(parse).transpose()
    }

    fn number(&mut self, key: &str) -> Result<Option<f64>, String> {
        let read = |text: &str| {
            let number = text.parse().ok().filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| format!("`{key}` takes a number, not `{text}`"))
        };
        self.0.remove(key).map(read).transpose()
    }

    fn flag(&mut self, key: &str) -> Result<bool, String> {
        Ok(self.number(key)?.is_some_and(|number| number != 0.0))
    }
}
