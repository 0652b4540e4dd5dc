//! Live worlds, and their bodies.

use muster_worlds::api::{Bodies, World};

use super::digits::count;
use super::table::table;

fn status(world: &World) -> String {
    format!("{:?}", world.status).to_lowercase()
}

pub(crate) fn list(worlds: &[World]) -> String {
    let row = |world: &World| {
        let name = world.name.clone().unwrap_or_default();
        let sectors = world.sectors.len().to_string();
        vec![
            world.id.to_string(),
            status(world),
            count(world.tick),
            count(world.body_count),
            sectors,
            world.owner.clone(),
            name,
        ]
    };
    table(&["world", "status", ">tick", ">bodies", ">sectors", "owner", "name"], worlds.iter().map(row))
}

pub(crate) fn one(world: &World) -> String {
    let sectors = world.sectors.iter().enumerate().map(|(index, sector)| {
        let pace = sector
            .pace
            .as_ref()
            .map(|pace| [pace.ticks_per_sec, pace.mean_tick_millis, pace.max_tick_millis]);
        let node = sector.node.map_or_else(|| "none".to_owned(), |node| format!("{node:.12}"));
        let figures = pace.map(|figures| figures.map(|figure| format!("{figure:.1}"))).unwrap_or_default();
        [index.to_string(), node, count(sector.tick)].into_iter().chain(figures).collect()
    });
    let sectors = table(&[">sector", "node", ">tick", ">ticks a second", ">mean ms", ">longest ms"], sectors);
    let warning = world.warning.as_ref().map(|warning| format!("\n\nwarning: {warning}")).unwrap_or_default();
    format!("{}\n\n{sectors}{warning}", list(std::slice::from_ref(world)))
}

pub(crate) fn bodies(Bodies { tick, live, bodies }: &Bodies) -> String {
    let rows = bodies.iter().map(|body| {
        let figures = [body.motion.position, body.motion.velocity]
            .into_iter()
            .flatten()
            .map(|figure| format!("{figure:.3}"));
        [body.id.to_string(), body.sector.to_string()].into_iter().chain(figures).collect()
    });
    let source = if *live { "" } else { ", from a checkpoint" };
    format!(
        "tick {}{source}\n\n{}",
        count(*tick),
        table(&[">body", ">sector", ">x", ">y", ">z", ">vx", ">vy", ">vz"], rows)
    )
}
