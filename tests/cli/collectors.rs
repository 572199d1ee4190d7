//! The heap and the collectors on boards.

use crate::project::Project;

#[test]
fn a_heap_of_256_bytes_is_enough_for_every_collector() {
    let project = Project::new(&[("ShortLists.java", include_str!("../../conformance/boards/ShortLists.java"))]);
    for collector in ["compact", "generational", "incremental"] {
        let run = format!("run --board lm3s6965evb -Os --gc {collector} --gc-verify --heap 256 ShortLists.java");
        assert_eq!(project.cortado(&run).success(), "whole\n", "{collector}");
    }
}

#[test]
fn a_handler_may_move_references_while_a_collector_works() {
    let project = Project::new(&[("Shuffler.java", include_str!("../../conformance/boards/Shuffler.java"))]);
    for collector in ["generational", "incremental"] {
        let run = format!("run --board versatilepb --gc {collector} --gc-verify --heap 32k Shuffler.java");
        assert_eq!(project.cortado(&run).success(), "500\n", "{collector}");
    }
}

/// QEMU counts a nanosecond for each instruction, so the machine's speed plays no part.
#[test]
fn incremental_pauses_do_not_grow_with_the_heap() {
    let project = Project::new(&[("Pauses.java", include_str!("../../bench/memory/Pauses.java"))]);
    for build in ["-Os --heap 1m", "-O2 --heap 10m"] {
        let run = format!("run --board versatilepb {build} --gc incremental --stack 256k Pauses.java");
        let output = project.cortado(&run).success();
        let figures: Vec<u32> = output.lines().map(|line| line.parse().unwrap()).collect();
        let [percent_live, lateness, ref waits @ ..] = figures[..] else { panic!("{build}: {output}") };
        assert!(percent_live >= 50, "{build}: only {percent_live}% of the heap is live");
        assert!((1..=20_000).contains(&lateness), "{build}: the top priority waited for {lateness} instructions");
        let longest = waits.iter().max().copied().unwrap_or(0);
        assert!((10_000..=100_000).contains(&longest), "{build}: the longest pause took {longest} instructions");
    }
}
