//! The lines that go to a program, and those that come back.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::value::RawValue;

/// What a program's line says.
#[derive(Debug, PartialEq)]
pub(super) enum Answer {
    /// In the order of the outputs. NaN stands for anything that is not finite.
    Outputs(Vec<f64>),
    /// The iteration is invalid, for this reason.
    Error(String),
    /// It is meant as an answer, and is wrong in this way.
    Malformed(String),
}

/// Whole numbers go without a point, so that Python takes them for integers.
pub(super) fn request<'a>(
    iteration: u64,
    seed: u64,
    inputs: impl Iterator<Item = (&'a String, f64)>,
    line: &mut String,
) {
    // Names hold only letters, digits, `_` and `.`, so they need no escaping.
    let _ = write!(line, "{{\"iteration\": {iteration}, \"seed\": {seed}, \"inputs\": {{");
    for (position, (name, value)) in inputs.enumerate() {
        let comma = if position > 0 { ", " } else { "" };
        let _ = match value.abs() {
            0.0 | 1e-5..9e15 => write!(line, "{comma}\"{name}\": {value}"),
            _ => write!(line, "{comma}\"{name}\": {value:e}"),
        };
    }
    line.push_str("}}\n");
}

/// None for a stray print: any line that does not end in a JSON object with an output or an `error`.
pub(super) fn answer(line: &str, outputs: &[String], iteration: u64) -> Option<Answer> {
    const STARTS_MAX: usize = 8;
    let line = line.trim_end();
    let mut starts = line.match_indices('{').take(if line.ends_with('}') { STARTS_MAX } else { 0 });
    starts.find_map(|(start, _)| {
        let json = with_nulls_for_non_finite(&line[start..]);
        let object: BTreeMap<String, &RawValue> = serde_json::from_str(&json).ok()?;
        Some(read_object(&object, outputs, iteration))
    })?
}

fn read_object(object: &BTreeMap<String, &RawValue>, outputs: &[String], iteration: u64) -> Option<Answer> {
    let error = object.get("error").map(|raw| raw.get()).filter(|&raw| raw != "null");
    if error.is_none() && !outputs.iter().any(|name| object.contains_key(name)) {
        return None;
    }
    let echo = object.get("iteration").filter(|_| !outputs.iter().any(|name| name == "iteration"));
    if let Some(echo) = echo.filter(|echo| echo.get().parse() != Ok(iteration as f64)) {
        return Some(Answer::Malformed(format!("the answer is for iteration {:.20}", echo.get())));
    }
    if let Some(error) = error {
        return Some(Answer::Error(serde_json::from_str(error).unwrap_or_else(|_| error.to_owned())));
    }
    let value = |name: &String| match object.get(name).map(|raw| raw.get()) {
        None => Err(format!("the answer lacks the output `{name}`")),
        Some("null") => Ok(f64::NAN),
        Some(flag @ ("true" | "false")) => Ok(f64::from(flag == "true")),
        Some(raw) => {
            raw.parse().map_err(|_| format!("the output `{name}` is {raw:.40}, which is not a number"))
        }
    };
    Some(outputs.iter().map(value).collect::<Result<_, _>>().map_or_else(Answer::Malformed, Answer::Outputs))
}

/// JSON has no NaN, but Python writes `NaN` and `-Infinity`, and C writes `-nan` and `inf`.
fn with_nulls_for_non_finite(json: &str) -> String {
    let (mut tidy, mut rest, mut is_in_string) = (String::with_capacity(json.len()), json, false);
    while let Some(first) = rest.chars().next() {
        let word_length =
            rest.find(|c: char| !c.is_ascii_alphabetic() && c != '-' && c != '+').unwrap_or(rest.len());
        let length = match first {
            '\\' => rest.ceil_char_boundary(2),
            _ => word_length.max(first.len_utf8()),
        };
        let (token, after) = rest.split_at(length);
        is_in_string ^= first == '"';
        let is_non_finite = !is_in_string && word_length > 0 && token.parse::<f64>().is_ok();
        tidy.push_str(if is_non_finite { "null" } else { token });
        rest = after;
    }
    tidy
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Option<Answer> {
        answer(line, &["y".to_owned(), "inf".to_owned()], 7)
    }

    #[test]
    fn answers_are_told_from_stray_prints() {
        for stray in ["", "y = 3", "{'y': 1}", r#"{"progress": 0.5}"#, r#"{"debug": {"y": 1, "inf": 2}}"#] {
            assert_eq!(read(stray), None, "{stray}");
        }
        let expected = Some(Answer::Outputs(vec![-1.5e-3, 1.0]));
        assert_eq!(read("{\"inf\": true, \"y\": -1.5e-3, \"iteration\": 7, \"error\": null}\r"), expected);
        assert_eq!(read(r#"step {1}...{"y": -1.5E-3, "inf": 1, "note": "\" NaN"}"#), expected);
        assert_eq!(read(r#"{"error": "no root"}"#), Some(Answer::Error("no root".into())));
        for malformed in [r#"{"y": 1}"#, r#"{"y": "1", "inf": 1}"#, r#"{"y": 1, "inf": 1, "iteration": 8}"#] {
            assert!(matches!(read(malformed), Some(Answer::Malformed(_))), "{malformed}");
        }
    }

    #[test]
    fn every_spelling_of_a_non_finite_number_is_one() {
        for spelling in ["NaN", "-nan", "Infinity", "-Infinity", "inf", "null", "1e999"] {
            let Some(Answer::Outputs(values)) = read(&format!(r#"{{"y": {spelling}, "inf": 1}}"#)) else {
                panic!("{spelling}")
            };
            assert!(!values[0].is_finite());
        }
    }

    #[test]
    fn inputs_arrive_with_their_exact_values() {
        let (names, mut line) = (["a", "b", "c"].map(str::to_owned), String::new());
        request(7, 9, names.iter().zip([10.0, 0.1, -1.25e300]), &mut line);
        assert_eq!(
            line,
            "{\"iteration\": 7, \"seed\": 9, \"inputs\": {\"a\": 10, \"b\": 0.1, \"c\": -1.25e300}}\n"
        );
    }
}
