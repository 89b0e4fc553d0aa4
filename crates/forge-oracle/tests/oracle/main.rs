//! The oracle through its public API. One binary is far quicker to optimise than one for each file.

mod arithmetic;
mod curves;
mod indirect;
mod intervals;
mod layers;
mod lobes;
mod mipmaps;
mod presets;
mod shadows;
mod soups;
mod stock_fog;
mod surfaces;
