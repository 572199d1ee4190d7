//! The verifier, on sound classes, on handmade faults, and beside HotSpot on mutants.
//!
//! `assembler`, `corpus`, `handmade` and `mutation` also serve the tests of the verifier that runs on the device.

mod assembler;
mod corpus;
mod damage;
mod handmade;
mod hotspot;
mod mutation;
mod rules;
mod sound;
