//! Receipts, and bytes from strangers.
