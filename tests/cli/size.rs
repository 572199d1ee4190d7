//! `cortado size`, judged by binutils and in a browser.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use crate::project::{Outcome, Project};

/// The two numbers that start a row.
fn figures(row: &str) -> [u64; 2] {
    let mut numbers = row.split_whitespace().map(|word| word.parse().expect(row));
    [numbers.next().unwrap(), numbers.next().unwrap()]
}

#[test]
fn every_table_adds_up_to_what_binutils_counts() {
    let project = Project::new(&[("Hello.java", include_str!("../../examples/Hello.java"))]);
    project.jdk_tool("javac", "Hello.java");
    for flags in ["--target x86_64-linux -O0 -g", "--target powerpc-linux -O0", "--target armv5-linux -O0"] {
        project.cortado(&format!("build {flags} Hello.class")).success();
        let counted = Command::new("size").arg(project.path("a.out")).output();
        let counted =
            String::from_utf8(counted.expect("install the Debian package binutils-multiarch").stdout).unwrap();
        let counted: Vec<u64> = counted.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        let expected = [counted[0] + counted[1], counted[1] + counted[2]];

        let report = project.cortado("size a.out --top 5").success();
        let tables: Vec<Vec<_>> = report.split("\n\n").skip(1).map(|table| table.lines().skip(1).collect()).collect();
        assert_eq!(tables.len(), 4, "{report}");
        for table in tables {
            let (total, rows) = table.split_last().unwrap();
            let sum = [0, 1].map(|column| rows.iter().map(|row| figures(row)[column]).sum::<u64>());
            assert_eq!((sum, figures(total)), (expected, expected), "{report}");
        }
        let all = project.cortado("size a.out --top 0").success();
        for name in ["runtime: exceptions", "java.lang", "java.io.PrintStream", "Hello.main"] {
            assert!(all.contains(&format!("  {name}\n")), "no {name} in {all}");
        }
    }
    project.cortado("build -s Hello.class").success();
    assert!(project.cortado("size a.out").success().contains("build it without -s"));
    project.cortado("size Hello.class").assert_fails(1, &["`Hello.class` is not an ELF executable"]);
}

#[test]
fn the_treemap_searches_zooms_and_shows_names_as_text() {
    let markup = "</script><img src=x onerror=alert>&amp;<!--";
    let function = |name: &str| format!("func @\"{name}\"() -> i32 {{\n    v0 = const.i32 7\n    return v0\n}}\n");
    let names = ["acme.Pump.start", "acme.Pump.stop", &format!("acme.Valve.{markup}"), "java.util.List.of"];
    let calls: String =
        names.iter().enumerate().map(|(index, name)| format!("    v{index} = call @\"{name}\"()\n")).collect();
    let program =
        names.map(function).concat() + &format!("export func @cortado_main() -> i32 {{\n{calls}    return v0\n}}\n");
    let project = Project::new(&[("pump.cir", &program)]);
    project.cortado("build -O0 pump.cir -o <b>pump").success();
    project.cortado("size <b>pump --html page.html").success();

    let page = String::from_utf8(project.read("page.html")).unwrap();
    project.write("test.html", format!("{page}<script>{}</script>", include_str!("treemap.js")));
    let mut browser = Command::new("chromium");
    browser.args(["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]);
    browser.args(["--disable-component-update", "--disable-sync", "--window-size=1600,1000", "--dump-dom"]);
    // Chromium will not start as root with its sandbox.
    browser.args((project.path("").metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    browser.arg(format!("--user-data-dir={}", project.path("profile").display())).arg(project.path("test.html"));
    Command::new("chromium").arg("--version").output().expect("install the Debian package chromium");
    let document = Outcome::of(&mut browser).success();
    let report = document.split_once("<pre>").and_then(|(_, rest)| rest.split_once("</pre>")).expect(&document).0;
    let report = report.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    let expected = format!(
        "start: <b>pump\n\
         top tiles fill the map: true\n\
         zoomed: <b>pump › application › acme › Valve\n\
         shown: {markup}\n\
         escape: <b>pump › application › acme\n\
         search: application, acme, Pump, stop\n\
         no match: Nothing here takes any.\n\
         foreign elements: 0"
    );
    assert_eq!(report, expected);
}
