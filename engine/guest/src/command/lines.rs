//! The lines that come back from a program.

use std::collections::BTreeMap;

use muster_engine_core::Outputs;
use serde_json::value::RawValue;

/// What a program's line says.
#[derive(Debug, PartialEq)]
pub(super) enum Answer {
    /// In the order of a block's outputs.
    Outputs(Vec<Output>),
    /// The iteration is invalid, for this reason.
    Error(String),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Output {
    /// NaN stands for one that is missing.
    Number(f64),
    Flag(bool),
}

impl Output {
    pub(super) fn value(self) -> f64 {
        match self {
            Self::Number(number) => number,
            Self::Flag(flag) => f64::from(flag),
        }
    }
}

/// An answer, or what is wrong with a line that is meant as one.
type Reading = Result<Answer, String>;

/// None for a stray print: any line that does not end in a JSON object with an output or an `error`.
pub(super) fn answer(line: &str, outputs: &Outputs, iteration: u64) -> Option<Reading> {
    const STARTS_MAX: usize = 8;
    let line = line.trim_end();
    let mut starts = line.match_indices('{').take(if line.ends_with('}') { STARTS_MAX } else { 0 });
    starts.find_map(|(start, _)| {
        let json = with_plain_words(&line[start..]);
        let object: BTreeMap<String, &RawValue> = serde_json::from_str(&json).ok()?;
        Some(read_object(&object, outputs, iteration))
    })?
}

fn read_object(object: &BTreeMap<String, &RawValue>, outputs: &Outputs, iteration: u64) -> Option<Reading> {
    let field = |name: &str| object.get(name).map(|raw| unboxed(raw));
    // R writes NULL as an empty object or list.
    let error = field("error").filter(|raw| !matches!(*raw, "null" | "{}" | "[]"));
    if error.is_none() && !outputs.names().any(|name| object.contains_key(name)) {
        return None;
    }
    let echo = field("iteration").filter(|_| !outputs.names().any(|name| name == "iteration"));
    if let Some(echo) = echo.filter(|echo| echo.parse() != Ok(iteration as f64)) {
        return Some(Err(format!("the answer is for iteration {echo:.20}")));
    }
    if let Some(error) = error {
        return Some(Ok(Answer::Error(serde_json::from_str(error).unwrap_or_else(|_| error.to_owned()))));
    }
    Some(read_outputs(object, outputs).map(Answer::Outputs))
}

fn read_outputs(object: &BTreeMap<String, &RawValue>, outputs: &Outputs) -> Result<Vec<Output>, String> {
    let field = |name: &str| object.get(name).ok_or_else(|| format!("the answer lacks the output `{name}`"));
    let mut values = Vec::with_capacity(outputs.columns());
    for name in &outputs.single {
        let raw = unboxed(field(name)?);
        let advice = if raw.starts_with('[') { "; a list belongs in the model's `series`" } else { "" };
        values.push(
            read_output(raw)
                .ok_or_else(|| format!("the output `{name}` is {raw:.40}, which is not a number{advice}"))?,
        );
    }
    for name in &outputs.series {
        let raw = field(name)?.get();
        let items: Vec<&RawValue> = serde_json::from_str(raw)
            .map_err(|_| format!("the series `{name}` is {raw:.40}, which is not a list"))?;
        if items.len() != outputs.steps {
            return Err(format!(
                "the series `{name}` has {} values, and the job has {} `steps`",
                items.len(),
                outputs.steps
            ));
        }
        for item in items.into_iter().map(unboxed) {
            values.push(
                read_output(item)
                    .ok_or_else(|| format!("the series `{name}` holds {item:.40}, which is not a number"))?,
            );
        }
    }
    Ok(values)
}

fn read_output(raw: &str) -> Option<Output> {
    match raw {
        "true" | "false" => Some(Output::Flag(raw == "true")),
        _ if raw == "null" || is_non_finite(raw.trim_matches('"')) => Some(Output::Number(f64::NAN)),
        _ => raw.parse().ok().map(Output::Number),
    }
}

/// R has no single values: it writes one as a list of one, and a matrix of one as a list of that.
fn unboxed(raw: &RawValue) -> &str {
    let inner = |raw| serde_json::from_str::<[&RawValue; 1]>(raw).map_or(raw, |[only]| only.get());
    if raw.get().starts_with('[') { inner(inner(raw.get())) } else { raw.get() }
}

/// Python writes `NaN` and `-Infinity`, C writes `-nan` and `inf`, and R writes `NA` and `Inf`.
fn is_non_finite(word: &str) -> bool {
    word == "NA" || word.ends_with(char::is_alphabetic) && word.parse::<f64>().is_ok()
}

/// Puts JSON's words in the place of those that other languages print bare.
fn with_plain_words(json: &str) -> String {
    let mut tidy = String::with_capacity(json.len());
    let mut rest = json;
    let mut is_in_string = false;
    while let Some(first) = rest.chars().next() {
        let word_length =
            rest.find(|c: char| !c.is_ascii_alphabetic() && c != '-' && c != '+').unwrap_or(rest.len());
        let length = match first {
            '\\' => rest.ceil_char_boundary(2),
            _ => word_length.max(first.len_utf8()),
        };
        let (token, after) = rest.split_at(length);
        is_in_string ^= first == '"';
        tidy.push_str(match token {
            _ if is_in_string => token,
            "TRUE" => "true",
            "FALSE" => "false",
            _ if is_non_finite(token) => "null",
            _ => token,
        });
        rest = after;
    }
    tidy
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Option<Reading> {
        answer(
            line,
            &Outputs { single: vec!["y".to_owned(), "inf".to_owned()], series: Vec::new(), steps: 0 },
            7,
        )
    }

    fn outputs(y: f64, inf: Output) -> Option<Reading> {
        Some(Ok(Answer::Outputs(vec![Output::Number(y), inf])))
    }

    #[test]
    fn answers_are_told_from_stray_prints() {
        for stray in ["", "y = 3", "{'y': 1}", r#"{"progress": 0.5}"#, r#"{"debug": {"y": 1, "inf": 2}}"#] {
            assert_eq!(read(stray), None, "{stray}");
        }
        assert_eq!(
            read("{\"inf\": true, \"y\": -1.5e-3, \"iteration\": 7, \"error\": null}\r"),
            outputs(-1.5e-3, Output::Flag(true))
        );
        assert_eq!(
            read(r#"step {1}...{"y": -1.5E-3, "inf": 1, "note": "\" NaN"}"#),
            outputs(-1.5e-3, Output::Number(1.0))
        );
        assert_eq!(read(r#"{"error": "no root"}"#), Some(Ok(Answer::Error("no root".into()))));
        for malformed in [r#"{"y": 1}"#, r#"{"y": "1", "inf": 1}"#, r#"{"y": 1, "inf": 1, "iteration": 8}"#] {
            assert!(matches!(read(malformed), Some(Err(_))), "{malformed}");
        }
    }

    #[test]
    fn a_list_of_one_is_its_value_and_no_other_list_is() {
        for line in [
            r#"{"y":[0.75],"inf":[false],"iteration":[7],"error":{}}"#,
            r#"{"y": [[ 0.75 ]], "inf": FALSE, "error": [null]}"#,
        ] {
            assert_eq!(read(line), outputs(0.75, Output::Flag(false)), "{line}");
        }
        assert_eq!(read(r#"{"error":["NA in TRUE"]}"#), Some(Ok(Answer::Error("NA in TRUE".into()))));
        for malformed in ["[1, 2]", "[]", "{}", r#"["many"]"#] {
            assert!(
                matches!(read(&format!(r#"{{"y": {malformed}, "inf": 1}}"#)), Some(Err(_))),
                "{malformed}"
            );
        }
    }

    #[test]
    fn every_spelling_of_a_non_finite_number_is_one() {
        let bare = ["NaN", "-nan", "Infinity", "-Infinity", "inf", "null", "1e999", "NA", "[NA]", "[null]"];
        let quoted = [r#""NA""#, r#"["NA"]"#, r#""NaN""#, r#"["Inf"]"#, r#""-Inf""#];
        for spelling in bare.into_iter().chain(quoted) {
            let Some(Ok(Answer::Outputs(values))) = read(&format!(r#"{{"y": {spelling}, "inf": 1}}"#)) else {
                panic!("{spelling}")
            };
            assert!(!values[0].value().is_finite());
        }
    }
}
