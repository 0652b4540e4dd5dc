//! What a manifest cannot say. A step `hook = "name"` calls the function of that name in its spec's module.

pub(crate) mod fire_mage;
pub(crate) mod frost_mage;

use crate::fight::Fight;
use crate::state::Target;

/// Gets the step's target and its `amount`.
pub(crate) type Hook = fn(&mut Fight<'_>, Target, f64);
