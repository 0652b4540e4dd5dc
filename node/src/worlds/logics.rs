use std::collections::BTreeMap;
use std::sync::Arc;

use muster_engine::physics::Logic;
use muster_worlds::SectorInfo;

pub(super) type Factory = Arc<dyn Fn(&SectorInfo) -> Box<dyn Logic> + Send + Sync>;

/// Users' own `on_tick` logic, by name.
#[derive(Clone, Default)]
pub struct Logics(pub(super) BTreeMap<String, Factory>);

impl Logics {
    pub(crate) fn names(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    /// `make` runs each time that this node takes on a sector of a world that names it. What a logic keeps
    /// in its own fields is lost when the sector moves; what it keeps in entities' tags is not.
    pub fn register<L: Logic + 'static>(
        &mut self,
        name: &str,
        make: impl Fn(&SectorInfo) -> L + Send + Sync + 'static,
    ) {
        self.0.insert(name.to_owned(), Arc::new(move |info| Box::new(make(info))));
    }
}
