//! The verifier, on sound classes, on handmade faults, and beside HotSpot on mutants.

mod corpus;
mod damage;
mod hotspot;
mod mutation;
mod rules;
mod sound;
