//! The speed and memory targets, each measured and printed beside its target. Name some to run only
//! those: `cargo bench --bench targets -- idle calls`. Memory and processor time are read from
//! Linux's `/proc`.

mod areas;
mod bodies;
mod c_api;
#[path = "../../tests/portable/online/c_client.rs"]
mod c_client;
mod calls;
mod cloth;
mod frame;
mod level;
mod load;
mod npcs;
mod platform;
#[path = "../../tests/whipcord/web/player.rs"]
mod player;
mod posing;
mod quiet;
mod ranch;
#[path = "../../tests/whipcord/runaways.rs"]
mod runaways;
mod runtimes;
mod scripter;
#[path = "../../tests/whipcord/support.rs"]
mod support;
mod walkers;
mod web;
#[path = "../../tests/whipcord/web/wire.rs"]
mod wire;

/// As in the real script process.
#[global_allocator]
static ALLOCATOR: whipcord_scripting::CountingAllocator = whipcord_scripting::CountingAllocator;

const BENCHMARKS: &[(&str, fn())] = &[
    ("watching", quiet::watching),
    ("idle", quiet::idle),
    ("frame", frame::frame),
    ("c-api", c_api::frames),
    ("bodies", bodies::bodies),
    ("areas", areas::areas),
    ("level", level::level),
    ("walking", level::walking),
    ("cloth", cloth::cloth),
    ("posing", posing::posing),
    ("clips", posing::clips),
    ("npcs", npcs::npcs),
    ("navigation", npcs::navigation),
    ("ranch", ranch::ranch),
    ("calls", calls::calls),
    ("saving", platform::saving),
    ("restarts", platform::restarts),
    ("runaways", platform::runaways),
    ("floods", load::floods),
    ("hits", load::hits),
    ("runtimes", runtimes::runtimes),
    ("scripter", scripter::scripter),
    ("transports", web::transports),
    ("stall", web::stall),
];

fn main() {
    let named: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    for (name, run) in BENCHMARKS
        .iter()
        .filter(|(name, _)| named.is_empty() || named.iter().any(|wanted| is_named(wanted, name)))
    {
        println!("\n{name}");
        run();
    }
}

/// A flood is one kind of runaway.
fn is_named(wanted: &str, name: &str) -> bool {
    wanted == name || (wanted, name) == ("runaways", "floods")
}

/// Prints a figure beside the most that it may be.
fn report(what: &str, figure: f64, unit: &str, most: f64) {
    println!(
        "  {what}: {figure:.2} {unit} (target: at most {most}; {})",
        if figure <= most { "met" } else { "MISSED" }
    );
}

fn percentile(figures: &mut [f64], share: f64) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[((figures.len() - 1) as f64 * share).round() as usize]
}

fn mebibytes(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}

/// The showcase's whip, for everyone who joins. `then` is further script.
fn whip_crackers(then: &str) -> [(&'static str, String); 2] {
    let whip = include_str!("../../examples/showcase/resources/whip_crack/server.js");
    let script = format!(
        "{whip}\nkcds.core.Events.on('playerReady', kcds.core.Exports.get('whip_crack', 'begin'));\n{then}"
    );
    [
        ("resources/whip_crack/server.js", script),
        (
            "resources/whip_crack/track.js",
            include_str!("../../examples/showcase/resources/whip_crack/track.js").into(),
        ),
    ]
}
