//! What a receipt is made of.
