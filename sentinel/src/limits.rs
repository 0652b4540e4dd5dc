#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Limits {}
