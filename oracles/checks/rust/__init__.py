"""Rust's formatter and cargo's checks."""
