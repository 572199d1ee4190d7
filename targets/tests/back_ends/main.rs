//! Tests of every built-in back end, most of which link and run what it generates.

mod catalog;
mod hardware;
mod harness;
mod listings;
mod loops;
mod mips;
mod null_traps;
mod operations;
mod programs;
mod runtime;
mod scheduling;
mod soft_float;
mod stencils;
mod threads;
mod thumb;
