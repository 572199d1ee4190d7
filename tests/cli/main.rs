//! Runs the `cortado` command as a user would.

mod bad_input;
mod boards;
mod cache;
mod collectors;
mod commands;
mod conform;
mod damage;
mod device_verifier;
mod java_executables;
mod java_inputs;
mod linkage;
mod linking;
mod loading;
mod manual;
mod memory_model;
mod modules;
mod options;
mod parts;
mod project;
mod real_input;
mod size;
#[path = "../support/mod.rs"]
mod support;
mod verify;
