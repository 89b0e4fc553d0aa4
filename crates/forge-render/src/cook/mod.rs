//! Checks an application's data, and makes assets of it.

mod attributes;
mod built_in;
mod mesh;
mod schema;
mod texture;
