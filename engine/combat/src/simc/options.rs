//! SimC's options that a profile may set without anything being modelled for them. Every other is refused.

/// They cannot change a result. A `*` stands for any ending.
const IDLE: [&str; 6] = [
    // Where a character is from.
    "name id region server origin thumbnail source comment professions renown conduits_available loot_spec \
     shirt tabard default_region default_server talent_format",
    // How SimC runs.
    "threads cleanup_threads process_priority profileset_work_threads profileset_init_threads single_actor_batch \
     optimize_expressions deterministic strict_work_queue strict_parsing analyze_error_interval stat_cache \
     wheel_* monitor_cpu progressbar_type item_db_source proxy cache_items cache_players http_clear_cache apikey \
     apitoken armory_retries use_item_verification allow_experimental_specializations rng",
    // What it writes.
    "output html hosted_html json* xml save* log debug debug_each debug_seed debug_scale_factors report_* chart_* \
     show_* statistics_level buff_uptime_timeline buff_stack_uptime_timeline stat_timelines decorated_tooltips \
     separate_stats_by_actions maximize_reporting min_report_iteration_data relative_difference_base \
     reference_player profileset_output_data tmi_output tmi_window tmi_window_global tmi_bin_size \
     normalize_scale_factors scaling_normalized scale_factor_noise center_scale_delta positive_scale_delta",
    // Nothing that is modelled heals, is hit, or asks about these.
    "override.bleeding override.mortal_wounds target_race enable_dps_healing enable_taunts",
    // They tune races, items and soulbinds, which are refused where they are named.
    "zandalari_loa vulpera_tricks timeofday karazhan_trinkets_paired legion.* bfa.* shadowlands.*",
    // Powers of earlier expansions, which level 60 does not have.
    "azerite_essences azerite_override artifact artifact_override crucible disable_artifact",
];

/// Stats that do nothing for damage, by their names after `gear_` or `enchant_`.
pub(super) const IDLE_STATS: [&str; 11] = [
    "ilvl",
    "armor",
    "bonus_armor",
    "spirit",
    "leech_rating",
    "speed_rating",
    "run_speed_rating",
    "avoidance_rating",
    "dodge_rating",
    "parry_rating",
    "block_rating",
];

/// Each is modelled with these values only, which are mostly SimC's defaults.
const FIXED: &str = "fight_style=patchwerk fixed_time=1 ptr=0 default_actions=0 profileset_metric=dps \
    scale_over=dps scale_lag=0 scale_player=1 confidence=0.95 target_error_role=dps \
    role=attack role=spell role=dps role=hybrid role=auto default_skill=1 skill=1 bugs=1 disable_hotfixes=0 \
    target_level=63 target_level=+3 enemy_death_pct=0 max_aoe_enemies=20 average_range=1 average_gauss=0 \
    travel_variance=0 queue_lag=0.005 channel_lag=0.25 gcd_lag=0.15 strict_gcd_queue=0 queue_gcd_reduction=0.1 \
    default_cooldown_tolerance=0.25 cooldown_tolerance=0.25 default_aura_delay=0.03 reaction_time=0.5 \
    reaction_time_offset=0.1 reaction_time_max=1.4 min_gcd=0.75 regen_periodicity=0.25 ignite_sampling_delta=0.2 \
    ready_trigger=0 sleeping=0 quiet=0 pvp=0 challenge_mode=0 timewalk=-1 scale_to_itemlevel=-1 \
    distance_targeting_enabled=0 auto_attacks_always_land=0 ignore_invulnerable_targets=0 disable_set_bonuses=0 \
    disable_set_bonuses=1 disable_azerite=1 disable_azerite=all feast_as_dps=1 infinite_mana=0 infinite_health=0 \
    infinite_health=1 paladin_fake_sov=1 firestarter_time=0 frozen_duration=1 scorch_delay=0.015 \
    focus_magic_interval=1.5 focus_magic_crit_chance=0.85 mage.focus_magic_trade=0";

/// SimC's latency delays a cooldown only by what it has over 0.4 s, and deviates by a tenth.
const HARMLESS_WORLD_LAG_SECS: f64 = 0.3;

/// `value` starts with `+` if it was appended.
pub(super) fn changes_nothing(key: &str, value: &str) -> bool {
    let is_idle = |idle: &str| idle.strip_suffix('*').map_or(key == idle, |start| key.starts_with(start));
    let as_number = |text: &str| text.parse::<f64>().ok().filter(|_| !text.starts_with('+'));
    let number = as_number(value);
    let is_same = |fixed: &str| fixed == value || (number.is_some() && number == as_number(fixed));
    let mut fixed = FIXED.split_whitespace().filter_map(|option| option.split_once('='));
    IDLE.iter().flat_map(|keys| keys.split_whitespace()).any(is_idle)
        || fixed.any(|(known, fixed)| known == key && is_same(fixed))
        || (matches!(key, "default_world_lag" | "world_lag")
            && number.is_some_and(|secs| (0.0..=HARMLESS_WORLD_LAG_SECS).contains(&secs)))
}
