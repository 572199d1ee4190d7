//! Finding a target by name. As unit tests, these would have every back end compiled a second time.

use cortado_targets::find;

#[test]
fn a_gnu_triple_finds_its_target() {
    assert_eq!(find("powerpc-linux-gnu", None).unwrap().description().name, "powerpc-linux");
}

#[test]
fn an_unknown_name_gets_the_nearest_match() {
    let message = |name, cpu| find(name, cpu).err().unwrap().to_string();
    assert_eq!(message("power-linux", None), "unknown target `power-linux`; the nearest is `powerpc-linux`");
    assert_eq!(message("powerpc-linux", Some("75")), "unknown CPU `75` for powerpc-linux; the nearest is `750`");
}
