//! The forge-parity command.

fn main() {}
