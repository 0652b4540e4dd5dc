//! Checks the built-in manifests, and gives their spells, auras and hooks names in Rust.

#[expect(dead_code, reason = "only the names are needed here")]
#[path = "src/manifest/schema.rs"]
mod schema;

#[path = "src/manifest/references.rs"]
mod references;

use std::fmt::Write;
use std::{env, fs};

use schema::Manifest;

/// Each spec, and the manifests that it adds to.
const SPECS: [(&str, &[&str]); 4] = [
    ("arcane_mage", &["common", "consumables", "mage"]),
    ("fire_mage", &["common", "consumables", "mage"]),
    ("frost_mage", &["common", "consumables", "mage"]),
    ("retribution_paladin", &["common", "consumables"]),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=specs");
    let include =
        |file: String| format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/specs/{file}"))"#);
    let mut code = String::new();
    let mut sources = String::new();
    for (spec, bases) in SPECS {
        let mut manifest = Manifest::default();
        let mut texts = String::new();
        for part in bases.iter().chain([&spec]) {
            let path = format!("specs/{part}.toml");
            let text = fs::read_to_string(&path)?;
            manifest.extend(toml::from_str(&text).unwrap_or_else(|error| panic!("{path}: {error}")));
            write!(texts, "{},", include(format!("{part}.toml")))?;
        }
        if let Err(flaw) = references::check(&manifest) {
            panic!("specs/{spec}.toml: {}: {}", flaw.path.join("."), flaw.message);
        }

        writeln!(code, "#[allow(dead_code)] pub(crate) mod {spec} {{")?;
        ids(&mut code, "spell", "SpellId", manifest.spells.keys())?;
        ids(&mut code, "aura", "AuraId", manifest.auras.keys())?;
        ids(&mut code, "counter", "CounterId", manifest.counters.iter())?;
        writeln!(code, "}}")?;
        let hooks = references::steps(&manifest).into_iter().filter_map(|(_, step)| step.hook.as_ref());
        let hooks: String = hooks.map(|hook| format!("({hook:?}, crate::hooks::{spec}::{hook}),")).collect();
        let rotation = include(format!("{spec}.simc"));
        writeln!(
            sources,
            "Source {{ name: {spec:?}, manifests: &[{texts}], rotation: {rotation}, hooks: &[{hooks}] }},"
        )?;
    }
    writeln!(code, "const SOURCES: &[Source] = &[{sources}];")?;
    Ok(fs::write(format!("{}/specs.rs", env::var("OUT_DIR")?), code)?)
}

fn ids<'a>(
    code: &mut String,
    module: &str,
    kind: &str,
    names: impl Iterator<Item = &'a String>,
) -> std::fmt::Result {
    writeln!(code, "pub(crate) mod {module} {{")?;
    for (number, name) in names.enumerate() {
        let kind = format!("crate::state::{kind}");
        writeln!(code, "pub(crate) const {}: {kind} = {kind}({number});", name.to_uppercase())?;
    }
    writeln!(code, "}}")
}
