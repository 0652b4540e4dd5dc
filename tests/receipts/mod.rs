//! Receipts: from a real fleet, tampered with, and forged.

mod command_line;
mod forger;
mod hosted;
mod tampering;
