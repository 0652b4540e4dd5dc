use muster_engine::{Document, Intent, JobFile, MODELS, NoFiles};

use crate::support::{assert_contains, intent, read_job};

const TOML: &str = "iterations = 1_000\n[inputs]\nb = 0.1\na.normal = { mean = 1.0, std_dev = 1e-300 }\n[metrics]\ny = 'a + b'\n";

fn hash_of(bytes: &[u8]) -> String {
    JobFile::read(&Document::decode(bytes).unwrap(), MODELS, &mut NoFiles).unwrap().intent.hash().to_owned()
}

#[test]
fn every_spelling_of_an_intent_has_one_hash() {
    let json = r#"{"metrics": {"y": "a + b"}, "seed": 0, "goal": "Maximize", "model": {"kind": "FORMULA"}, "variants": {},
        "inputs": {"a": {"normal": {"std_dev": 0.1e-299, "mean": 1}}, "b": 1e-1}, "iterations": 1e3,
        "name": "no part of it", "schedule": {"priority": 5}}"#;
    let utf16 =
        |to_bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{TOML}").encode_utf16().flat_map(to_bytes).collect();
    let spellings: [Vec<u8>; 6] = [
        json.into(),
        format!("\u{feff}{json}").into(),
        format!("\u{feff}{}", TOML.replace('\n', "\r\n")).into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        read_job(TOML).unwrap().json().into(),
    ];
    let original = intent(TOML);
    spellings.iter().for_each(|spelling| assert_eq!(hash_of(spelling), original.hash()));
    assert_eq!(
        Intent::from_canonical(original.canonical().as_bytes(), MODELS).unwrap().hash(),
        original.hash()
    );
    assert_ne!(intent(&TOML.replace("0.1", "0.10000000000000002")).hash(), original.hash());
}

#[test]
fn bad_input_names_its_field_line_and_cause() {
    let normals = "iterations = 9\nmetrics.y = 'a'\n[inputs]\na.normal = { mean = 0, std_dev = 1 }\n\
                   b.normal = { mean = 0, std_dev = 1 }\nc.normal = { mean = 0, std_dev = 1 }\n";
    let deep_json = format!("{{\"a\":\n{}", "[".repeat(100_000));
    let cases: &[(&str, &str, usize, &str)] = &[
        (&TOML.replace("[metrics]", "[metrics"), "", 5, "not valid TOML"),
        (&TOML.replace("iterations", "iteration"), "iteration", 1, "did you mean `iterations`"),
        (&TOML.replace("std_dev", "stdev"), "inputs.a.normal.stdev", 4, "did you mean `std_dev`"),
        (&TOML.replace("normal", "Normal"), "inputs.a.Normal", 4, "did you mean `normal`"),
        (&TOML.replace("1e-300", "-1"), "inputs.a.normal.std_dev", 4, "must be 0 or more"),
        (&TOML.replace("1e-300", "nan"), "inputs.a.normal.std_dev", 4, "must be finite"),
        (&TOML.replace("mean = 1.0, ", ""), "inputs.a.normal", 4, "`mean` is missing"),
        (&TOML.replace("1_000", "0"), "iterations", 1, "a whole number from 1"),
        (&TOML.replace("1_000", "1e16"), "iterations", 1, "a whole number from 1"),
        (&TOML.replace("a + b", "a + bb"), "metrics.y", 6, "unknown name `bb`; did you mean `b`"),
        (&TOML.replace("'a + b'", "'z'\nz = 'y'"), "metrics.z", 7, "cycle: y → z → y"),
        (&TOML.replace("y =", "b ="), "metrics.b", 6, "already the name of an input"),
        (&TOML.replace("0.1", "0,1"), "", 3, "decimal point"),
        (&TOML.replace("'a + b'", "“a + b”"), "", 6, "curly quotes"),
        (&format!("{TOML}[variants.v]\ninputs.c = 1"), "variants.v.inputs.c", 8, "unknown input `c`"),
        (
            &format!("{TOML}[variants.v]\ninputs.a.normal.std_dev = -2"),
            "variants.v.inputs.a.normal.std_dev",
            8,
            "0 or more",
        ),
        (&format!("{TOML}[model]\nkind = 'formulas'"), "model.kind", 8, "did you mean `formula`"),
        (
            &format!("{normals}[correlations]\na = {{ b = 0.9, c = 0.9 }}\nb.c = -0.9"),
            "correlations",
            7,
            "positive semi-definite",
        ),
        (&format!("{normals}[correlations]\na.b = 1.1"), "correlations.a.b", 8, "from -1 to 1"),
        (&format!("{normals}[correlations]\na.b = 0.1\nb.a = 0.2"), "correlations.b.a", 9, "contradicts"),
        (&format!("a = {}1{}", "[".repeat(40), "]".repeat(40)), "a", 1, "nest 32 deep"),
        (&format!("```toml\n{TOML}```"), "", 1, "Markdown fence"),
        (&deep_json, "", 2, "nest 32 deep"),
        ("{\"iterations\": 1,\n\"iterations\": 2}", "", 2, "appears twice"),
        ("{\"iterations\": 1,\n}", "", 2, "not valid JSON"),
        ("{\"iterations\": 1,\n\"metrics\": {\n\"y\": \"nope\"}}", "metrics.y", 3, "unknown name"),
    ];
    for &(text, field, line, cause) in cases {
        let error = read_job(text).unwrap_err();
        assert_contains(error.message(), cause);
        assert_eq!(error.field().unwrap_or_default(), field, "{error}");
        assert_eq!(
            Document::decode(text.as_bytes()).unwrap().position(&error).unwrap().line,
            line,
            "{error}"
        );
    }
    assert_contains(&read_job(&" ".repeat(5 << 20)).unwrap_err().to_string(), "4 MiB");
}

#[test]
fn a_sweep_cannot_multiply_a_long_list_without_limit() {
    let file = format!(
        "iterations = 1\ninputs = {{ a = 1, b = 1 }}\nmetrics.y = 'a'\n[sweep.inputs]\n\
         a = [{{ choice.values = [{}] }}]\nb = {{ from = 0, to = 1, steps = 19999 }}",
        "1,".repeat(300)
    );
    assert_contains(&read_job(&file).map(drop).unwrap_err().to_string(), "would pass 64 MiB");
}
