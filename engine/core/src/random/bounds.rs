/// The least and the greatest value allowed. Either may be infinite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Bounds {
    pub(crate) min: f64,
    pub(crate) max: f64,
}

impl Bounds {
    pub(crate) const NONE: Self = Self { min: f64::NEG_INFINITY, max: f64::INFINITY };

    pub(crate) fn contain(self, value: f64) -> bool {
        (self.min..=self.max).contains(&value)
    }
}
