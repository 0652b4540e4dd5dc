//! Users, tokens, limits, and who may ask what.
