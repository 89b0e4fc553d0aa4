//! The forge-parity library.
