use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;

use crate::internet::cluster::Cluster;
use crate::support::{Served, eventually, whipcord};

#[test]
#[ignore = "needs Node.js, npm and PostgreSQL"]
fn the_examples_route_stores_a_row_and_spawns_a_prop_that_outlasts_a_restart() {
    let (cluster, mut command) = (Cluster::start(), whipcord());
    command.env("DATABASE_URL", cluster.url());
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/barrels");
    let mut served = Served::by(
        command,
        &example,
        &["--set", r#"config={ "barrels": { "port": 0 } }"#],
    );
    let route = served.expect("POST to http://");
    let address = route
        .split("http://")
        .nth(1)
        .unwrap()
        .split('/')
        .next()
        .unwrap();
    let post = |query: &str| {
        let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
        write!(stream, "POST /barrels?{query} HTTP/1.0\r\n\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer
    };
    assert!(post("x=1.5&y=2").starts_with("HTTP/1.1 201"));
    let refusal = post("x=far&y=2");
    assert!(
        refusal.starts_with("HTTP/1.1 400") && refusal.contains("position.x must be"),
        "{refusal}"
    );
    assert_eq!(cluster.query("select x, y from barrels").trim(), "1.5|2");

    let mut client = served.client("a");
    let mut sees = |expected: &[f64]| {
        eventually("the barrels", || {
            let mut places = Vec::from_iter(client.update().props().map(|prop| prop.position.x));
            places.sort_by(f64::total_cmp);
            (places == expected).then_some(())
        })
    };
    sees(&[1.5]);
    cluster.query("insert into barrels values (4, 0)");
    served.enter("restart barrels");
    sees(&[1.5, 4.0]);
}
