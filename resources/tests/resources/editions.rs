//! Which edition a resource gets, what is refused, and the page that lists the differences.

use serde_json::{Value, json};
use whipcord_resources::{
    Difference, Edition, LoadedResource, OpenError, ServerFolder, Severity, manifest_schema,
    settings_schema,
};

use crate::support::{Site, names, only};

/// Values that are no edition, each with the end of the message that it gets.
const REFUSED: [(&str, &str); 9] = [
    (
        "3",
        "not 3; this Whipcord is too old for that edition, so upgrade it",
    ),
    (
        "4294967297",
        "not 4294967297; this Whipcord is too old for that edition, so upgrade it",
    ),
    ("0", "not 0"),
    ("-1", "not -1"),
    ("2.5", "not 2.5"),
    (
        r#""2""#,
        r#"not the text "2"; write it as a plain number, without quotes"#,
    ),
    (r#""latest""#, r#"not the text "latest""#),
    ("null", "not null"),
    ("[2]", "not a list"),
];

fn three_resources() -> Site {
    Site::server()
        .resource("a_unmarked", "")
        .resource("b_first", r#""edition": 1"#)
        .resource("c_second", r#""edition": 2"#)
}

fn editions(site: &Site, overrides: &[(&str, &str)]) -> Vec<u32> {
    let loaded = site.open(overrides).unwrap().load();
    assert_eq!(loaded.problems, []);
    loaded
        .resources
        .iter()
        .map(|r| r.edition.number())
        .collect()
}

#[test]
fn the_manifest_decides_then_the_override_then_the_file_then_the_default() {
    let site = three_resources();
    assert_eq!(editions(&site, &[]), [1, 1, 2]);
    assert_eq!(editions(&site, &[("edition", "2")]), [2, 1, 2]);
    let site = site.file("server.json", r#"{ "edition": 2 }"#);
    assert_eq!(editions(&site, &[]), [2, 1, 2]);
    assert_eq!(editions(&site, &[("edition", "1")]), [1, 1, 2]);
}

#[test]
fn a_manifest_with_an_unknown_edition_leaves_out_only_its_resource() {
    for (value, ending) in REFUSED {
        let loaded = Site::server()
            .resource("bad", &format!(r#""edition": {value}"#))
            .resource("good", "")
            .load();
        let problem = only(&loaded.problems, Severity::Error, "edition");
        assert_eq!(
            problem.message,
            format!(r#""edition" must be 1 or 2, {ending}"#)
        );
        assert_eq!((problem.line, problem.column), (Some(4), Some(12)));
        assert_eq!(names(&loaded), ["good"]);
    }
}

#[test]
fn a_setting_with_an_unknown_edition_stops_the_start() {
    for (value, ending) in REFUSED {
        let expected = format!(r#""edition" must be 1 or 2, {ending}"#);
        let site = Site::server().file("server.json", format!("{{\n\"edition\": {value} }}"));
        let Err(OpenError::Files(problems)) = site.open(&[]) else {
            panic!("{value} was accepted")
        };
        let problem = only(&problems, Severity::Error, "edition");
        assert_eq!((&problem.message, problem.line), (&expected, Some(2)));

        let error = Site::server().open(&[("edition", value)]).unwrap_err();
        assert_eq!(error.to_string(), format!("--set edition: {expected}"));
    }
}

#[test]
fn an_edition_outside_the_kcds_section_gets_a_warning() {
    let loaded = Site::server()
        .resource("a", "")
        .file(
            "resources/a/package.json",
            r#"{ "name": "a", "edition": 2 }"#,
        )
        .load();
    only(
        &loaded.problems,
        Severity::Warning,
        r#"move it into "kcds""#,
    );
    assert_eq!(loaded.resources[0].edition, Edition::One);
}

#[test]
fn both_schemas_allow_exactly_the_known_editions() {
    let parse = |text: String| serde_json::from_str::<Value>(&text).unwrap();
    let (manifest, settings) = (parse(manifest_schema()), parse(settings_schema()));
    let known = json!(Edition::ALL);
    assert_eq!(
        manifest["properties"]["kcds"]["properties"]["edition"]["enum"],
        known
    );
    assert_eq!(settings["properties"]["edition"]["enum"], known);
}

#[test]
fn an_edition_is_serialised_as_its_number() {
    assert_eq!(json!([Edition::One, Edition::Two]), json!([1, 2]));
    assert_eq!(serde_json::from_str::<Edition>("2").unwrap(), Edition::Two);
    let error = serde_json::from_str::<Edition>("3").unwrap_err();
    assert!(error.to_string().contains("not edition 3"), "{error}");
}

#[test]
fn what_was_serialised_without_an_edition_reads_as_edition_1() {
    let site = Site::server().resource("a", "");
    let folder = site.open(&[("edition", "2")]).unwrap();

    let resource = folder.load().resources.remove(0).resource;
    let read: LoadedResource = serde_json::from_value(json!({ "resource": resource })).unwrap();
    assert_eq!(read, LoadedResource::new(resource, Edition::One));

    let mut stored = json!(folder);
    stored
        .as_object_mut()
        .unwrap()
        .remove("extra_settings")
        .unwrap();
    let read: ServerFolder = serde_json::from_value(stored).unwrap();
    assert_eq!(read.extra_settings.edition, Edition::One);
}

#[test]
#[allow(deprecated)]
fn the_deprecated_scan_still_lists_resources_and_problems() {
    let site = three_resources().resource("d_broken", r#""edition": 0"#);
    let scan: whipcord_resources::Scan = site.open(&[]).unwrap().scan();
    let names: Vec<_> = scan.resources.iter().map(|r| r.name.as_str()).collect();
    assert_eq!(names, ["a_unmarked", "b_first", "c_second"]);
    only(&scan.problems, Severity::Error, "edition");
}

#[test]
fn the_manuals_table_matches_the_list_of_differences() {
    let row = |first: &str, cell: &dyn Fn(Edition) -> String| {
        let cells: Vec<_> = Edition::ALL.iter().map(|&edition| cell(edition)).collect();
        format!("| {first} | {} |", cells.join(" | "))
    };
    let mut expected = vec![
        row("What differs", &|edition| format!("Edition {edition}")),
        row("---", &|_| "---".into()),
    ];
    for difference in Difference::ALL {
        expected.push(row(difference.subject(), &|edition| {
            difference.behavior_in(edition).into()
        }));
    }
    let table: Vec<_> = include_str!("../../../docs/editions.md")
        .lines()
        .skip_while(|line| !line.starts_with("| What differs"))
        .take_while(|line| line.starts_with('|'))
        .collect();
    assert_eq!(table, expected, "update the table in docs/editions.md");
}
