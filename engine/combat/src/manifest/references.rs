//! Checks that every name in a manifest leads somewhere. The build script reads this file too.

use super::schema::{Manifest, Step};

pub(crate) type Path = Vec<String>;

pub(crate) struct Flaw {
    pub(crate) path: Path,
    pub(crate) message: String,
}

fn path(keys: &[&str]) -> Path {
    keys.iter().map(|&key| key.to_owned()).collect()
}

/// Every step, with the path of its list.
pub(crate) fn steps(manifest: &Manifest) -> Vec<(Path, &Step)> {
    let mut lists = vec![(path(&["on_pull"]), &manifest.on_pull)];
    for (name, spell) in &manifest.spells {
        let own = [
            ("on_cast", &spell.on_cast),
            ("on_land", &spell.on_land),
            ("before_hit", &spell.before_hit),
            ("on_hit", &spell.on_hit),
        ];
        lists.extend(own.map(|(key, steps)| (path(&["spells", name, key]), steps)));
    }
    for (name, aura) in &manifest.auras {
        let own = [("on_tick", &aura.on_tick), ("on_expire", &aura.on_expire), ("on_end", &aura.on_end)];
        lists.extend(own.map(|(key, steps)| (path(&["auras", name, key]), steps)));
    }
    for trigger in &manifest.triggers {
        lists.extend(
            [&trigger.on_cast, &trigger.before_hit, &trigger.on_hit]
                .map(|steps| (path(&["triggers"]), steps)),
        );
    }
    lists.into_iter().flat_map(|(path, steps)| steps.iter().map(move |step| (path.clone(), step))).collect()
}

pub(crate) fn check(manifest: &Manifest) -> Result<(), Flaw> {
    let spells: Vec<_> = manifest.spells.keys().collect();
    let auras: Vec<_> = manifest.auras.keys().collect();
    let resources: Vec<_> = manifest.resources.keys().collect();
    let pets: Vec<_> = manifest.pets.keys().collect();
    let counters: Vec<_> = manifest.counters.iter().collect();

    find("spell", &spells, &manifest.swings, &path(&["swings"]))?;
    for (name, spell) in &manifest.spells {
        find("aura", &auras, &spell.channel, &path(&["spells", name, "channel"]))?;
        find("resource", &resources, &spell.resource, &path(&["spells", name, "resource"]))?;
    }
    for (name, aura) in &manifest.auras {
        find("spell", &spells, &aura.ticks, &path(&["auras", name, "ticks"]))?;
        find("aura", &auras, &aura.snapshots, &path(&["auras", name, "snapshots"]))?;
        let quickener = aura.quickened.as_ref().map(|quickened| &quickened.by);
        find("aura", &auras, quickener, &path(&["auras", name, "quickened"]))?;
        find(
            "spell",
            &spells,
            aura.grants.iter().flat_map(|grant| &grant.spells),
            &path(&["auras", name, "grants"]),
        )?;
    }
    for (name, pet) in &manifest.pets {
        find("spell", &spells, &pet.spells, &path(&["pets", name, "spells"]))?;
    }
    find(
        "spell",
        &spells,
        manifest.triggers.iter().flat_map(|trigger| &trigger.spells),
        &path(&["triggers"]),
    )?;

    for (path, step) in steps(manifest) {
        let verbs =
            find(
                "spell",
                &spells,
                [&step.cast, &step.reduce, &step.reset, &step.restart].into_iter().flatten(),
                &path,
            )? + find(
                "aura",
                &auras,
                [&step.apply, &step.consume, &step.remove].into_iter().flatten(),
                &path,
            )? + find("aura", &auras, [&step.extend, &step.stack, &step.feed].into_iter().flatten(), &path)?
                + find("resource", &resources, &step.gain, &path)?
                + find("pet", &pets, &step.summon, &path)?
                + find("counter", &counters, &step.set, &path)?
                + usize::from(step.raise.is_some())
                + usize::from(step.hook.is_some());
        if verbs != 1 {
            let message =
                format!("a step has one verb, such as `cast` or `apply`, but here is one with {verbs}");
            return Err(Flaw { path, message });
        }
    }
    Ok(())
}

/// Gives how many names there were.
fn find<'a>(
    noun: &str,
    known: &[&String],
    names: impl IntoIterator<Item = &'a String>,
    path: &Path,
) -> Result<usize, Flaw> {
    names.into_iter().try_fold(0, |count, name| {
        if known.contains(&name) {
            return Ok(count + 1);
        }
        Err(Flaw { path: path.clone(), message: format!("the manifest has no {noun} `{name}`") })
    })
}
