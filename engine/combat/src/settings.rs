//! The `[model]` table of a combat job.

use std::collections::BTreeSet;
use std::sync::Arc;

use muster_engine_core::{Field, InputError, ModelSetup, Table};

use crate::data::unmodelled_enhancements;
use crate::gear::{Consumables, Gear};
use crate::manifest::{Spec, unknown};
use crate::rotation::Rotation;
use crate::state::TARGETS_MAX;

const KEYS: [&str; 19] = [
    "kind",
    "spec",
    "manifest",
    "data",
    "level",
    "race",
    "talents",
    "covenant",
    "stats",
    "extra_stats",
    "gear",
    "gear_summary",
    "stale_totals",
    "consumables",
    "fight",
    "rotation",
    "unmodelled",
    "allow_unmodelled",
    "notes",
];
pub(crate) const LEVEL: u32 = 60;
const FIGHT_SECS_MAX: f64 = 1800.0;
pub(crate) const AFTER_ANY_FIGHT: f64 = 2.0 * FIGHT_SECS_MAX;
const POSITIONS: [(&str, bool); 2] = [("back", false), ("front", true)];
const REMARKS_MAX: usize = 200;
const COVENANTS: [(&str, &str); 4] =
    [("kyrian", "kyrian"), ("necrolord", "necrolord"), ("night_fae", "night_fae"), ("venthyr", "venthyr")];

#[derive(Debug)]
pub(crate) struct Settings {
    pub(crate) spec: Arc<Spec>,
    pub(crate) rotation: Arc<Rotation>,
    /// The hash of an imported pack.
    pub(crate) pack: Option<String>,
    pub(crate) race: Option<String>,
    pub(crate) talents: BTreeSet<String>,
    pub(crate) covenant: Option<String>,
    pub(crate) gear: Gear,
    pub(crate) consumables: Consumables,
    pub(crate) fight: Encounter,
    pub(crate) unmodelled: Vec<String>,
    pub(crate) allows_unmodelled: bool,
    pub(crate) notes: Vec<String>,
}

pub(crate) const RAID_BUFFS: [&str; 7] = [
    "arcane_intellect",
    "battle_shout",
    "bloodlust",
    "chaos_brand",
    "mystic_touch",
    "power_word_fortitude",
    "windfury_totem",
];

#[derive(Debug)]
pub(crate) struct Encounter {
    pub(crate) secs: f64,
    /// Each fight is up to this share longer or shorter.
    pub(crate) spread: f64,
    pub(crate) targets: u8,
    /// Below 0, it counts back from the end.
    pub(crate) bloodlust_time: f64,
    /// Bloodlust comes sooner if the boss's health falls below this.
    pub(crate) bloodlust_percent: f64,
    is_in_front: bool,
    distance: Option<f64>,
    raid_buffs: Vec<&'static str>,
}

impl Settings {
    pub(crate) fn read(setup: &mut ModelSetup<'_, '_>) -> Result<Self, InputError> {
        let table = setup.table.table(&KEYS)?;
        let spec = match (table.get("spec"), table.get("manifest")) {
            (Some(spec), None) => Spec::built_in(spec)?,
            (None, Some(manifest)) => Spec::read(manifest)?,
            _ => {
                return Err(setup
                    .table
                    .error("give either a `spec`, such as \"frost_mage\", or a `manifest`"));
            }
        };
        let rotation =
            table.optional("rotation", Rotation::read)?.map(Arc::new).or_else(|| spec.rotation.clone());
        let gear = Gear::read(setup, table)?;
        let consumables = Consumables::read(table, &spec, &gear)?;
        let mut settings = Self {
            rotation: rotation.ok_or_else(|| setup.table.error("`rotation` is missing"))?,
            spec,
            pack: table.optional("data", |path| setup.attach(path))?,
            race: table.optional("race", Field::text)?.map(str::to_ascii_lowercase),
            talents: BTreeSet::new(),
            covenant: table.optional("covenant", covenant)?.flatten(),
            gear,
            consumables,
            fight: Encounter::read(table)?,
            unmodelled: Vec::new(),
            allows_unmodelled: table.optional("allow_unmodelled", Field::flag)?.unwrap_or(false),
            notes: table.optional("notes", remarks)?.unwrap_or_default(),
        };
        let level =
            table.optional("level", |level| level.integer(1..=1000))?.filter(|&level: &u32| level != LEVEL);
        settings.unmodelled.extend(level.map(|level| format!("level {level} (only {LEVEL} is)")));
        table.optional("talents", |talents| settings.read_talents(talents))?;
        settings.note_gaps();
        settings.unmodelled.extend(table.optional("unmodelled", remarks)?.unwrap_or_default());
        Ok(settings)
    }

    fn read_talents(&mut self, field: Field<'_>) -> Result<(), InputError> {
        let known = &self.spec.manifest.talents;
        if let Ok(names) = field.list() {
            let mut rows = BTreeSet::new();
            for item in names {
                let name = item.text()?.to_ascii_lowercase();
                let talent = known.get(&name).ok_or_else(|| item.error(unknown("talent", &name, known)))?;
                if !rows.insert(talent.at[0]) {
                    return Err(item.error(format!("there is already a talent from row {}", talent.at[0])));
                }
                self.talents.insert(name);
            }
            return Ok(());
        }
        let digits = field.text()?;
        if digits.len() > 20
            && digits.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
        {
            self.unmodelled.push("the talent tree of patch 10.0 or later".to_owned());
            return Ok(());
        }
        let bad = |why: String| field.error(why).quoting(&format!("talents={digits}"));
        if digits.len() > 7 || !digits.bytes().all(|digit| (b'0'..=b'3').contains(&digit)) {
            return Err(bad(
                "talents are seven digits from 0 to 3, one for each row, or a list of names".to_owned()
            ));
        }
        for (row, column) in
            (1..).zip(digits.bytes().map(|digit| usize::from(digit - b'0'))).filter(|at| at.1 > 0)
        {
            let found = known.iter().find(|(_, talent)| talent.at == [row, column]);
            let (name, _) =
                found.ok_or_else(|| bad(format!("this spec has no talent in row {row}, column {column}")))?;
            self.talents.insert(name.clone());
        }
        Ok(())
    }

    fn note_gaps(&mut self) {
        let manifest = &self.spec.manifest;
        let talents = self.talents.iter().filter(|talent| manifest.talents[*talent].unmodelled);
        self.unmodelled.extend(talents.map(|talent| format!("the talent `{talent}`")));
        // A rotation would wait for ever for the spell of a talent that it saw as taken.
        self.talents.retain(|talent| !manifest.talents[talent].unmodelled);
        let race = self.race.iter().filter(|race| !manifest.races.contains(race));
        self.unmodelled.extend(race.map(|race| format!("the race `{race}`")));
        let trinkets = self.gear.items.iter().filter(|item| item.slot.starts_with("trinket") && item.id > 0);
        self.unmodelled.extend(trinkets.map(|item| format!("the effect of {}", item.name())));
        self.unmodelled.extend(self.gear.items.iter().flat_map(unmodelled_enhancements));
        self.unmodelled.append(&mut self.consumables.unmodelled);
        if self.gear.is_absent() {
            self.notes.push("no gear is given, so the character wears none".to_owned());
        }
        if self.fight.is_in_front && !manifest.swings.is_empty() {
            self.unmodelled.push("`position=front`, where the boss parries and blocks".to_owned());
        }
    }

    pub(crate) fn distance(&self) -> f64 {
        self.fight.distance.or(self.spec.manifest.distance).unwrap_or(0.0)
    }
}

impl Encounter {
    fn read(model: Table<'_>) -> Result<Self, InputError> {
        let keys = [
            "duration",
            "duration_spread",
            "targets",
            "distance",
            "position",
            "raid_buffs",
            "bloodlust_time",
            "bloodlust_percent",
        ];
        let table = model.optional("fight", |fight| fight.table(&keys))?;
        let get = |key| table.and_then(|table| table.get(key));
        let within = |key, low: f64, high: f64| {
            let read = |field: Field<'_>| {
                field.number_that(&format!("from {low} to {high}"), |x| (low..=high).contains(&x))
            };
            get(key).map(read).transpose()
        };
        let buff = |field: Field<'_>| field.word(&RAID_BUFFS.map(|buff| (buff, buff)));
        let raid_buffs =
            get("raid_buffs").map(|list| list.list()?.into_iter().map(buff).collect()).transpose()?;
        Ok(Self {
            secs: within("duration", 1.0, FIGHT_SECS_MAX)?.unwrap_or(300.0),
            spread: within("duration_spread", 0.0, 0.9)?.unwrap_or(0.2),
            targets: get("targets")
                .map(|count| count.integer(1..=TARGETS_MAX as u8))
                .transpose()?
                .unwrap_or(1),
            bloodlust_time: within("bloodlust_time", -AFTER_ANY_FIGHT, AFTER_ANY_FIGHT)?.unwrap_or(1.0),
            bloodlust_percent: within("bloodlust_percent", 0.0, 100.0)?.unwrap_or(0.0),
            is_in_front: get("position").map(|field| field.word(&POSITIONS)).transpose()?.unwrap_or(false),
            distance: within("distance", 0.0, 100.0)?,
            raid_buffs: raid_buffs.unwrap_or_else(|| RAID_BUFFS.to_vec()),
        })
    }

    pub(crate) fn has(&self, buff: &str) -> Result<bool, String> {
        if RAID_BUFFS.contains(&buff) {
            Ok(self.raid_buffs.contains(&buff))
        } else {
            Err(format!("unknown raid buff `{buff}`"))
        }
    }

    /// No fight lasts this many seconds.
    pub(crate) fn secs_limit(&self) -> usize {
        (self.secs * (1.0 + self.spread)) as usize + 2
    }
}

fn covenant(field: Field<'_>) -> Result<Option<String>, InputError> {
    if field.text()?.eq_ignore_ascii_case("none") {
        return Ok(None);
    }
    Ok(Some(field.word(&COVENANTS).map_err(|error| error.quoting("covenant="))?.to_owned()))
}

fn remarks(field: Field<'_>) -> Result<Vec<String>, InputError> {
    let remarks: Vec<String> = field.parse()?;
    if remarks.len() > REMARKS_MAX {
        return Err(field.error(format!("this list may have {REMARKS_MAX} entries at most")));
    }
    Ok(remarks)
}
