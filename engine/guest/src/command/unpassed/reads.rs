//! Tells from a program's files whether it reads a variable. A mere mention of the name is not enough.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::Regex;

/// How programs get at the environment: `os.environ.get`, `Sys.getenv`, `process.env`, `ENV.fetch`, `env::var`.
const ACCESS: &str = r"(?:environb?|ENVIRON|(?i:get_?env|lookupenv|get_?environment_?variable)|env::vars?(?:_os)?|(?:process|Deno|Bun|sys)\.env|ENV)(?:\.(?:get|fetch|setdefault|pop|getOrElse))?";
/// From there to the name's first letter: `["`, `(key='`, `{`, `.`, or Julia's `, "`.
const OPENING: &str = r#"(?:\s*[(\[{,]\s*(?:\w+\s*=\s*)?[bf]?["'`]|\{|\.)"#;
/// Data, in which any word may stand.
const DATA_ENDINGS: [&str; 9] =
    [".csv", ".tsv", ".json", ".jsonl", ".txt", ".md", ".toml", ".lock", ".parquet"];
const PROTOCOL_WORDS: [&str; 6] = ["iteration", "seed", "seed32", "inputs", "probe", "error"];

static NAMED: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r#"\b{ACCESS}{OPENING}(\w+)(["'`]?[\]}}]?\s*=[^=~])?"#)));
static TESTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"["'](\w+)["']\s+(?:not\s+)?in\s+(?:os\.environ|environ|process\.env)"#));
/// The name is computed, or the whole environment is handed to other code.
static COMPUTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r#"(?m)\b{ACCESS}(?:\s*[(\[]\s*(?:[\w$&]+\s*[^\w\s"'=]|f?["'`]\w*(?:\$?\{{|%|["'`]\s*[+.])|\))|\{{\$|\.(?:copy|items)\()|=\s*(?:os\.environ|os\.getenv|process\.env)(?:\.get)?\s*(?:[;,)]|$)|\((?:os\.environ|process\.env)\)|BaseSettings|envvar|\bas\s+\w*(?:env|ENV)\b"#
    ))
});
static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"["'`](\w+)(?:["'`%]|\$?\{)"#));
/// JavaScript's `const { RATE } = process.env`.
static UNPACKED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{([^{}]*)\}\s*=\s*process\.env"));
/// A setting that a library looks up under its name in capitals.
static FIELD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^[ \t]+(\w+)[ \t]*:"));
static EXPANDED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^|[^\w\])])\$\{?([A-Z][A-Z0-9_]*)\b(\s*=[^=])?"));
static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b([A-Z][A-Z0-9_]*)\s*(?:=[^=]|<-)"));
static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^[ \t]*(?:#[^d!]|//).*$"));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\w+)"));
/// A compiled program's strings end in a NUL.
static C_STRING: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b([A-Z][A-Z0-9_]+)\x00"));
static COMPILED_ACCESS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)getenv|get_environment_variable"));

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?-u){text}")).expect("the patterns are fixed, and tested")
}

/// The first group of each match.
fn found(pattern: &Regex, text: &[u8]) -> impl Iterator<Item = String> {
    pattern.captures_iter(text).map(|groups| String::from_utf8_lossy(&groups[1]).into_owned())
}

/// What one file shows.
#[derive(Debug, Default)]
pub(super) struct Source {
    /// It reads these.
    named: BTreeSet<String>,
    /// It reads variables whose names are elsewhere in the code.
    computes_names: bool,
    /// Its strings that could be such names, or their beginnings.
    quoted: BTreeSet<String>,
}

impl Source {
    pub(super) fn new(path: &str, bytes: &[u8]) -> Self {
        if DATA_ENDINGS.iter().any(|ending| path.ends_with(ending)) {
            Self::default()
        } else if !bytes.contains(&0) {
            Self::of_code(&COMMENT.replace_all(bytes, b""))
        } else if COMPILED_ACCESS.is_match(bytes) {
            Self { named: found(&C_STRING, bytes).collect(), ..Self::default() }
        } else {
            Self::default()
        }
    }

    fn of_code(code: &[u8]) -> Self {
        let reads = NAMED.captures_iter(code).filter(|groups| groups.get(2).is_none());
        let mut named: BTreeSet<_> =
            reads.map(|groups| String::from_utf8_lossy(&groups[1]).into_owned()).collect();
        named.extend(found(&TESTED, code));
        for names in found(&UNPACKED, code) {
            named.extend(found(&WORD, names.as_bytes()));
        }
        // `$RATE` is the environment's until the script gives it a value.
        let mut assigned = BTreeSet::new();
        for line in code.split(|&byte| byte == b'\n' || byte == b';') {
            let expanded = EXPANDED.captures_iter(line).filter(|groups| groups.get(2).is_none());
            let expanded = expanded.map(|groups| String::from_utf8_lossy(&groups[1]).into_owned());
            named.extend(expanded.filter(|name| !assigned.contains(name)));
            assigned.extend(found(&ASSIGNED, line));
        }

        let computes_names = COMPUTED.is_match(code);
        let mut quoted: BTreeSet<_> = found(&QUOTED, code).collect();
        let has =
            |word: &str| code.windows(word.len()).any(|window| window.eq_ignore_ascii_case(word.as_bytes()));
        if computes_names && has("upper") {
            quoted.extend(found(&QUOTED, code).map(|word| word.to_ascii_uppercase()));
        }
        if computes_names && has("BaseSettings") {
            quoted.extend(found(&FIELD, code).map(|word| word.to_ascii_uppercase()));
        }
        Self { named, computes_names, quoted }
    }
}

/// All of a program's files.
pub(super) struct Sources<'a> {
    files: Vec<Source>,
    /// The model's inputs and outputs, which any program quotes.
    own_words: BTreeSet<&'a str>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(files: Vec<Source>, own_words: BTreeSet<&'a str>) -> Self {
        Self { files, own_words }
    }

    pub(super) fn read(&self, name: &str) -> bool {
        if self.files.iter().any(|file| file.named.contains(name)) {
            return true;
        }
        let is_quoted = |word: &str| self.files.iter().any(|file| file.quoted.contains(word));
        let has_quoted_prefix = name.match_indices('_').any(|(at, _)| at > 0 && is_quoted(&name[..=at]));
        let is_own_word = self.own_words.contains(name) || PROTOCOL_WORDS.contains(&name);
        self.files.iter().any(|file| file.computes_names)
            && !is_own_word
            && (is_quoted(name) || has_quoted_prefix)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reads(code: &str, name: &str) -> bool {
        Sources::new(vec![Source::new("model", code.as_bytes())], BTreeSet::from(["y"])).read(name)
    }

    #[test]
    fn a_read_is_found_in_many_languages() {
        for code in [
            "n = int(os.environ['N_RUNS'])",
            "os.environ.get(\n    \"N_RUNS\", 1)",
            "if os.environ['N_RUNS'] == '1': pass",
            "from os import getenv\ngetenv(key='N_RUNS')",
            "fast = 'N_RUNS' in os.environ",
            "def setting(name): return os.environ.get(name)\nsetting('N_RUNS')",
            "e = os.environ\ne['N_RUNS']",
            "from os import environ as env\nenv['N_RUNS']",
            "os.getenv(f'N_{key}')",
            "os.environ['N_' + key]",
            "{key: os.getenv(key.upper()) for key in ['n_runs']}",
            "class Settings(BaseSettings):\n    n_runs: int = 1",
            "os.system('solve $N_RUNS')",
            "n <- Sys.getenv(\"N_RUNS\", unset = 1)",
            "const n = process.env.N_RUNS ?? 1",
            "const { DEPTH, N_RUNS = 1 } = process.env",
            "n = ENV.fetch('N_RUNS', 1)",
            "my $n = $ENV{N_RUNS} // 1;",
            "n = get(ENV, \"N_RUNS\", \"1\")",
            "String n = System.getenv(\"N_RUNS\");",
            "std::env::var(\"N_RUNS\")",
            "N_RUNS=${N_RUNS:-1}",
            "[ -z \"$N_RUNS\" ] && N_RUNS=1",
            "awk 'BEGIN { n = ENVIRON[\"N_RUNS\"] }'",
            "\x7fELF\0getenv\0\x01N_RUNS\0",
        ] {
            assert!(reads(code, "N_RUNS"), "{code}");
        }
    }

    #[test]
    fn a_mention_is_not_a_read() {
        for code in [
            "N_RUNS = 5\nprint('N_RUNS', N_RUNS)",
            "os.environ.get('DEPTH')\nrow['N_RUNS']",
            "os.environ.get('N_RUNS_MAX')",
            "# os.environ.get('N_RUNS')",
            "os.environ['N_RUNS'] = '2'",
            "N_RUNS=2\necho $N_RUNS",
            "const N_RUNS = 2; log(`${N_RUNS}`)",
            "my $N_RUNS = 2;\nprint $N_RUNS;",
            "n <- settings$N_RUNS",
            "\x7fELF\0N_RUNS\0",
        ] {
            assert!(!reads(code, "N_RUNS"), "{code}");
        }
        for word in ["y", "seed"] {
            assert!(!reads("os.getenv(name)\nprint({'y': request['seed']})", word));
        }
    }
}
